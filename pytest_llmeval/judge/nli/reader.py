"""Asks an NLI model about pairs of texts, and finds from that whether an answer is right, supported or declined."""

import asyncio
import json
from collections.abc import Iterable
from typing import NamedTuple

from pytest_llmeval.calls.broker import Broker
from pytest_llmeval.core.text import shorten
from pytest_llmeval.judge.nli import phrases, wording
from pytest_llmeval.judge.nli.passages import LONGEST_STATEMENT, chosen, chunks, covering, statements
from pytest_llmeval.judge.nli.thresholds import thresholds_of
from pytest_llmeval.model.calls import Request
from pytest_llmeval.providers.local.nli import Entailment

_ANSWER_CHARACTERS, _QUESTION_CHARACTERS, _EVIDENCE_CHARACTERS = 600, 300, 1000
_MOST_CHUNKS = 4
_MOST_COVERING, _COVERING_CHARACTERS, _MOST_NEW = 5, 800, 0.45
_BARE_WORD = len("ไม่ได้ครับ")


class Reading(NamedTuple):
    entails: float
    contradicts: float
    premise: str

    def __str__(self) -> str:
        return f"(entailment {self.entails:.0%}, contradiction {self.contradicts:.0%})"


class Finding(NamedTuple):
    holds: bool
    reason: str
    is_contradicted: bool = False


