instructions: Write one question that the context clearly answers.
template: |-
  Text: {{context}}
  Already asked: {{earlier}}
max_tokens: 32
stop: "\n"
examples:
  - given:
      context: The pool opens at 6 am and closes at 8 pm. A day ticket costs 5 euros.
      earlier: ""
    written: How much is a day ticket for the pool?
