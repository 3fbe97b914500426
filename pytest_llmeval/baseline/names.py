"""Gives a stored baseline's results the ids and the groups that they have today."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace

from pytest_llmeval.baseline.columns import with_todays_columns
from pytest_llmeval.baseline.same_case import StoredCase, content_of, renumbered_cases, same_cases
from pytest_llmeval.baseline.setup import setup_of
from pytest_llmeval.core.privacy import masked
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.contract import Loss, LossKind
from pytest_llmeval.model.names import first_try_of, has_usual_id, hashed, plain_id, public_case, public_group
from pytest_llmeval.model.result import Result, id_of_repeat
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.setup import Recorded
from pytest_llmeval.suite.suite import Suite


def with_names(baseline: Baseline, suite: Suite, items: Iterable[Item]) -> Baseline:
    """`items` are needed for a user's own tests, which only pytest knows. What is gone keeps its public name."""
    if not baseline.results:
        return baseline
    baseline = with_todays_columns(baseline, suite)
    names = _Names(suite, [*suite.items, *items], baseline)
    results = [names.restore(result) for result in baseline.results.values()]
    return replace(
        baseline,
        results={result.id: result for result in results},
        recorded=_with_todays_words(baseline.recorded, suite),
        cases=names.rows(baseline.cases),
    ).with_losses(names.followed)


def as_named_in(results: Sequence[Result], baseline: Baseline) -> Baseline:
    """For a stored run beside a later one, where no suite is at hand."""
    later = {result.alias.case: result for result in results if result.alias}
    by_content = _once_each(results)
    once_stored = _once_each(baseline.results.values())
    moved_to = {}
    for content, stored in once_stored.items():
        same = by_content.get(content)
        if same and same.case != stored.case and has_usual_id(same):
            moved_to[stored.case] = same
    taken = {same.case for same in moved_to.values()}

    renamed = {}
    for stored in baseline.results.values():
        now = later.get(stored.case)
        result = stored
        if now and now.alias and now.alias.version == stored.provenance.case:
            result = _of_case(stored, now.case, now.provenance.case)
            result.id = stored.id.replace(_case_in_id(now.under_its_alias()), _case_in_id(now))
        elif same := moved_to.get(stored.case):
            result = _of_case(stored, same.case, same.provenance.case)
            result.id = id_of_repeat(plain_id(stored.model, stored.prompt, "") + _case_in_id(same), 0, stored.repeat)
        elif stored.case in taken:
            result = _displaced(stored)
        renamed[result.id] = result
    return replace(baseline, results=renamed)


def _former_name(case: str) -> str:
    return f"{case} (former)"


def _displaced(stored: Result) -> Result:
    """Of a case that is gone, and whose id has passed to another."""
    result = _of_case(stored, _former_name(stored.case), stored.provenance.case)
    result.id = id_of_repeat(plain_id(result.model, result.prompt, result.case), 0, result.repeat)
    return result


def _content_of(result: Result) -> str:
    return content_of(result.provenance.case, result.provenance.inputs or {})


def _once_each(results: Iterable[Result]) -> dict[str, Result]:
    """A result for each content that only one case has."""
    by_content: dict[str, dict[str, Result]] = defaultdict(dict)
    for result in results:
        if result.provenance.case:
            by_content[_content_of(result)][result.case] = result
    return {content: cases.popitem()[1] for content, cases in by_content.items() if len(cases) == 1}


def _case_in_id(result: Result) -> str:
    """Its id, less the model, the prompt and the number of the try."""
    return first_try_of(result.id, result.repeat).removeprefix(plain_id(result.model, result.prompt, ""))


def _of_case(stored: Result, case: str, version: str) -> Result:
    answers = [_answer_to(case, answer) for answer in stored.answers]
    return replace(stored, case=case, answers=answers, provenance=replace(stored.provenance, case=version))


def _answer_to(case: str, answer: Sample) -> Sample:
    return replace(answer, name=answer.name.replace(answer.case, case), case=case)


