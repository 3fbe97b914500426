"""Cache keys, and the reading, writing and upgrading of what is stored. Only this knows of older formats."""
