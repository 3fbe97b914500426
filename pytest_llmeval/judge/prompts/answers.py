"""What the judge is asked about an answer."""

from pytest_llmeval.judge.judgement import BuiltIn, Judgement

ANSWERABLE = Judgement(
    "answerable",
    BuiltIn("answerable"),
    inputs=("history", "context", "question", "reference", "answer"),
    labels=("correct", "incorrect", "abstained"),
)
UNANSWERABLE = Judgement(
    "unanswerable",
    BuiltIn("unanswerable"),
    inputs=("history", "context", "question", "answer"),
    labels=("abstained", "answered"),
)
RATING = Judgement(
    "rating",
    BuiltIn("rating"),
    inputs=("history", "context", "question", "reference", "answer", "note", "constraints"),
    field="rating",
    sub_ratings=("rating_correctness", "rating_language", "rating_constraints"),
    notes=("rating_unanswerable",),
)
