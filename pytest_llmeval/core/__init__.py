"""What every layer shares: errors, text, secrets and threads."""
