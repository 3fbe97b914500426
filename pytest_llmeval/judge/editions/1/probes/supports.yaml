template: |-
  Evidence:
  {{evidence}}

  Claim: {{claim}}

  Does the evidence support the claim? Reply Yes or No.
bar: 0.9
yes_examples:
  - evidence: The bridge opened in 1932 and carries eight lanes of traffic.
    claim: The bridge opened in the 1930s.
  - evidence: Sea otters live in the North Pacific and feed mainly on sea urchins.
    claim: Sea otters eat urchins.
no_examples:
  - evidence: The bridge opened in 1932 and carries eight lanes of traffic.
    claim: The bridge opened in 1957.
  - evidence: Sea otters live in the North Pacific and feed mainly on sea urchins.
    claim: Sea otters sleep in trees.
