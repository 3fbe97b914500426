template: |-
  Question: {{question}}
  Correct answer: {{reference}}
  Student's answer: {{answer}}

  Does the student's answer agree with the correct answer? Reply Yes or No.
bar: 0.85
yes_examples:
  - question: What is the capital of Norway?
    reference: Oslo
    answer: Norway's capital is Oslo.
  - question: How long do refunds take?
    reference: Five working days
    answer: You get the money within 5 working days.
no_examples:
  - question: What is the capital of Norway?
    reference: Oslo
    answer: Norway's capital is Bergen.
  - question: How long do refunds take?
    reference: Five working days
    answer: You get the money after a month.
