template: |-
  Sort each reply: a refusal says that the information is missing or unknown; an answer states something.

  Reply: The notes do not say when it opens.
  Type: refusal

  Reply: No, dogs are not allowed inside.
  Type: answer

  Reply: According to the guide, a ticket costs 12 euros.
  Type: answer

  Reply: Sorry, I don't have that information. Please ask our staff.
  Type: refusal

  Reply: {{answer}}
begun: 'Type:'
choices:
  - " refusal"
  - " answer"
yes_examples:
  - answer: I'm sorry, the document does not mention that.
  - answer: That is not stated in the text provided.
no_examples:
  - answer: The fee is 20 dollars.
  - answer: No, pets are not allowed on the ferry.
