"""Tells whether the code of a Python check has been edited."""
