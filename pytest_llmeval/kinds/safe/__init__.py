"""SAFE: factuality of long answers, checked by search."""
