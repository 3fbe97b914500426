"""Settings, suite files and case readers."""
