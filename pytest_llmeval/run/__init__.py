"""One run from plan to report, without pytest."""
