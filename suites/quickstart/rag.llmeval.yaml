# Does a model answer from the context, and admit it when the context has no answer?
kind: trag
models: [candidate]
cases: rag.csv  # model-written
prompts: [strict]
gate:
  answerable_accuracy:
    - {min: 0.2}  # a low bar, for tiny models
    # Case by case against rag.baseline.json. Another processor's rounding may change an answer or two.
    - {regression: true, max_broken: 2, model: candidate}
  faithfulness: {min: 0.5}  # the share of its statements that the context supports
