template: |-
  Question: {{question}}
  Statement: {{fact}}

  Are the question and the statement about the same subject? Reply Yes or No.
yes_examples:
  - question: Tell me about the Nile.
    fact: The Nile flows through Egypt.
  - question: Who was Marie Curie?
    fact: Marie Curie won two Nobel Prizes.
no_examples:
  - question: Tell me about the Nile.
    fact: Bananas are yellow.
  - question: Who was Marie Curie?
    fact: Python is a programming language.
