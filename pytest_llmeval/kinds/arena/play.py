"""Plays one slot: both models answer, the judge compares, and a tie goes to a rematch."""

from dataclasses import replace

from pytest_llmeval.checks.preference import better
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.cells import to_text
from pytest_llmeval.judge.judge import settle_all
from pytest_llmeval.judge.prompts.battles import BATTLE
from pytest_llmeval.kinds.arena.config import ArenaCase, ArenaConfig
from pytest_llmeval.kinds.arena.schedule import Pair, Slot
from pytest_llmeval.kinds.conversation import converse, scripted, transcript_of
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.turn import Turn
from pytest_llmeval.model.battle import Battle, Bout, question_key
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.transcript import in_words


async def play_slot(config: ArenaConfig, slot: Slot, evaluation: Evaluation) -> None:
    result = evaluation.result
    result.model, result.opponent = slot.pair
    if slot.logged:
        for case in slot.queue:
            _take_question(result, case)
        _conclude(config, result, slot.logged, "The log holds this battle already.")
        return
    if not slot.queue:
        result.outcome, result.reason = "skipped", "This pair has no question or rematch left."
    for case in slot.queue:
        _take_question(result, case)
        try:
            battle, reason = await _fight(config, slot.pair, case, evaluation)
        except Unscored:
            result.bouts += (Bout(Battle(*slot.pair, "invalid", question_key(case.question))),)
            raise
        _conclude(config, result, battle, reason)
        if battle.is_decisive:
            break


def _take_question(result: Result, case: ArenaCase) -> None:
    result.question, result.groups, result.critical = case.question, case.groups(), case.critical


async def _answer(model: str, case: ArenaCase, evaluation: Evaluation) -> Sample:
    """A conversation is judged whole, from the first reply on."""
    if not (later := case.loaded_row.extras.get("later_turns")):
        return await evaluation.answer(model, case, [{"role": "user", "content": case.question}])
    samples = await converse(evaluation, model, case, [], scripted([case.question, *map(to_text, later)]), Turn)
    return replace(samples[-1], text=in_words(transcript_of(samples)[1:]))


async def _fight(config: ArenaConfig, pair: Pair, case: ArenaCase, evaluation: Evaluation) -> tuple[Battle, str]:
    result = evaluation.result
    before = len(result.answers)
    bout = result.evidence["unfinished_battle"] = {"question": case.question, "models": pair, "answers": []}
    try:
        a, b = await settle_all(_answer(model, case, evaluation) for model in pair)
    finally:  # they arrive in either order
        result.answers[before:] = sorted(result.answers[before:], key=lambda each: each.model == pair[1])
    bout["answers"] = [a.text, b.text]
    # Seeded by name, not by position, so that listing the models in another order asks nothing new.
    shuffled = bool(int(digest(config.seed, sorted(pair), case.id), 16) % 2) != (pair[0] > pair[1])
    swaps = (False, True) if config.seats == "both" else (shuffled,)
    terms = {"criteria": ", ".join(config.criteria), "question": case.question, "reference": case.reference}
    score = await better(a, {**terms, "than": b.text, "swaps": swaps}, evaluation)
    winner = {"better": "model_a", "worse": "model_b"}.get(score.label, score.label)
    verdicts = result.evidence.pop("verdicts")
    battle = Battle(*pair, winner, question_key(case.question), case.category, len(a.text), len(b.text))
    seats = tuple(verdict["verdict"] for verdict in verdicts)
    result.bouts += (Bout(battle, case.id, case.question, seats, evaluation.scores_alone(BATTLE)),)
    result.evidence.pop("messages", None)
    del result.evidence["unfinished_battle"]
    result.evidence.setdefault("battles", []).append({**bout, "winner": winner, "verdicts": verdicts})
    return battle, score.reason


def _conclude(config: ArenaConfig, result: Result, battle: Battle, reason: str) -> None:
    won = {"model_a": f"{battle.model_a} beat {battle.model_b}.", "model_b": f"{battle.model_b} beat {battle.model_a}."}
    lost = config.challenger in battle.pair and battle.score_of(config.challenger or "") == 0
    result.decide(not lost, f"{won.get(battle.winner, 'A tie.')} {reason}")
