"""Judgements that belong to no kind: a rubric, and whether two texts mean the same."""

from pytest_llmeval.judge.judgement import BuiltIn, Judgement

RUBRIC = Judgement(
    "rubric",
    BuiltIn("rubric"),
    inputs=("rubric", "context", "question", "answer"),
    labels=("pass", "fail"),
)
SNAPSHOT = Judgement(
    "snapshot",
    BuiltIn("snapshot"),
    inputs=("question", "earlier", "answer"),
    labels=("pass", "fail"),
)
