# The English twin of each Thai case, under the same id. The difference in accuracy is a model's Thai gap.
# They are model-written and model-labelled.
kind: trag
models: [candidate]
cases: en/*.yaml
constraints: {language: en}
gate: report
