"""The `llmeval` command. Each subcommand is whole here, with its arguments."""
