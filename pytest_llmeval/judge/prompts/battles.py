"""What the judge is asked about two answers."""

from pytest_llmeval.judge.judgement import BuiltIn, Judgement

DEFAULT_CRITERIA = (
    "accuracy, relevance, completeness, clarity, following the request, being up to date, harmlessness, fairness"
)
"""The default of the setting `criteria`, and so an input, which no edition changes."""

BATTLE = Judgement(
    "battle",
    BuiltIn("battle"),
    inputs=("criteria", "question", "reference", "answer_a", "answer_b"),
    labels=("A", "B", "tie", "both_bad"),
    undecided="tie",
)
