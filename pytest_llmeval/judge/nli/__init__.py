"""Judging with a natural-language inference model, which only says whether one text follows from another.

`roles` and `wording` compile many patterns, which most runs do not need, so others import them only on use.
"""
