"""Thresholds, baselines and comparison."""
