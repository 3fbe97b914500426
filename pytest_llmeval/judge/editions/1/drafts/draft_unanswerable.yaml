instructions: Write one question on the context's own subject, about a detail that the context neither states nor implies.
template: |-
  Text: {{context}}
  Already asked: {{earlier}}
max_tokens: 32
stop: "\n"
examples:
  - given:
      context: The pool opens at 6 am and closes at 8 pm. A day ticket costs 5 euros.
      earlier: ""
    written: How much is a yearly ticket for the pool?
