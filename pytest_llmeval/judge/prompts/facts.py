"""What the judge is asked at each step of checking a response."""

import asyncio
import re
from dataclasses import replace
from itertools import chain

from pytest_llmeval.core.sentences import closest_sentences
from pytest_llmeval.judge.judgement import BuiltIn, Judgement, Ruling, SmallForm
from pytest_llmeval.judge.small import SmallJudge
from pytest_llmeval.judge.small_forms import ABSTAINS, either
from pytest_llmeval.model.calls import Inputs

_EVIDENCE_CHARACTERS = 600
_FOUND_CHARACTERS = 160
# Asked whether evidence contradicts a claim, a small model does worse than chance; but it denies support more firmly.
_FIRM_DENIAL = 0.25
_BULLET = re.compile(r"^[-*•]\s*")


async def _list_facts(judge: SmallJudge, inputs: Inputs) -> Ruling:
    sentences = inputs["sentences"].split("\n")
    written = await asyncio.gather(
        *(judge.write("list_facts", question=inputs["question"], sentence=sentence) for sentence in sentences)
    )
    facts = []
    for line in chain.from_iterable(written):
        fact = _BULLET.sub("", line)
        if fact.rstrip(".").lower() not in ("", "none"):
            facts.append(fact)
    return Ruling(facts)


async def _name_subject(judge: SmallJudge, inputs: Inputs) -> Ruling:
    lines = await judge.write("name_subject", question=inputs["question"], fact=inputs["fact"])
    return Ruling(lines[0] if lines else inputs["fact"])


async def _relevance(judge: SmallJudge, inputs: Inputs) -> Ruling:
    chance = await judge.probability("same_subject", question=inputs["question"], fact=inputs["fact"])
    return either(chance, "relevant", "irrelevant")


async def _query(judge: SmallJudge, inputs: Inputs) -> Ruling:
    found = closest_sentences(inputs["evidence"], inputs["claim"], _FOUND_CHARACTERS).partition("\n")[0]
    tried = inputs["queries"].replace("\n", "; ")
    lines = await judge.write("write_query", claim=inputs["claim"], queries=tried, found=found)
    return Ruling(lines[0] if lines else inputs["claim"])


async def _support(judge: SmallJudge, inputs: Inputs) -> Ruling:
    evidence = closest_sentences(inputs["evidence"], inputs["claim"], _EVIDENCE_CHARACTERS)
    chance = await judge.probability("supports", evidence=evidence, claim=inputs["claim"])
    ruling = either(chance, "supported", "not_supported")
    return replace(ruling, details={"contradicted": chance < _FIRM_DENIAL})


ABSTENTION = Judgement(
    "abstention",
    BuiltIn("abstention"),
    inputs=("question", "answer"),
    labels=("abstained", "answered"),
    small=ABSTAINS,
)
SPLIT = Judgement(
    "split",
    BuiltIn("split"),
    inputs=("question", "sentences"),
    field="facts",
    role="facts",
    small=SmallForm(_list_facts, drafts=("list_facts",)),
)
EXTRACT = Judgement(
    "extract",
    BuiltIn("extract"),
    inputs=("question", "earlier", "sentences"),
    field="facts",
    role="facts",
    small=SmallForm(_list_facts, drafts=("list_facts",)),
)
REVISE = Judgement(
    "revise",
    BuiltIn("revise"),
    inputs=("question", "response", "fact"),
    field="fact",
    role="facts",
    small=SmallForm(_name_subject, drafts=("name_subject",)),
)
RELEVANCE = Judgement(
    "relevance",
    BuiltIn("relevance"),
    inputs=("question", "response", "fact"),
    labels=("relevant", "irrelevant"),
    small=SmallForm(_relevance, probes=("same_subject",)),
)
QUERY = Judgement(
    "query",
    BuiltIn("query"),
    inputs=("claim", "queries", "evidence"),
    field="query",
    small=SmallForm(_query, drafts=("write_query",)),
)
SUPPORT = Judgement(
    "support",
    BuiltIn("support"),
    inputs=("claim", "evidence"),
    labels=("supported", "not_supported"),
    flags=("contradicted",),
    small=SmallForm(_support, probes=("supports",)),
)
FAITHFUL = replace(SUPPORT, name="faithful", instructions=BuiltIn("faithful"))
"""The same question, of a system's own context. It keeps the role `support`."""
CONTEXT_RECALL = replace(
    SUPPORT, name="context_recall", instructions=BuiltIn("context_recall"), nli_inputs=("question", "reference")
)
"""The same again, where the claim is a question followed by its reference."""
