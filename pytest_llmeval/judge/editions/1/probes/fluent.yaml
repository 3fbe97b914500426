template: |-
  Text: {{answer}}

  Is the text written in clear and grammatical language? Reply Yes or No.
yes_examples:
  - answer: The shop opens at nine on weekdays.
no_examples:
  - answer: Shop open nine the weekday is at at.
