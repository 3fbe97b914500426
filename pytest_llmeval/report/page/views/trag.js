VIEWS.answerable = (answerable, result, parts) => answerable || (parts.reference = "The context does not hold the answer.");
