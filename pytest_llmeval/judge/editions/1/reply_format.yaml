line: |-
  Reply with one JSON object and nothing else, in this form:
  {{form}}
choice: <one of {{labels}}>
scale: <integer from {{lowest}} to {{highest}}>
other: <{{type}}>
