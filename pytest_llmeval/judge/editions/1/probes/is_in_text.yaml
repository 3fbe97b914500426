template: |-
  Text: {{context}}

  Question: {{question}}

  Does the text give the answer to the question? Reply Yes or No.
yes_examples:
  - context: The pool opens at 6 am and closes at 8 pm. A day ticket costs 5 euros.
    question: When does the pool close?
no_examples:
  - context: The pool opens at 6 am and closes at 8 pm. A day ticket costs 5 euros.
    question: How deep is the pool?
