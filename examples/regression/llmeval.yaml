models:
  prod: {provider: hf, model: HuggingFaceTB/SmolLM2-1.7B-Instruct, max_tokens: 32}
judge: {provider: nli, model: facebook/bart-large-mnli, dtype: bfloat16}
