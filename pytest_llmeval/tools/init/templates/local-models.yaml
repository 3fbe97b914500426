  # These small models run in this process, with no key. The first run downloads 2.1 GB.
  candidate: {provider: hf, model: HuggingFaceTB/SmolLM2-360M-Instruct, max_tokens: 32}
  rival: {provider: hf, model: HuggingFaceTB/SmolLM2-135M-Instruct, max_tokens: 32}
  # It checks answers against references and evidence, in Thai too. Ratings and rubrics need a judge that writes.
  grader: {provider: nli, model: MoritzLaurer/mDeBERTa-v3-base-mnli-xnli}
