"""Kinds of evaluation, each behind the protocol in `base`."""
