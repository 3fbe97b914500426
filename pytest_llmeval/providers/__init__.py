"""Models and applications that answer."""
