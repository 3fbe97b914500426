kind: trag
models: [prod]
cases: support.csv  # 40 model-written cases
prompts: [strict]
rating: false
gate:
  answerable_accuracy: {regression: true}
