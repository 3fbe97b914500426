# Which model does the judge prefer? A handful of battles shows how it works, and is no ranking.
kind: arena
models: [smol-135m, smol-360m]
battles_per_pair: 6
cases:
  - {id: rice, question: "How do I cook rice on a stove?"}
  - {id: sleep, question: "Give me one tip for falling asleep faster."}
  - {id: sky, question: "Why is the sky blue?"}
  - {id: late, question: "Write one sentence telling my team that I will be late."}
  - {id: plant, question: "Why are the leaves of my house plant turning yellow?"}
  - {id: saving, question: "What is a simple way to start saving money?"}
  - {id: stain, question: "How do I get a coffee stain out of a shirt?"}
  - {id: password, question: "What makes a password strong?"}
gate: report
