"""Judgements that belong to no kind: a rubric, and whether two texts mean the same."""

from pytest_llmeval.judge.judgement import BuiltIn, Judgement

RUBRIC = Judgement(
    "rubric",
    BuiltIn("rubric"),
    inputs=("rubric", "context", "question", "answer"),
    labels=("pass", "fail"),
)
GRADED_RUBRIC = Judgement(
    "graded_rubric",
    BuiltIn("graded_rubric"),
    inputs=("rubric", "scale", "context", "question", "answer"),
    role="rubric",
)
"""Its labels are the steps of the user's scale."""
REWORD_RUBRIC = Judgement(
    "reword_rubric", BuiltIn("reword_rubric"), inputs=("rubric", "examples"), field="wording", role="rubric"
)
SNAPSHOT = Judgement(
    "snapshot",
    BuiltIn("snapshot"),
    inputs=("question", "earlier", "answer"),
    labels=("pass", "fail"),
)
