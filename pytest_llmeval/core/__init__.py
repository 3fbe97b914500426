"""What every layer shares: errors, text, files, and the records that calls and items produce."""
