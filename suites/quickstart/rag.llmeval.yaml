# Does a model answer from the context, and admit it when the context has no answer?
kind: trag
models: [smol-135m, smol-360m]
cases: rag.csv
gate:
  # Low bars, for tiny models. A rule holds for each model under each prompt, unless it names one.
  answerable_accuracy: {min: 0.2, prompt: strict}
  over_refusal: {max: 0.6}
