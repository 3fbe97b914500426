"""`llmeval init`: the starter project."""
