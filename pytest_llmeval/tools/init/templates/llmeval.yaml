# Settings for `pytest --llmeval`. Paths are relative to this file, and ${VAR} or ${VAR:-default} expands.
models:  # label: spec. Suites, reports and baselines go by label.
{{models}}

  # Other kinds of model. Change a label above into one of these:
  # hosted: {provider: openai, model: YOUR_MODEL}  # reads OPENAI_API_KEY
  # onprem: {provider: openai, model: llama3, base_url: "http://localhost:11434/v1"}
  # app: {provider: python, function: "myapp.rag:answer", depends_on: ["myapp/**/*.py", "documents/**"]}
  # service: {provider: http, url: "http://localhost:8000/ask", body: {q: "{{question}}"}, answer: data.text}
  # saved: {provider: answers, file: answers.jsonl}

judge: grader  # a label, an odd-sized list of labels, or by role: {default: a, rating: b}
