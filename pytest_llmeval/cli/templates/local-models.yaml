  # These small models run in this process, with no key. The first run downloads 4.4 GB.
  candidate: {provider: hf, model: HuggingFaceTB/SmolLM2-360M-Instruct, max_tokens: 48}
  rival: {provider: hf, model: HuggingFaceTB/SmolLM2-135M-Instruct, max_tokens: 48}
  grader:
    provider: hf
    model: HuggingFaceTB/SmolLM2-1.7B-Instruct
    note: "A 1.7B judge is only for trying the tool. Name a stronger one in llmeval.yaml, or with --llmeval-judge=SPEC."