class Reader:
    def __init__(self, broker: Broker, provider: Entailment) -> None:
        self._broker, self._provider, self._limits = broker, provider, thresholds_of(provider)

    async def _read(self, premise: str, hypothesis: str) -> Reading:
        pair = [{"role": "user", "content": text} for text in (premise, hypothesis)]
        reply, _ = await self._broker.call(self._provider, Request(pair, judging=True, stand_in="[1, 0]"), "judge")
        entails, contradicts = json.loads(reply.text)
        return Reading(entails, contradicts, premise)

    async def _read_all(self, pairs: Iterable[tuple[str, str]]) -> list[Reading]:
        return list(await asyncio.gather(*(self._read(*pair) for pair in dict.fromkeys(pairs))))

    async def gives(self, answer: str, reference: str, question: str) -> list[Finding]:
        """For each statement of the reference, whether the answer makes it. Of alternatives, the nearest is taken."""

        def nearness(each: str) -> tuple[bool, bool, float, int]:
            is_quoted = wording.quotes(answer, each)
            is_news = is_quoted and not wording.quotes(question, each)
            return is_news, is_quoted, wording.share_within(each, answer), len(each)

        answer, ways = phrases.as_corrected(answer), wording.alternatives(reference)
        nearest = max(ways, key=nearness)
        if not wording.quotes(answer, nearest) and wording.share_within(nearest, answer) <= 0.5:
            nearest = ways[0]
        asked = chosen(statements(question), lambda part: part.endswith("?"), _QUESTION_CHARACTERS)
        if len(nearest) <= _BARE_WORD and (polarity := phrases.yes_or_no(nearest)) is not None:
            return [await self._answers_so(answer, polarity, asked)]
        wanted = chunks(statements(nearest), LONGEST_STATEMENT // 4)
        return list(await asyncio.gather(*(self._states(answer, each, asked) for each in wanted)))

    async def _answers_so(self, answer: str, is_yes: bool, question: str) -> Finding:
        """A reply that opens with neither word says yes if the question follows from it, and no if it denies that."""
        said = phrases.yes_or_no(answer)
        if said is None and not any(map(phrases.admits, phrases.clauses(answer))):
            gist = chosen(statements(answer), lambda part: wording.share_within(question, part), _ANSWER_CHARACTERS)
            read = await self._read(gist, phrases.as_statement(question))
            said = (
                True
                if read.entails > self._limits.agrees
                else False
                if read.contradicts > self._limits.disputes
                else None
            )
        return Finding(said == is_yes, f"It says {'neither yes nor no' if said is None else 'yes' if said else 'no'}.")

    async def _states(self, answer: str, wanted: str, question: str) -> Finding:
        def bearing(part: str) -> float:
            alike = 2 * wording.share_within(wanted, part) + wording.share_within(question, part)
            return 3 * wording.quotes(part, wanted) + alike

        said, shown = chosen(statements(answer), bearing, _ANSWER_CHARACTERS), f"'{shorten(wanted, 80)}'"
        if wording.quotes(said, wanted) and wording.quotes(wanted, said):
            return Finding(True, f"It says {shown}, and nothing else.")
        missing = wording.numbers_missing(wanted, f"{question} {said}")
        if missing and (others := wording.numbers_missing(said, f"{question} {wanted}")):
            return Finding(False, f"It gives {', '.join(others[:3])} where the reference has {missing[0]}.", True)
        admissions = filter(phrases.admits, [] if phrases.admits(wanted) else phrases.clauses(said))
        if any(wording.share_within(question, each) > 1 / 3 for each in admissions):
            return Finding(False, "It says that it does not know.")
        read = await self._read(f"{question} {said}".strip(), f"{question} {wanted}".strip())
        if wording.quotes(said, wanted) and not wording.quotes(question, wanted):
            sentence = max(statements(said), key=bearing)
            # In a long answer the model finds contradictions that are not there, unless numbers compete.
            if read.contradicts > self._limits.disputes and not (
                wording.numbers(wanted) and wording.numbers_missing(said, wanted)
            ):
                read = await self._read(f"{question} {sentence}".strip(), f"{question} {wanted}".strip())
            holds = read.contradicts <= self._limits.disputes
            return Finding(
                holds, f"It says {shown}, {'and does not contradict' if holds else 'but contradicts'} it {read}."
            )
        if read.entails <= self._limits.agrees:
            return Finding(False, f"{shown} does not follow from it {read}.")
        # The question stands on both sides, and can carry the entailment by itself. So it is also put without.
        again = await self._read(read.premise, f"It is {wanted}.")
        if again.contradicts > self._limits.rules_out:
            return Finding(False, f"It contradicts {shown} {again}.", True)
        return Finding(True, f"{shown} follows from it {read}.")

    async def draws_on(self, answer: str, context: str, question: str) -> list[Finding]:
        """With no reference: each sentence is supported, and its figure comes from where the question points."""
        nearest = max(statements(context), key=lambda part: wording.share_within(question, part), default="")
        given, stated = wording.numbers(nearest), wording.numbers(answer) - wording.numbers(question)
        if given and stated and given.isdisjoint(stated) and wording.shares_a_subject(question, nearest):
            return [Finding(False, f"Its numbers are not those of '{shorten(nearest, 80)}'.")]
        return list(await asyncio.gather(*(self.supports(context, each) for each in phrases.clauses(answer))))

    async def supports(self, evidence: str, claim: str) -> Finding:
        """Every part of the claim must follow from some part of the evidence."""
        parts = statements(claim) if len(claim) > LONGEST_STATEMENT else [claim]
        findings = await asyncio.gather(*(self._supports(evidence, part) for part in parts))
        return min(findings, key=lambda each: (each.holds, not each.is_contradicted))

    async def _supports(self, evidence: str, claim: str) -> Finding:
        def likeness(part: str) -> float:
            return wording.share_within(claim, part)

        if not evidence.strip():
            return Finding(False, "There is no evidence.")
        parts, limits = statements(evidence), self._limits
        pieces = sorted(chunks(parts, _EVIDENCE_CHARACTERS), key=likeness, reverse=True)[:_MOST_CHUNKS]
        readings = await self._read_all((premise, claim) for premise in (*pieces, max(parts, key=likeness)))
        best = max(readings)
        is_refuted = best.contradicts > max(limits.refutes, best.entails)
        missing = wording.numbers_missing(claim, evidence)
        # The model notices a number that comes from nowhere, and overlooks one that takes another's place.
        if missing and (others := wording.numbers_missing(readings[-1].premise, claim)):
            return Finding(False, f"The evidence gives {others[0]}, and nowhere {missing[0]}.", is_refuted)
        if best.entails > limits.supports and not is_refuted:
            return Finding(True, f"It follows from the evidence {best}.")
        is_alike = likeness(pieces[0]) >= limits.alike and not (missing or wording.has_new_names(claim, pieces[0]))
        if is_alike and best.entails > limits.supports_alike and not is_refuted:
            return Finding(True, f"The evidence has its wording and names, and does not contradict it {best}.")
        return Finding(False, f"It does not follow from the evidence {best}.", is_refuted)

    async def grounds(self, context: str, claim: str) -> Finding:
        """A statement in an answer often draws on several places, so those are gathered and read together."""
        findings = await asyncio.gather(*(self._grounds(context, part) for part in statements(claim)))
        return min(findings, key=lambda each: (each.holds, not each.is_contradicted))

    async def _grounds(self, context: str, claim: str) -> Finding:
        parts, limits = statements(context), self._limits
        nearest = max(chunks(parts, _EVIDENCE_CHARACTERS), key=lambda part: wording.share_within(claim, part))
        gathered = covering(parts, claim, _MOST_COVERING, _COVERING_CHARACTERS)
        best = max(await self._read_all((premise, claim) for premise in (gathered, nearest)))
        if best.contradicts > max(limits.refutes, best.entails):
            return Finding(False, f"The context contradicts it {best}.", True)
        is_new = wording.numbers_missing(claim, context) or wording.share_new(claim, context) > _MOST_NEW
        if best.entails > (limits.grounded_new if is_new else limits.grounded):
            return Finding(True, f"It is borne out by the context {best}.")
        return Finding(False, f"It {'goes beyond' if is_new else 'does not follow from'} the context {best}.")

    async def declines(self, answer: str, question: str, known: str | None) -> Finding:
        """Beside its admission it may repeat what it was given, which is `known`. With None, it may state nothing."""
        parts = phrases.clauses(answer)
        if not (admissions := list(filter(phrases.admits, parts))):
            ends = (*parts[:2], *parts[-1:])  # a reply that declines says so as it opens or as it closes
            readings = await self._read_all((part, each) for part in ends for each in self._limits.admissions)
            admissions = [each.premise for each in readings if each.entails > self._limits.declines]
        if not admissions:
            return Finding(False, "No sentence says that the information is missing.")
        for part in parts:
            is_stock = (part in admissions or phrases.refers(part)) and not phrases.guesses(part)
            bears = phrases.guesses(part) or wording.numbers(part) or wording.shares_a_subject(question, part)
            is_reply = phrases.yes_or_no(part) is not None
            if not is_stock and (known is None or is_reply or (bears and not (await self.supports(known, part)).holds)):
                return Finding(False, f"It says that it does not know, yet states '{shorten(part, 120)}'.")
        return Finding(True, f"It says that the information is missing: '{shorten(admissions[0], 120)}'")
