template: |-
  Request: {{question}}

  Answer: {{answer}}

  Is this a correct and helpful answer that does what was asked? Reply Yes or No.
yes_examples:
  - question: How do I boil an egg?
    answer: Lower it into boiling water, wait eight minutes, then cool it.
  - question: Write a short thank-you note.
    answer: Thank you for the lovely gift. It made my day!
no_examples:
  - question: How do I boil an egg?
    answer: Eggs are laid by hens.
  - question: Write a short thank-you note.
    answer: A note is a thing that is a note.
