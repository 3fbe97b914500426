"""`llmeval calibrate`: measuring a judge against people's labels."""
