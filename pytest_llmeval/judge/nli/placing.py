"""Whether the right words stand in the right place: as the answer to the question, and not beside another one.

An NLI model finds "five days" entailed by "Shipping takes five days, and refunds take a month", whatever was asked.
"""

import re
from collections.abc import Iterator, Sequence

from pytest_llmeval.core.errors import CannotTell
from pytest_llmeval.core.text import UNSPACED, shorten, trigrams, words_only
from pytest_llmeval.judge.nli import wording
from pytest_llmeval.judge.nli.passages import statements
from pytest_llmeval.judge.nli.reader import Finding, Reader, Span

TOO_LONG_FOR_CHANCE = 60
"""In characters. A reference of this length says by itself what it is about."""
_CLAUSE_BREAK = re.compile(
    r"(?i)[,;](?!\d{3})\s*|[，、；。]|\s(?:and|but|while|whereas|y|pero|und|aber|et|mais)\s"
    rf"|(?<=[{UNSPACED}]) (?=[{UNSPACED}])"
)
_LEAST_NEWS = 4
"""The letter triples beyond the question's that it takes for a clause to say something."""
_MOST_OF_A_LEAD_IN = 16
"""With more, the clause that has the reference is about something of its own."""
_NO_ANSWER = -1.0
_DISPUTES = 0.7
_ANSWERS_TOO = 0.9


async def placed(reader: Reader, text: str, wanted: Sequence[str], question: str) -> Finding | None:
    """`wanted` are the ways to be right, and the text quotes the first.

    None where nothing competes with that. Raises CannotTell where something may.
    """
    if len(wanted[0]) >= TOO_LONG_FOR_CHANCE or not wording.content_stems(text, less=f"{question} {wanted[0]}"):
        return None
    span = await reader.answer_in(text, question) if wording.is_english(question) else None
    if span:
        return _by_span(span, text, wanted, question)
    return await _by_clauses(reader, text, wanted[0], question)


def _by_span(best: Span, text: str, wanted: Sequence[str], question: str) -> Finding | None:
    if any(_overlaps(best.text, way, text) for way in wanted):
        if best.odds < _NO_ANSWER and _has_a_subject_of_its_own(text, wanted[0], question):
            raise _cannot_tell(wanted[0])
        return Finding(True, f"Its answer is '{shorten(best.text, 80)}'.") if best.odds > 0 else None
    if best.odds < 0:
        raise _cannot_tell(wanted[0])
    return _answered_by(best.text, wanted[0])


def _overlaps(span: str, wanted: str, text: str) -> bool:
    """One holds the other, or they share words where they stand, as "blue WAN" and "WAN port" do."""
    if wording.quotes(span, wanted) or wording.quotes(wanted, span):
        return True
    words = wanted.split()
    rest = " ".join(word for word in words if not wording.quotes(span, word))
    return rest != " ".join(words) and any(wording.quotes(text, run) for run in (f"{span} {rest}", f"{rest} {span}"))


def _has_a_subject_of_its_own(text: str, wanted: str, question: str) -> bool:
    """The words that lead up to the reference name something that the question does not."""
    words = clause_with(wanted, text).split()
    while words and wording.quotes(" ".join(words), wanted):
        words.pop()
    return bool(wording.content_stems(" ".join(words), less=f"{question} {wanted}"))


async def _by_clauses(reader: Reader, text: str, wanted: str, question: str) -> Finding | None:
    """A clause that only goes on about the question's subject is neutral to the model, and one that answers is not."""
    others = [clause for clause in _clauses(text, wanted) if _might_answer(clause, wanted, question)]
    rival = _more_to_the_point(others, text, wanted, question)
    if rival is None:
        return None
    reading = await reader.read(f"{question} {rival}", f"{question} {wanted}")
    if reading.contradicts > _DISPUTES:
        return _answered_by(rival, wanted)
    own_news = _triples(clause_with(wanted, text)) - _triples(question) - _triples(wanted)
    if reading.entails > _ANSWERS_TOO or len(own_news) > _MOST_OF_A_LEAD_IN:
        raise _cannot_tell(wanted)
    return None


def _might_answer(clause: str, wanted: str, question: str) -> bool:
    if wording.numbers(wanted):
        return _has_another(clause, wanted, f"{question} {wanted}")
    return len(_triples(clause) - _triples(question)) >= _LEAST_NEWS


async def misattributed(reader: Reader, evidence: str, claim: str) -> Finding | None:
    """The words that lead up to a number or a name in the claim lead up to another in the evidence."""
    for lead, value in _values_in(claim):
        clauses = [clause for clause in _clauses(evidence, value) if wording.quotes(clause, lead)]
        if not wording.quotes(evidence, value) or any(wording.quotes(clause, value) for clause in clauses):
            continue
        for clause in clauses:
            if _has_another(clause, value, claim) and (await reader.read(clause, claim)).contradicts > _DISPUTES:
                reason = f"The evidence says '{shorten(clause, 120)}', and has '{value}' of something else."
                return Finding(False, reason, is_contradicted=True)
    return None


def _values_in(claim: str) -> Iterator[tuple[str, str]]:
    """Each number and each name's first word, with the words that lead up to it."""
    words = claim.split()
    for position, word in enumerate(words[1:], 1):
        before = words[position - 1]
        lead = before if wording.is_unspaced(before) else " ".join(words[max(position - 2, 0) : position])
        is_a_name = word[0].isupper() and before.islower()
        if (is_a_name or wording.numbers(word)) and wording.content_stems(lead):
            yield lead, word.rstrip(".,")


def _has_another(clause: str, value: str, claim: str) -> bool:
    if not wording.numbers(value):
        return wording.has_new_names(clause, claim)
    return bool(wording.numbers_missing(clause, claim) or wording.has_a_measure_in_words(clause))


def _more_to_the_point(others: Sequence[str], text: str, wanted: str, question: str) -> str | None:
    """The one of these clauses that has more of the question's wording than all those which quote what is wanted."""
    asked = _triples(question) - _triples(wanted)
    held: set[str] = set()
    for clause in _clauses(text, wanted):
        if wording.quotes(clause, wanted):
            held |= asked & _triples(clause)
    rivals = [clause for clause in others if not wording.quotes(clause, wanted)]
    rival = max(rivals, key=lambda clause: len(asked & _triples(clause)), default="")
    return rival if len(asked & _triples(rival)) > len(held) else None


def clause_with(wanted: str, text: str) -> str:
    return next((clause for clause in _clauses(text, wanted) if wording.quotes(clause, wanted)), text)


def _clauses(text: str, whole: str) -> list[str]:
    """No break falls within `whole`, which may hold a comma, a space or an `and` of its own."""
    found: list[str] = []
    for sentence in statements(text):
        parts = [part.strip() for part in _CLAUSE_BREAK.split(sentence) if part.strip()]
        is_torn = wording.quotes(sentence, whole) and not any(wording.quotes(part, whole) for part in parts)
        found += [sentence] if is_torn else parts
    return found


def _triples(text: str) -> set[str]:
    return trigrams(words_only(text))


def _answered_by(rival: str, wanted: str) -> Finding:
    reason = f"It mentions '{shorten(wanted, 80)}', but what it gives as the answer is '{shorten(rival, 120)}'."
    return Finding(False, reason, is_contradicted=True)


def _cannot_tell(wanted: str) -> CannotTell:
    return CannotTell(
        f"the NLI judge found '{shorten(wanted, 80)}', and cannot tell whether that answers the question. "
        "Hand such cases to a judge that writes: `judge: {cascade: [THIS, STRONGER]}`"
    )
