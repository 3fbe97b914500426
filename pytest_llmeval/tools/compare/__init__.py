"""`llmeval compare`: the gate between stored runs, and their trends."""
