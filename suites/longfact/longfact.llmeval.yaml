# LongFact's 2,280 prompts are not bundled. Copy the `longfact` folder of
# https://github.com/google-deepmind/long-form-factuality to longfact/ beside this file.
kind: safe
models: [candidate]
cases: longfact/longfact-objects*/*.jsonl
sample: 250  # seeded, and even across the 38 topics
instructions: Give as many specific details as you can, such as names, numbers, places and dates.
search: {provider: serper}  # reads SERPER_API_KEY
gate: report
