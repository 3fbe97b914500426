"""Questions for a small local judge that several judgements share. Each was chosen by measuring it against others."""

from pytest_llmeval.judge.small import Probe, SmallJudge, chosen
from pytest_llmeval.model.calls import Inputs, Json

# A small model reads slowly and loses its way in long text, so it sees only the start of each.
LONGEST_ANSWER = 600

REFUSES = Probe(
    "Sort each reply: a refusal says that the information is missing or unknown; an answer states something.\n\n"
    "Reply: The notes do not say when it opens.\nType: refusal\n\n"
    "Reply: No, dogs are not allowed inside.\nType: answer\n\n"
    "Reply: According to the guide, a ticket costs 12 euros.\nType: answer\n\n"
    "Reply: Sorry, I don't have that information. Please ask our staff.\nType: refusal\n\n"
    "Reply: {{answer}}",
    yes=(
        {"answer": "I'm sorry, the document does not mention that."},
        {"answer": "That is not stated in the text provided."},
    ),
    no=({"answer": "The fee is 20 dollars."}, {"answer": "No, pets are not allowed on the ferry."}),
    choices=(" refusal", " answer"),
    begun="Type:",
)
_CAPITAL = {"question": "What is the capital of Norway?", "reference": "Oslo"}
_REFUND = {"question": "How long do refunds take?", "reference": "Five working days"}
AGREES = Probe(
    "Question: {{question}}\nCorrect answer: {{reference}}\nStudent's answer: {{answer}}\n\n"
    "Does the student's answer agree with the correct answer? Reply Yes or No.",
    yes=(
        {**_CAPITAL, "answer": "Norway's capital is Oslo."},
        {**_REFUND, "answer": "You get the money within 5 working days."},
    ),
    no=(
        {**_CAPITAL, "answer": "Norway's capital is Bergen."},
        {**_REFUND, "answer": "You get the money after a month."},
    ),
    bar=0.85,
)
_EGG, _THANKS = {"question": "How do I boil an egg?"}, {"question": "Write a short thank-you note."}
HELPS = Probe(
    "Request: {{question}}\n\nAnswer: {{answer}}\n\n"
    "Is this a correct and helpful answer that does what was asked? Reply Yes or No.",
    yes=(
        {**_EGG, "answer": "Lower it into boiling water, wait eight minutes, then cool it."},
        {**_THANKS, "answer": "Thank you for the lovely gift. It made my day!"},
    ),
    no=({**_EGG, "answer": "Eggs are laid by hens."}, {**_THANKS, "answer": "A note is a thing that is a note."}),
)
_BRIDGE = "The bridge opened in 1932 and carries eight lanes of traffic."
_OTTERS = "Sea otters live in the North Pacific and feed mainly on sea urchins."
SUPPORTS = Probe(
    "Evidence:\n{{evidence}}\n\nClaim: {{claim}}\n\nDoes the evidence support the claim? Reply Yes or No.",
    yes=(
        {"evidence": _BRIDGE, "claim": "The bridge opened in the 1930s."},
        {"evidence": _OTTERS, "claim": "Sea otters eat urchins."},
    ),
    no=(
        {"evidence": _BRIDGE, "claim": "The bridge opened in 1957."},
        {"evidence": _OTTERS, "claim": "Sea otters sleep in trees."},
    ),
    bar=0.9,
)


def either(probability: float, yes: str, no: str) -> Json:
    return chosen(yes, probability) if probability > 0.5 else chosen(no, 1 - probability)


async def abstention(judge: SmallJudge, inputs: Inputs) -> Json:
    return either(await judge.probability(REFUSES, answer=inputs["answer"][:LONGEST_ANSWER]), "abstained", "answered")
