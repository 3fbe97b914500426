"""Whether an answer gives what its reference says."""

import asyncio
from functools import partial
from typing import NamedTuple

from pytest_llmeval.core.errors import CannotTell
from pytest_llmeval.core.text import shorten
from pytest_llmeval.judge.nli import phrases, wording
from pytest_llmeval.judge.nli.passages import LONGEST_STATEMENT, chunks, most_worth, statements
from pytest_llmeval.judge.nli.placing import clause_with, placed
from pytest_llmeval.judge.nli.reader import Finding, Reader, Reading
from pytest_llmeval.judge.nli.thresholds import SURE

_ANSWER_CHARACTERS = 600
_QUESTION_CHARACTERS = 300
_NEW_TRIPLES = 8
_BARE_WORD = len("ไม่ได้ครับ")
"""The longest way to say only yes or no."""


class _Nearness(NamedTuple):
    """Of an alternative to the answer. The fields are in order of weight."""

    is_news: bool
    """It is quoted, and the question did not give it away."""
    is_quoted: bool
    share: float
    length: int


async def gives(reader: Reader, answer: str, reference: str, question: str) -> list[Finding]:
    """For each statement of the reference, whether the answer makes it. Of alternatives, the nearest is taken."""
    answer = phrases.as_corrected(answer)
    nearest = _nearest_alternative(answer, reference, question)
    asked = most_worth(statements(question), lambda part: part.endswith("?"), _QUESTION_CHARACTERS)
    polarity = phrases.yes_or_no(nearest) if len(nearest) <= _BARE_WORD else None
    if polarity is not None:
        return [await _answers_so(reader, answer, polarity, asked)]
    wanted = chunks(statements(nearest), LONGEST_STATEMENT // 4)
    others = wording.alternatives(reference)
    return await asyncio.gather(*(_answers_with(reader, answer, [statement, *others], asked) for statement in wanted))


def _nearest_alternative(answer: str, reference: str, question: str) -> str:
    """The first, if none is near."""

    def nearness(alternative: str) -> _Nearness:
        is_quoted = wording.quotes(answer, alternative)
        is_news = is_quoted and not wording.quotes(question, alternative)
        return _Nearness(is_news, is_quoted, wording.share_within(alternative, answer), len(alternative))

    alternatives = wording.alternatives(reference)
    nearest = max(alternatives, key=nearness)
    if wording.quotes(answer, nearest) or wording.share_within(nearest, answer) > 0.5:
        return nearest
    return alternatives[0]


async def _answers_so(reader: Reader, answer: str, is_yes: bool, question: str) -> Finding:
    said = await _amounts_to(reader, answer, question)
    if said is None:
        return Finding(False, "It says neither yes nor no.")
    return Finding(said == is_yes, "It says yes." if said else "It says no.")


async def _amounts_to(reader: Reader, answer: str, question: str) -> bool | None:
    """A reply that opens with neither word says yes if the question follows from it, and no if it denies that."""
    opening = phrases.yes_or_no(answer)
    if opening is not None:
        return opening
    if any(map(phrases.admits, phrases.clauses(answer))):
        return None
    gist = most_worth(statements(answer), partial(wording.share_within, question), _ANSWER_CHARACTERS)
    reading = await reader.read(gist, phrases.as_statement(question))
    if reading.entails > reader.thresholds.agrees:
        return True
    if reading.contradicts > reader.thresholds.disputes:
        return False
    return None


async def _answers_with(reader: Reader, answer: str, wanted: list[str], question: str) -> Finding:
    """The first of `wanted` is looked for, and the rest would be right too."""
    said = most_bearing(answer, wanted[0], question)
    finding = await _states(reader, said, wanted[0], question)
    mention = _mention_of(wanted[0], said)
    if not question or mention is None or wording.quotes(question, mention):
        return finding
    if finding.holds:
        placing = await placed(reader, said, [mention, *wanted], question)
        return placing if placing and not placing.holds else finding
    if mention != wanted[0] or phrases.denies(said):
        return finding

    # What the model took for a contradiction may be another clause, about something else.
    try:
        placing = await placed(reader, said, wanted, question)
    except CannotTell:
        return finding
    if placing and placing.holds:
        return await _states(reader, clause_with(mention, said), mention, question)
    return placing or finding


def _mention_of(wanted: str, said: str) -> str | None:
    """Where it does not quote the reference, the place of its number tells."""
    return next((way for way in (wanted, *sorted(wording.numbers(wanted))) if wording.quotes(said, way)), None)


def most_bearing(text: str, wanted: str, question: str) -> str:
    """As much of it as the model reads at once."""
    return most_worth(statements(text), partial(_bearing, wanted, question), _ANSWER_CHARACTERS)


async def _states(reader: Reader, said: str, wanted: str, question: str) -> Finding:
    by_wording = _settled_by_wording(said, wanted, question)
    if by_wording is not None:
        return by_wording
    if wording.quotes(said, wanted) and not wording.quotes(question, wanted):
        return await _stands_by_quotation(reader, said, wanted, question)
    return await _entails(reader, said, wanted, question)


def _bearing(wanted: str, question: str, part: str) -> float:
    """How much a part of the answer has to do with the reference and the question."""
    likeness = 2 * wording.share_within(wanted, part) + wording.share_within(question, part)
    if wording.quotes(part, wanted):
        return 3 + likeness
    return likeness


def _settled_by_wording(said: str, wanted: str, question: str) -> Finding | None:
    if wording.quotes(said, wanted) and wording.quotes(wanted, said):
        return Finding(True, f"It says {_shown(wanted)}, and nothing else.", is_sure=True)
    missing = wording.numbers_missing(wanted, f"{question} {said}")
    others = wording.numbers_missing(said, f"{question} {wanted}") if missing else []
    if others:
        reason = f"It gives {', '.join(others[:3])} where the reference has {missing[0]}."
        return Finding(False, reason, is_contradicted=True)
    if not phrases.admits(wanted) and _admits_not_knowing(said, question):
        return Finding(False, "It says that it does not know.")
    return None


def _admits_not_knowing(said: str, question: str) -> bool:
    """An admission about something else does not count."""
    admissions = [clause for clause in phrases.clauses(said) if phrases.admits(clause)]
    return any(wording.share_within(question, admission) > 1 / 3 for admission in admissions)


async def _stands_by_quotation(reader: Reader, said: str, wanted: str, question: str) -> Finding:
    """An answer that quotes the reference is right, unless it contradicts it."""
    disputes = reader.thresholds.disputes
    reading = await _read_after_question(reader, said, wanted, question)
    # In a long answer the model finds contradictions that are not there, unless numbers compete.
    if reading.contradicts > disputes and not _numbers_compete(said, wanted):
        sentence = max(statements(said), key=partial(_bearing, wanted, question))
        reading = await _read_after_question(reader, sentence, wanted, question)
    if reading.contradicts <= disputes:
        is_sure = reading.entails > SURE and _says_just_that(clause_with(wanted, said), wanted, question)
        return Finding(True, f"It says {_shown(wanted)}, and does not contradict it {reading}.", is_sure=is_sure)
    return Finding(False, f"It says {_shown(wanted)}, but contradicts it {reading}.")


def _says_just_that(clause: str, wanted: str, question: str) -> bool:
    """More words can turn it, as in "five days longer than exchanges"."""
    most_new = _NEW_TRIPLES if wording.is_unspaced(clause) else 1
    is_plain = len(wording.content_stems(clause, less=f"{question} {wanted}")) <= most_new
    return is_plain and wording.is_about(clause, question, wanted)


def _numbers_compete(said: str, wanted: str) -> bool:
    return bool(wording.numbers(wanted) and wording.numbers_missing(said, wanted))


async def _entails(reader: Reader, said: str, wanted: str, question: str) -> Finding:
    reading = await _read_after_question(reader, said, wanted, question)
    if reading.entails <= reader.thresholds.agrees:
        return Finding(False, f"{_shown(wanted)} does not follow from it {reading}.")
    # The question stands on both sides, and can carry the entailment by itself. So it is also put without.
    alone = await reader.read(reading.premise, f"It is {wanted}.")
    if alone.contradicts > reader.thresholds.rules_out:
        return Finding(False, f"It contradicts {_shown(wanted)} {alone}.", is_contradicted=True)
    return Finding(True, f"{_shown(wanted)} follows from it {reading}.")


async def _read_after_question(reader: Reader, said: str, wanted: str, question: str) -> Reading:
    return await reader.read(f"{question} {said}".strip(), f"{question} {wanted}".strip())


def _shown(wanted: str) -> str:
    return f"'{shorten(wanted, 80)}'"
