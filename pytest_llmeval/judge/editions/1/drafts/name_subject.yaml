instructions: Rewrite the fact with names in place of pronouns. Change nothing else.
template: |-
  Topic: {{question}}
  Fact: {{fact}}
max_tokens: 64
stop: "\n"
examples:
  - given:
      question: Tell me about the Lena River.
      fact: It ends in the Laptev Sea.
    written: The Lena River ends in the Laptev Sea.
  - given:
      question: Tell me about the Lena River.
      fact: Yakutsk lies on the Lena.
    written: Yakutsk lies on the Lena.
