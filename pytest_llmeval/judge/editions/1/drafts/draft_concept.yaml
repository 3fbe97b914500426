instructions: Write one open question about one specific, advanced idea, theory or method within the topic. It should call for a long answer.
template: |-
  Topic: {{topic}}
  Already asked: {{earlier}}
max_tokens: 40
stop: "\n"
examples:
  - given:
      topic: rivers
      earlier: ""
    written: How does river capture work?
