like: agrees
given:
  question: What does the text say?
