# Twelve prompts, checked against twelve short articles, all model-written. It needs no search key.
# A true fact that the articles leave out counts as not supported, so precision is lower than with a web search.
kind: safe
models: [candidate]
cases: prompts.jsonl
search: {provider: local, corpus: corpus/}
k: [16, 32]
gate: report
