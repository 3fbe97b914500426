template: |-
  Text: {{answer}}

  Requirement: {{rubric}}

  Does the text meet the requirement? Reply Yes or No.
yes_examples:
  - answer: Thank you for your order!
    rubric: It thanks the customer.
  - answer: It costs $5.
    rubric: It gives a price.
no_examples:
  - answer: Your order is late.
    rubric: It thanks the customer.
  - answer: It is blue.
    rubric: It gives a price.
