"""Plays one slot: both models answer, the judge compares, and a tie goes to a rematch."""

from dataclasses import replace
from typing import TypedDict

from pytest_llmeval.checks.preference import better
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.cells import to_text
from pytest_llmeval.judge.judge import settle_all
from pytest_llmeval.judge.prompts.battles import BATTLE
from pytest_llmeval.kinds.arena.config import ArenaCase, ArenaConfig
from pytest_llmeval.kinds.arena.schedule import Players, Slot
from pytest_llmeval.kinds.conversation import converse, scripted, transcript_of
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.turn import Turn
from pytest_llmeval.model.battle import Battle, Bout, question_key
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.transcript import in_words

_WINNER_OF_LABEL = {"better": "model_a", "worse": "model_b"}


class Matchup(TypedDict):
    """The evidence of a battle until it is judged, under `unfinished_battle`."""

    question: str
    models: Players
    answers: list[str]


class JudgedMatchup(Matchup):
    """One of the evidence's `battles`."""

    winner: str
    verdicts: list[Json]
    """What the judge said in each seat order."""


async def play_slot(config: ArenaConfig, slot: Slot, evaluation: Evaluation) -> None:
    result = evaluation.result
    result.model, result.opponent = slot.pair
    if slot.logged:
        if slot.queue:
            _take_question(result, slot.queue[0])
        _conclude(config, result, slot.logged, "The log holds this battle already.")
        return
    if not slot.queue:
        result.end_as("skipped", "This pair has no question or rematch left.")
        return
    for case in slot.queue:
        _take_question(result, case)
        try:
            battle, reason = await _fight(config, slot.pair, case, evaluation)
        except Unscored:
            invalid = Battle(*slot.pair, "invalid", question_key(case.question))
            result.bouts += (Bout(invalid),)
            raise
        _conclude(config, result, battle, reason)
        if battle.is_decisive:
            break


def _take_question(result: Result, case: ArenaCase) -> None:
    result.question = case.question
    result.groups = case.groups()
    result.critical = case.critical


async def _answer(model: str, case: ArenaCase, evaluation: Evaluation) -> Sample:
    """A conversation is judged whole, from the first reply on."""
    later = case.loaded_row.extras.get("later_turns")
    if not later:
        return await evaluation.answer(model, case, [{"role": "user", "content": case.question}])
    samples = await converse(evaluation, model, case, [], scripted([case.question, *map(to_text, later)]), Turn)
    return replace(samples[-1], text=in_words(transcript_of(samples)[1:]))


async def _both_answers(pair: Players, case: ArenaCase, evaluation: Evaluation) -> list[Sample]:
    answers = evaluation.result.answers
    before = len(answers)
    try:
        return await settle_all(_answer(model, case, evaluation) for model in pair)
    finally:  # they arrive in either order
        answers[before:] = sorted(answers[before:], key=lambda answer: answer.model == pair[1])


def _swaps(config: ArenaConfig, pair: Players, case: ArenaCase) -> tuple[bool, ...]:
    """For each time that the judge is asked, whether the second model takes the first seat."""
    if config.seats == "both":
        return (False, True)
    # Drawn by name, not by position, so that listing the models in another order asks nothing new.
    by_name = sorted(pair)
    first_seat = by_name[int(digest(config.seed, by_name, case.id), 16) % 2]
    return (first_seat == pair[1],)


async def _fight(config: ArenaConfig, pair: Players, case: ArenaCase, evaluation: Evaluation) -> tuple[Battle, str]:
    """Adds a bout and its evidence to the result. Gives the battle, and the judge's reason."""
    result = evaluation.result
    matchup = Matchup(question=case.question, models=pair, answers=[])
    result.evidence["unfinished_battle"] = matchup
    a, b = await _both_answers(pair, case, evaluation)
    matchup["answers"] = [a.text, b.text]

    terms = {
        "criteria": ", ".join(config.criteria),
        "question": case.question,
        "reference": case.reference,
        "than": b.text,
        "swaps": _swaps(config, pair, case),
    }
    score = await better(a, terms, evaluation)
    winner = _WINNER_OF_LABEL.get(score.label, score.label)
    verdicts = result.evidence.pop("verdicts")

    battle = Battle(*pair, winner, question_key(case.question), case.category, len(a.text), len(b.text))
    seats = tuple(verdict["verdict"] for verdict in verdicts)
    result.bouts += (Bout(battle, case.id, case.question, seats, evaluation.scores_alone(BATTLE)),)
    result.evidence.pop("messages", None)
    del result.evidence["unfinished_battle"]
    result.evidence.setdefault("battles", []).append(JudgedMatchup(**matchup, winner=winner, verdicts=verdicts))
    return battle, score.reason


def _conclude(config: ArenaConfig, result: Result, battle: Battle, reason: str) -> None:
    """Only a loss of the challenger is bad."""
    if battle.winner == "model_a":
        result.decide(battle.model_b != config.challenger, f"{battle.model_a} beat {battle.model_b}. {reason}")
    elif battle.winner == "model_b":
        result.decide(battle.model_a != config.challenger, f"{battle.model_b} beat {battle.model_a}. {reason}")
    else:
        result.decide(True, f"A tie. {reason}")
