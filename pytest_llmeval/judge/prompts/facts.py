"""What the judge is asked at each step of checking a response."""

from dataclasses import replace

from pytest_llmeval.judge.judgement import BuiltIn, Judgement

ABSTENTION = Judgement(
    "abstention",
    BuiltIn("abstention"),
    inputs=("question", "answer"),
    labels=("abstained", "answered"),
)
SPLIT = Judgement(
    "split",
    BuiltIn("split"),
    inputs=("question", "sentences"),
    field="facts",
    role="facts",
)
EXTRACT = Judgement(
    "extract",
    BuiltIn("extract"),
    inputs=("question", "earlier", "sentences"),
    field="facts",
    role="facts",
)
REVISE = Judgement(
    "revise",
    BuiltIn("revise"),
    inputs=("question", "response", "fact"),
    field="fact",
    role="facts",
)
RELEVANCE = Judgement(
    "relevance",
    BuiltIn("relevance"),
    inputs=("question", "response", "fact"),
    labels=("relevant", "irrelevant"),
)
QUERY = Judgement(
    "query",
    BuiltIn("query"),
    inputs=("claim", "queries", "evidence"),
    field="query",
)
SUPPORT = Judgement(
    "support",
    BuiltIn("support"),
    inputs=("claim", "evidence"),
    labels=("supported", "not_supported"),
    flags=("contradicted",),
)
FAITHFUL = replace(SUPPORT, name="faithful", instructions=BuiltIn("faithful"))
"""The same question, of a system's own context. It keeps the role `support`."""
CONTEXT_RECALL = replace(
    SUPPORT, name="context_recall", instructions=BuiltIn("context_recall"), nli_inputs=("question", "reference")
)
"""The same again, where the claim is a question followed by its reference."""
