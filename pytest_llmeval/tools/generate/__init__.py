"""`llmeval generate`: drafting cases with a model."""
