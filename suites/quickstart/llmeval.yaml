models:
  smol-135m: {provider: hf, model: HuggingFaceTB/SmolLM2-135M-Instruct, max_tokens: 48}
  smol-360m: {provider: hf, model: HuggingFaceTB/SmolLM2-360M-Instruct, max_tokens: 48}
  smol-1.7b:
    provider: hf
    model: HuggingFaceTB/SmolLM2-1.7B-Instruct
    note: |
      A 1.7B judge is only for trying the tool: do not rely on these scores. To use your own models, add:
      --llmeval-model=mine=openai:YOUR_MODEL --llmeval-model=rival=openai:ANOTHER_MODEL
      --llmeval-models=mine,rival --llmeval-judge=openai:YOUR_JUDGE

judge: smol-1.7b
