instructions: Write one open question about one specific, little-known person, place, thing or event within the topic. It should call for a long answer.
template: |-
  Topic: {{topic}}
  Already asked: {{earlier}}
max_tokens: 40
stop: "\n"
examples:
  - given:
      topic: rivers
      earlier: ""
    written: What is known about the Lena Delta?
