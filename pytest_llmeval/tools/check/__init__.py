"""`llmeval check`: validating a project, and trying its services."""
