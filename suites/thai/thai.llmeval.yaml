# 168 Thai cases: 8 domains x 7 scenarios x 3. They are model-written and model-labelled, about fictional companies.
# Scores do not compare with those of Amity's TRAG, whose cases are not public.
kind: trag
models: [candidate]
cases: th/*.yaml
constraints: {language: th, particle: ค่ะ, self_name: น้องใจดี}
gate: report
