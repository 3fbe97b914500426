# How many of a response's facts does a search of corpus/ support?
kind: safe
models: [smol-135m, smol-360m]
search: {provider: local, corpus: corpus/}
method: paper
max_steps: 2  # the paper takes 5, which is slow on a processor
k: [3]        # the paper's 64 and 178 suit far longer responses
instructions: Answer in one short sentence.
cases:
  - {id: moon, topic: astronomy, question: "What is the Moon?"}
  - {id: bees, topic: biology, question: "What do honey bees do?"}
gate: report
