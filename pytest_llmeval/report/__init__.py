"""The stored run, and the views rendered from it."""
