# Does a model answer from the context, and admit it when the context has no answer?
kind: trag
models: [smol-135m, smol-360m]
cases: rag.csv
gate:
  # A low bar, for tiny models. Each rule holds for each model under each prompt.
  answerable_accuracy: {min: 0.2}
