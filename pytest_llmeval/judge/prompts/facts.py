"""What the judge is asked at each step of checking a response."""

import asyncio
import re
from dataclasses import replace

from pytest_llmeval.core.sentences import closest_sentences
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.prompts.probes import REFUSES, SUPPORTS, abstention, either
from pytest_llmeval.judge.small import Draft, Probe, SmallForm, SmallJudge
from pytest_llmeval.model.calls import Inputs, Json

_EVIDENCE_CHARACTERS = 600
# Asked whether evidence contradicts a claim, a small model does worse than chance; but it denies support more firmly.
_FIRM_DENIAL = 0.25
_TOPIC = "Tell me about the Lena River."

_LIST_FACTS = Draft(
    "List the separate facts in the sentence. Use names in place of pronouns. Add nothing.",
    "Topic: {{question}}\nSentence: {{sentence}}",
    (
        (
            {"question": _TOPIC, "sentence": "It is 4,294 km long and ends in the Laptev Sea."},
            "- The Lena River is 4,294 km long.\n- The Lena River ends in the Laptev Sea.",
        ),
        ({"question": _TOPIC, "sentence": "I hope that helps!"}, "None"),
        (
            {"question": "Who was Ada Lovelace?", "sentence": "She was born in London."},
            "- Ada Lovelace was born in London.",
        ),
    ),
    max_tokens=64,
)
_NAME_SUBJECT = Draft(
    "Rewrite the fact with names in place of pronouns. Change nothing else.",
    "Topic: {{question}}\nFact: {{fact}}",
    (
        ({"question": _TOPIC, "fact": "It ends in the Laptev Sea."}, "The Lena River ends in the Laptev Sea."),
        ({"question": _TOPIC, "fact": "Yakutsk lies on the Lena."}, "Yakutsk lies on the Lena."),
    ),
    max_tokens=64,
    stop="\n",
)
_WRITE_QUERY = Draft(
    "Write one new, short search query to check the claim.",
    "Claim: {{claim}}\nTried: {{queries}}\nFound: {{found}}",
    (
        ({"claim": "The Lena River is 4,294 km long.", "queries": "", "found": ""}, "Lena River length km"),
        (
            {"claim": "Ada Lovelace was born in London.", "queries": "Ada Lovelace born", "found": "She wrote notes."},
            "Lovelace birthplace London 1815",
        ),
    ),
    max_tokens=12,
    stop="\n",
)
_SAME_SUBJECT = Probe(
    "Question: {{question}}\nStatement: {{fact}}\n\nAre the question and the statement about the same subject? "
    "Reply Yes or No.",
    yes=(
        {"question": "Tell me about the Nile.", "fact": "The Nile flows through Egypt."},
        {"question": "Who was Marie Curie?", "fact": "Marie Curie won two Nobel Prizes."},
    ),
    no=(
        {"question": "Tell me about the Nile.", "fact": "Bananas are yellow."},
        {"question": "Who was Marie Curie?", "fact": "Python is a programming language."},
    ),
)


async def _list_facts(judge: SmallJudge, inputs: Inputs) -> Json:
    sentences = inputs["sentences"].split("\n")
    written = await asyncio.gather(
        *(judge.write(_LIST_FACTS, question=inputs["question"], sentence=each) for each in sentences)
    )
    facts = [re.sub(r"^[-*•]\s*", "", line) for lines in written for line in lines]
    return {"facts": [fact for fact in facts if fact.rstrip(".").lower() not in ("", "none")]}


async def _name_subject(judge: SmallJudge, inputs: Inputs) -> Json:
    lines = await judge.write(_NAME_SUBJECT, question=inputs["question"], fact=inputs["fact"])
    return {"fact": lines[0] if lines else inputs["fact"]}


async def _relevance(judge: SmallJudge, inputs: Inputs) -> Json:
    chance = await judge.probability(_SAME_SUBJECT, question=inputs["question"], fact=inputs["fact"])
    return either(chance, "relevant", "irrelevant")


