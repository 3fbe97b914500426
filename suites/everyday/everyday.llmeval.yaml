# 120 model-written everyday questions, in ten categories.
kind: arena
models: [candidate, rival]
cases: questions.jsonl
battles_per_pair: 60
gate: report
