"""Whether a context holds the answer to a question, and not only the same words about something else."""

from pytest_llmeval.core.text import shorten
from pytest_llmeval.judge.nli import phrases, wording
from pytest_llmeval.judge.nli.evidence import supports
from pytest_llmeval.judge.nli.passages import statements
from pytest_llmeval.judge.nli.placing import TOO_LONG_FOR_CHANCE, placed
from pytest_llmeval.judge.nli.reader import Finding, Pair, Reader
from pytest_llmeval.judge.nli.reference import most_bearing

_MOST_READ = 4


async def holds_answer(reader: Reader, context: str, reference: str, question: str) -> Finding:
    if len(reference) >= TOO_LONG_FOR_CHANCE and wording.quotes(context, reference):
        return Finding(True, "The context quotes the reference at length.", is_sure=True)
    claim = f"{question} {reference}"
    places = _places_that_quote(context, reference)
    if not places:
        return await supports(reader, context, claim)
    for place in places:
        if wording.is_about(place, question, reference) and not await _elsewhere(reader, place, reference, question):
            return Finding(True, f"'{shorten(place, 120)}' quotes the reference, in the question's words.")
    if elsewhere := await _elsewhere(reader, most_bearing(context, reference, question), reference, question):
        return elsewhere

    # Without spaces, the model finds a question and its answer entailed by almost any sentence of their shape.
    needed = reader.thresholds.grounded_new if wording.is_unspaced(question) else reader.thresholds.grounded
    places.sort(key=lambda place: wording.share_within(question, place), reverse=True)
    for reading in await reader.read_all(Pair(place, claim) for place in places[:_MOST_READ]):
        if reading.entails > max(needed, reading.contradicts):
            return Finding(True, f"'{shorten(reading.premise, 120)}' answers the question {reading}.")
    return Finding(False, f"'{shorten(places[0], 120)}' has the reference's words, but does not answer the question.")


async def _elsewhere(reader: Reader, text: str, reference: str, question: str) -> Finding | None:
    placing = await placed(reader, text, [reference], question)
    return placing if placing and not placing.holds else None


def _places_that_quote(context: str, reference: str) -> list[str]:
    """Each is a sentence, after the one before it if that is its heading or names its subject."""
    places = []
    before = ""
    for sentence in statements(context):
        if wording.quotes(sentence, reference):
            stands_alone = before.endswith((".", "!")) and not phrases.points_back(sentence)
            places.append(sentence if stands_alone else f"{before} {sentence}".strip())
        before = sentence
    return places
