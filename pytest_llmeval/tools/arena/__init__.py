"""`llmeval arena`: EloBench's experiment folders."""
