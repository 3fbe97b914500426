instructions: List the separate facts in the sentence. Use names in place of pronouns. Add nothing.
template: |-
  Topic: {{question}}
  Sentence: {{sentence}}
max_tokens: 64
examples:
  - given:
      question: Tell me about the Lena River.
      sentence: It is 4,294 km long and ends in the Laptev Sea.
    written: |-
      - The Lena River is 4,294 km long.
      - The Lena River ends in the Laptev Sea.
  - given:
      question: Tell me about the Lena River.
      sentence: I hope that helps!
    written: None
  - given:
      question: Who was Ada Lovelace?
      sentence: She was born in London.
    written: '- Ada Lovelace was born in London.'
