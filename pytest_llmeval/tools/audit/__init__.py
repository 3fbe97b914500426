"""`llmeval audit`: mutation testing for a suite."""