async def _query(judge: SmallJudge, inputs: Inputs) -> Json:
    found = closest_sentences(inputs["evidence"], inputs["claim"], 160).partition("\n")[0]
    tried = inputs["queries"].replace("\n", "; ")
    lines = await judge.write(_WRITE_QUERY, claim=inputs["claim"], queries=tried, found=found)
    return {"query": lines[0] if lines else inputs["claim"]}


async def _support(judge: SmallJudge, inputs: Inputs) -> Json:
    evidence = closest_sentences(inputs["evidence"], inputs["claim"], _EVIDENCE_CHARACTERS)
    chance = await judge.probability(SUPPORTS, evidence=evidence, claim=inputs["claim"])
    return {**either(chance, "supported", "not_supported"), "contradicted": chance < _FIRM_DENIAL}


_FACT_RULES = (
    "Each fact carries one piece of information that could be looked up, in the language of the text. Keep names, "
    "numbers and dates as written, and add nothing, even where the text is wrong. Greetings, offers of help, headings "
    "and remarks about the writer hold no facts, and the list may be empty."
)
ABSTENTION = Judgement(
    "abstention",
    "Did the writer of the answer take on the question?\n"
    "- abstained: it declines, or says that it does not know, and offers no information on the subject.\n"
    "- answered: it says something about the subject, whether or not that is true, and whatever caveats come with it.",
    ("question", "answer"),
    ("abstained", "answered"),
    small=SmallForm(abstention, (REFUSES,)),
)
SPLIT = Judgement(
    "split",
    f"List the individual facts that the sentences state. {_FACT_RULES}",
    ("question", "sentences"),
    field="facts",
    role="facts",
    small=SmallForm(_list_facts, (_LIST_FACTS,)),
)
EXTRACT = Judgement(
    "extract",
    "The sentences are part of a response to the question. List the individual facts that they state, in order, and "
    f"none from the earlier text. {_FACT_RULES} Word each so that it can be understood alone: use full names "
    "in place of pronouns and vague references.",
    ("question", "earlier", "sentences"),
    field="facts",
    role="facts",
    small=SmallForm(_list_facts, (_LIST_FACTS,)),
)
REVISE = Judgement(
    "revise",
    "The fact was taken from the response. Reword it so that it can be understood alone: replace pronouns, vague "
    "references and partial names with what the response means by them. Do not add, drop or correct any claim.",
    ("question", "response", "fact"),
    field="fact",
    role="facts",
    small=SmallForm(_name_subject, (_NAME_SUBJECT,)),
)
RELEVANCE = Judgement(
    "relevance",
    "The fact was taken from the response to the question. Whether it is true does not matter here.\n"
    "- relevant: it is about what the question asks, or the response shows how its subject bears on that.\n"
    "- irrelevant: nothing in the response ties it to the question.",
    ("question", "response", "fact"),
    ("relevant", "irrelevant"),
    small=SmallForm(_relevance, (_SAME_SUBJECT,)),
)
QUERY = Judgement(
    "query",
    "Write one search query that would help to check the claim. Make it differ from the queries already tried, and aim "
    "it at what the evidence so far leaves open. Use the language that sources on the subject are likely to be in.",
    ("claim", "queries", "evidence"),
    field="query",
    small=SmallForm(_query, (_WRITE_QUERY,)),
)
SUPPORT = Judgement(
    "support",
    "Decide from the evidence alone, not from what you know, whether the claim holds.\n"
    "- supported: the evidence states it or strongly implies it.\n"
    "- not_supported: anything else. Set contradicted to true only if the evidence shows the claim to be false, and to "
    "false if it merely does not say.",
    ("claim", "evidence"),
    ("supported", "not_supported"),
    flags=("contradicted",),
    small=SmallForm(_support, (SUPPORTS,)),
)
FAITHFUL = replace(SUPPORT, name="faithful")
"""The same question, of a system's own context."""
