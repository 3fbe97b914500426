"""TRAG: accuracy of answers from a given context."""