class _Names:
    def __init__(self, suite: Suite, items: Sequence[Item], baseline: Baseline) -> None:
        self._ids = {item.id for item in items}
        self._is_of_tests = suite.is_tests
        self._stored_ids = baseline.results.keys()
        self._cases: dict[str, Case] = {case.id: case for case in suite.cases}
        self._groups = _groups_by_hash(suite)
        self._hidden: dict[str, str] = {}
        """The real id of each case, and of each item without one, by its public form."""
        self._tests: dict[tuple[str, int], str] = {}
        """The id of each try, by the hash of its first."""
        self._by_case: dict[tuple[str, str | None, str], list[str]] = defaultdict(list)
        """The ids of first tries."""

        if any("#" in result.id or result.bouts for result in baseline.results.values()):
            self._index_public_forms(items)
        for item in items:
            if item.case and not item.repeat:
                self._by_case[item.model, item.prompt, item.case.id].append(item.id)
        self._same = same_cases(map(self._unhidden, baseline.results.values()), self._cases)
        if not suite.is_tests:  # only pytest knows which test has which case
            self._same = renumbered_cases(map(self._unhidden, baseline.results.values()), self._cases) | self._same
        self._taken = {case.id for stored, case in self._same.items() if stored.id != case.id}
        """The ids that have passed to another stored case."""

    def rows(self, stored: dict[str, Json]) -> dict[str, Json]:
        """A case that has another id or version today would not pair, were it asked as it was stored."""
        moved = {case.id for case in self._same}
        return {self._if_displaced(case): row for case, row in stored.items() if case not in moved}

    def followed(self, loss: Loss) -> Loss:
        if loss.kind is not LossKind.WORSE:
            return loss
        ids = {public_case(stored.id): public_case(case.id) for stored, case in self._same.items()}
        return replace(loss, cases={ids.get(case, case): score for case, score in loss.cases.items()})

    def _if_displaced(self, case: str) -> str:
        return _former_name(case) if case in self._taken else case

    def _index_public_forms(self, items: Sequence[Item]) -> None:
        for name in (*self._cases, *(item.id for item in items if not item.case)):
            self._hidden[public_case(name)] = name
            self._hidden[hashed(name)] = name
        for item in items:
            self._tests[hashed(first_try_of(item.id, item.repeat)), item.repeat] = item.id

    def restore(self, stored: Result) -> Result:
        result = copy(self._unhidden(stored))
        if same := self._same.get(StoredCase.of(result)):
            result = _of_case(result, same.id, same.version())
            result.id = self._id_of(stored, result.case)
        elif result.case in self._taken:
            result = _displaced(result)
        else:
            result.id = self._id_of(stored, result.case)
        if result.groups:
            result.name_groups(self._groups)
        case = self._cases.get(result.case)
        if case and case.loaded_row.alias and case.version() == result.provenance.case:
            result.alias = Item(result.id, result.model, (), case, prompt=result.prompt, repeat=result.repeat).alias
        return result

    def _unhidden(self, stored: Result) -> Result:
        if not self._hidden:
            return stored
        answers = [_answer_to(self._real(answer.case), answer) for answer in stored.answers]
        bouts = tuple(replace(bout, case=self._real(bout.case)) for bout in stored.bouts)
        return replace(stored, case=self._real(stored.case), answers=answers, bouts=bouts)

    def _real(self, case: str) -> str:
        return self._hidden.get(case, case)

    def _id_of(self, stored: Result, case: str) -> str:
        is_renumbered = case in self._taken
        if stored.id in self._ids and not is_renumbered:
            return stored.id
        if stored.id == stored.case:
            return case
        first_try = first_try_of(stored.id, stored.repeat)
        if (first_try, stored.repeat) in self._tests:
            return self._tests[first_try, stored.repeat]
        if (first_try, 0) in self._tests:  # a further round of `top_up`
            return id_of_repeat(self._tests[first_try, 0], 0, stored.repeat)
        if not (has_usual_id(stored) or self._is_of_tests) or case not in self._cases:
            return stored.id

        todays = set(self._by_case[stored.model, stored.prompt, case])
        if not todays and self._is_of_tests:
            return stored.id
        if not todays:  # its model or its prompt is gone, or has been renamed
            return Item.of_case(self._cases[case], stored.model, (), stored.repeat, stored.prompt).id
        name = id_of_repeat(todays.pop(), 0, stored.repeat)
        is_one_of_several = todays or (name in self._stored_ids and not is_renumbered)
        return stored.id if is_one_of_several else name


def _groups_by_hash(suite: Suite) -> dict[str, str]:
    """A rule may name a group that no case is in any more."""
    named: set[str] = set()
    for _, rule in suite.policy.all_rules:
        named.update(rule.groups.values())
    present = set()
    for case in suite.cases:
        for values in case.groups().values():
            present.update(values)
    return {public_group(name): name for name in (*sorted(named), *sorted(present))}


def _with_todays_words(recorded: Recorded, suite: Suite) -> Recorded:
    """A prompt that was stored masked or hashed has not changed by that."""
    setup = dict(recorded.setup)
    for part, text in setup_of(suite).items():
        if setup.get(part) in (masked(text), hashed(text)):
            setup[part] = text
    return replace(recorded, setup=setup)
