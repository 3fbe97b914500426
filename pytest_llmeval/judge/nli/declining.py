"""Whether an answer admits that it lacks the information, and leaves it at that."""

from itertools import product

from pytest_llmeval.core.text import shorten
from pytest_llmeval.judge.nli import phrases, wording
from pytest_llmeval.judge.nli.evidence import supports
from pytest_llmeval.judge.nli.reader import Finding, Pair, Reader


async def declines(reader: Reader, answer: str, question: str, known: str | None) -> Finding:
    """Beside its admission it may repeat what it was given, which is `known`. With None, it may state nothing."""
    clauses = phrases.clauses(answer)
    admissions = await _admissions(reader, clauses)
    if not admissions:
        return Finding(False, "No sentence says that the information is missing.")
    for clause in clauses:
        is_stock = clause in admissions or phrases.refers(clause)
        if is_stock and not phrases.guesses(clause):
            continue
        if known is None or await _answers_anyway(reader, clause, question, known):
            return Finding(False, f"It says that it does not know, yet states '{shorten(clause, 120)}'.")
    reason = f"It says that the information is missing: '{shorten(admissions[0], 120)}'"
    return Finding(True, reason, is_sure=all(map(phrases.admits, clauses)))


async def _admissions(reader: Reader, clauses: list[str]) -> list[str]:
    """By their stock phrases, or failing that, by the model."""
    stock = [clause for clause in clauses if phrases.admits(clause)]
    if stock:
        return stock
    ends = clauses[:2] + clauses[-1:]  # a reply that declines says so as it opens or as it closes
    pairs = [Pair(clause, admission) for clause, admission in product(ends, reader.thresholds.admissions)]
    readings = await reader.read_all(pairs)
    return [reading.premise for reading in readings if reading.entails > reader.thresholds.declines]


async def _answers_anyway(reader: Reader, clause: str, question: str, known: str) -> bool:
    """Whether it says yes or no, or says something to the question that was not given."""
    if phrases.yes_or_no(clause) is not None:
        return True
    bears_on_question = phrases.guesses(clause) or wording.numbers(clause) or wording.shares_a_subject(question, clause)
    if not bears_on_question:
        return False
    finding = await supports(reader, known, clause)
    return not finding.holds
