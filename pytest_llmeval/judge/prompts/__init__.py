"""The built-in judgements: their inputs, their labels and their steps for a small judge. editions/ has the words."""
