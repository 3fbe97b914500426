"""What models and search engines have in common."""
