"""Finding a suite's baseline, setting results beside it, and updating it."""
