instructions: Answer the question from the context alone, briefly and completely, in the language of the question.
template: |-
  Text: {{context}}
  Question: {{question}}
max_tokens: 48
stop: "\n"
examples:
  - given:
      context: The pool opens at 6 am and closes at 8 pm. A day ticket costs 5 euros.
      question: When does the pool open?
    written: At 6 am.
