instructions: Write one new, short search query to check the claim.
template: |-
  Claim: {{claim}}
  Tried: {{queries}}
  Found: {{found}}
max_tokens: 12
stop: "\n"
examples:
  - given:
      claim: The Lena River is 4,294 km long.
      queries: ""
      found: ""
    written: Lena River length km
  - given:
      claim: Ada Lovelace was born in London.
      queries: Ada Lovelace born
      found: She wrote notes.
    written: Lovelace birthplace London 1815
