"""Turns a promptfoo configuration into settings and a suite. Nothing in it is ever run."""
