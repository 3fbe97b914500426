"""The built-in judgements: their inputs and their labels. editions/ has the words."""
