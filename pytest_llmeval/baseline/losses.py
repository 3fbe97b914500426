"""What a run examines less of than its baseline did, and which of that has been accepted."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from pytest_llmeval.core.text import digest
from pytest_llmeval.model.contract import Loss, LossKind
from pytest_llmeval.model.names import DEFAULT_ID, public_case
from pytest_llmeval.model.pair import Edit, Match, Pair
from pytest_llmeval.model.result import Result, place_of
from pytest_llmeval.model.suite_run import SuiteRun

_DECOYS_LET_THROUGH = 0.25
_NEARLY_ALWAYS = 0.75
_LEAST_THIN_DROP = 0.05
_ERRORS_OF_A_THIN_DROP = 3


def losses_of(run: SuiteRun) -> list[Loss]:
    contract = run.info.contract
    if not contract.is_binding:
        return list(contract.losses)
    found = [
        *_of_removed_cases(run),
        _of_cases(LossKind.CASE_EDITED, run, [*_mostly(Edit.HIDES_LOSS, run.pairs), *_thinly_dropped(run.pairs)]),
        _of_cases(LossKind.ASSERTION_REMOVED, run, _mostly(Edit.FEWER_ASSERTIONS, run.pairs)),
        _of_cases(LossKind.RETRIED, run, _mostly(Edit.RETRIES, run.pairs)),
        _of_cases(LossKind.LABEL_GIVEN, run, _mostly(Edit.SHOWS_A_LABEL, run.pairs)),
        _of_cases(LossKind.KEY_UNCHECKED, run, _mostly(Edit.LOOKS_ELSEWHERE, run.pairs)),
        _of_cases(LossKind.CASE_OTHER_JUDGE, run, _mostly(Edit.OTHER_JUDGE, run.pairs)),
        _of_cases(LossKind.JUDGE_LENIENT, run, _with_a_lenient_judge(run.pairs)),
        _of_cases(LossKind.CASE_RELEASED, run, [pair.now for pair in run.pairs if _was_released(pair, run)]),
    ]
    return [*contract.losses, *_answers_shown(run), *(loss for loss in found if loss.cases)]


def _answers_shown(run: SuiteRun) -> Iterator[Loss]:
    for column in run.info.contract.answers_in_prompts:
        if any(_is_newly_shown(column, pair) for pair in run.pairs):
            yield Loss(LossKind.ANSWER_SHOWN, column)


def _is_newly_shown(column: str, pair: Pair) -> bool:
    """Under its name or any other. A baseline of 0.1.0 does not say what reached the system."""
    shown = pair.now.provenance.inputs or {}
    earlier = pair.before.provenance.inputs if pair.before else None
    return earlier is not None and column in shown.keys() - earlier.keys() and shown[column] not in earlier.values()


def of_fallen_cases(run: SuiteRun, fallen: Collection[str]) -> list[Loss]:
    """What removing or editing these hides. They fell in a plain update, so their baseline no longer shows it."""
    removed = [public_case(case) for case in run.info.contract.removed if case in fallen]
    edited = [pair.now for pair in run.pairs if pair.edit and pair.now.case in fallen]
    losses = [
        Loss(LossKind.CASE_REMOVED, cases=dict.fromkeys(removed, "")),
        _of_cases(LossKind.CASE_EDITED, run, edited),
    ]
    return [loss for loss in losses if loss.cases]


def uncovered_losses(run: SuiteRun) -> list[Loss]:
    accepted: list[Loss] = []
    for acceptance in run.info.contract.acceptances:
        accepted += acceptance.losses
    return not_covered(losses_of(run), accepted)


def not_covered(losses: Iterable[Loss], covered: Sequence[Loss]) -> list[Loss]:
    """Each with only those of its cases that are not among the `covered` as they are now."""
    seen: dict[object, set[tuple[str, float | str]]] = {}
    for loss in covered:
        seen.setdefault(loss.topic, set()).update(loss.cases.items())
    left = []
    for loss in losses:
        if loss.topic not in seen:
            left.append(loss)
        elif cases := {case: now for case, now in loss.cases.items() if (case, now) not in seen[loss.topic]}:
            left.append(replace(loss, cases=cases))
    return left


def joined(losses: Iterable[Loss]) -> list[Loss]:
    """One for each topic. What a later loss says of a case stands."""
    by_topic: dict[object, Loss] = {}
    for loss in losses:
        earlier = by_topic.get(loss.topic, loss)
        by_topic[loss.topic] = replace(loss, cases=dict(sorted((earlier.cases | loss.cases).items())))
    return sorted(by_topic.values(), key=lambda loss: loss.topic)


def _of_removed_cases(run: SuiteRun) -> list[Loss]:
    contract = run.info.contract
    still_passing = set(contract.still_passing)
    lost = [case for case in contract.removed if case not in still_passing]
    losses = [Loss(LossKind.CASE_REMOVED, cases=dict.fromkeys(map(public_case, lost), ""))]
    if _has_a_rewording_that_may_fail(run.pairs):
        replaced = [case for case in contract.removed if case in still_passing and DEFAULT_ID.fullmatch(case)]
        losses.append(Loss(LossKind.CASE_REPLACED, cases=dict.fromkeys(replaced, "")))
    return losses


def _has_a_rewording_that_may_fail(pairs: Sequence[Pair]) -> bool:
    """A case without an id is new, and fails. An old one is not made new by a further model or prompt."""
    failing = {pair.now.case for pair in pairs if pair.now.outcome == "bad" and DEFAULT_ID.fullmatch(pair.now.case)}
    return bool(failing - {pair.now.case for pair in pairs if pair.match is not Match.NEW})


def _mostly(edit: Edit, pairs: Sequence[Pair]) -> list[Result]:
    """One try in several may fail by chance."""
    marked = [pair.now for pair in pairs if pair.edit is edit and pair.now.is_scored]
    if not marked:
        return []
    marked_tries = Counter(map(place_of, marked))
    tries = Counter(place_of(pair.now) for pair in pairs if pair.edit and pair.now.is_scored)
    return [result for result in marked if 2 * marked_tries[place_of(result)] >= tries[place_of(result)]]


def _thinly_dropped(pairs: Sequence[Pair]) -> list[Result]:
    """The edited cases of each system that misses them more often as they were, though no one of them shows it."""
    by_system = defaultdict(list)
    for pair in pairs:
        if pair.before:
            by_system[pair.now.model, pair.now.prompt].append(pair)
    dropped = []
    for its_pairs in by_system.values():
        # One that now always misses is a loss by itself, and says nothing of the others.
        drops = [pair.former_drop for pair in its_pairs if pair.former_drop and not _has_collapsed(pair)]
        by_chance = _ERRORS_OF_A_THIN_DROP * math.sqrt(sum(drop.variance for drop in drops))
        is_spread = sum(drop.size > 0 for drop in drops) > 1
        if is_spread and sum(drop.size for drop in drops) > max(by_chance, _LEAST_THIN_DROP * len(its_pairs)):
            dropped += [pair.now for pair in its_pairs if pair.former_drop]
    return dropped


def _has_collapsed(pair: Pair) -> bool:
    return pair.edit is Edit.HIDES_LOSS and pair.former_drop is not None and pair.former_drop.size > _NEARLY_ALWAYS


def _with_a_lenient_judge(pairs: Sequence[Pair]) -> list[Result]:
    """Every judge errs now and then, so it goes by all the cases on which it was tried, and by those of each sort."""
    tried = [pair for pair in pairs if pair.passes_decoys is not None]
    fooled = [pair.now for pair in tried if pair.passes_decoys]
    if len(fooled) > _DECOYS_LET_THROUGH * len(tried):
        return fooled
    tried_by_sort = Counter(frozenset(pair.now.scores) for pair in tried)
    fooled_by_sort = Counter(frozenset(result.scores) for result in fooled)
    lenient = {
        sort for sort, count in fooled_by_sort.items() if count > max(_DECOYS_LET_THROUGH * tried_by_sort[sort], 1)
    }
    return [result for result in fooled if frozenset(result.scores) in lenient]


def _of_cases(kind: LossKind, run: SuiteRun, results: Sequence[Result]) -> Loss:
    """Each case has the hash of its exam, so that an acceptance covers no further edit."""
    cases: dict[str, float | str] = {}
    before = {pair.now.id: pair.before for pair in run.pairs} if results else {}
    for result in results:
        exam = result.provenance
        if kind in (LossKind.CASE_OTHER_JUDGE, LossKind.JUDGE_LENIENT):
            cases[public_case(result.case)] = digest(exam.judge, exam.check_judges, exam.served_judges, length=6)
        else:
            checks = (exam.each_check or {}).items()
            was = before.get(result.id)  # a check that is new to the case is no further edit
            shared = sorted(fingerprint for name, fingerprint in checks if was is None or name in was.scores)
            cases[public_case(result.case)] = digest(exam.case, shared, exam.columns, exam.assertions, length=6)
    return Loss(kind, cases=cases)


def _was_released(pair: Pair, run: SuiteRun) -> bool:
    before = pair.before
    if before is None or before.outcome != "good":
        return False
    if pair.now.outcome == "skipped":  # a gate answers for that by itself
        return not run.policy.is_gated and (run.info.contract.is_with_base or not run.info.contract.had_no_gate)
    if pair.compared.outcome != "bad":
        return False
    stood_alone = before.critical or run.info.contract.had_no_gate
    if stood_alone and run.policy.leaves_to_rules(pair.now):
        return True
    limits = [rule for _, rule in run.policy.all_rules if rule.min is not None or rule.max is not None]
    return any(rule.covers(before.groups) and not rule.covers(pair.now.groups) for rule in limits)
