"""A list of checks as a user writes it: read once, filled in for each case, and run."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pytest_llmeval.checks.applying import apply_check
from pytest_llmeval.checks.base import CaseFields, Check, Grading, Score, all_checks, quote
from pytest_llmeval.checks.gaps import Allowed, Gaps, gaps_in
from pytest_llmeval.checks.own import python, python_with_a_judge
from pytest_llmeval.checks.rubrics import graded_rubric, in_words, names_of_criteria, rubric
from pytest_llmeval.checks.tools import max_tool_calls
from pytest_llmeval.checks.values import NoMembers, choices, other_reading, texts
from pytest_llmeval.core.errors import ConfigError, Unscored, nearest
from pytest_llmeval.files.cells import as_text, typed, unpacked
from pytest_llmeval.files.template import is_one_placeholder, names_in, render
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.metric import Scale
from pytest_llmeval.model.names import part_of, verdict_of
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.score import Finding

_COMMON_OPTIONS = ("name", "path", "gate")


class NothingListed(ConfigError):
    """A check's list is empty."""


@dataclass(frozen=True)
class Listed:
    """One entry of a list of checks."""

    name: str
    """Of its metric."""
    check: Check
    settings: Mapping[str, Any]
    """Its options, and then `value`, `negated` and `path`.

    Baselines hold a hash of its repr. Another order or spelling would have every stored answer checked again.
    """
    entry: Mapping[str, Any]
    """As the user wrote it."""
    where: str
    folder: Path
    is_filled: bool = False
    is_gated: bool = True
    """Whether a gated suite compares it with its baseline, though no rule names it."""
    part: str | None = None
    """A further metric, of itself alone, where it shares its name only for want of one."""
    grading: Grading | None = None
    criteria: Sequence[str] = ()
    """The names of those that are the same for every case, and so are metrics."""
    other_reading: Sequence[str] = ()
    """The phrases that may have been meant by the cell which gave it its one phrase."""

    @property
    def scales(self) -> dict[str, Scale]:
        """Of a graded check's metrics. Its own comes first, and whether it passed last."""
        if self.grading is None:
            return {}
        scales = {self.name: self.grading.scale}
        for name, scale in zip(self.criteria, self.grading.criteria, strict=False):
            scales[part_of(self.name, name)] = scale
        return scales | {verdict_of(self.name): Scale(0, 1)}

    @property
    def metrics(self) -> tuple[str, ...]:
        if self.grading:
            return tuple(self.scales)
        return (self.name, self.part) if self.part else (self.name,)

    @property
    def filled_entry(self) -> Json:
        """With its limits, flags and phrases as one case's columns have filled them."""
        entry: Json = typed(dict(self.entry))
        name = name_of_check(entry)
        for key in entry:
            read = self.settings.get("value" if key == name else key)
            are_phrases = isinstance(read, list) and all(isinstance(member, str) for member in read)
            if are_phrases or isinstance(read, int | float):
                entry[key] = read
        return entry

    def filled(self, columns: Mapping[str, Any] | None, case: str = "") -> "Listed":
        """With its templates filled from `columns`, and its settings read. So a mistake is found before any call."""
        if self.is_filled:
            return self
        settings = dict(self.settings)
        readers = {"value": self.check.takes, **self.check.options}
        for key, read in readers.items():
            if key not in settings or read is None:
                continue
            try:
                given = settings[key] if columns is None else render(settings[key], columns)
                settings[key] = read(given, self.folder)
            except (ValueError, ConfigError) as error:
                raise self._mistake(key, case, error) from None
        try:
            grading = self.check.grading(settings) if self.check.grading else None
        except ValueError as error:
            raise self._mistake("value", case, error) from None
        check = self.check
        if check is python and settings["value"].takes_judge:
            check = python_with_a_judge()
        elif check is rubric and "scale" in settings:
            check = graded_rubric
        other = self._other_reading(columns) if columns else ()
        return replace(self, check=check, settings=settings, is_filled=True, grading=grading, other_reading=other)

    def _other_reading(self, columns: Mapping[str, Any]) -> list[str]:
        written = self.settings["value"]
        if self.check.takes in (texts, choices) and is_one_placeholder(written):
            return other_reading(render(written, columns))
        return []

    def _mistake(self, key: str, case: str, error: Exception) -> ConfigError:
        place = f"{self.where}, for the case {case}" if case else self.where
        setting = self.name if key == "value" else f"{self.name}, `{key}`"
        kind = NothingListed if isinstance(error, NoMembers) else ConfigError
        return kind(f"{place}: {setting}: {str(error).rstrip('.')}.")


def listed_names() -> list[str]:
    """Of the checks that a suite may list."""
    return [name for name, check in all_checks().items() if check.takes]


def read_checks(entries: Any, where: str, folder: Path, is_literal: bool = False) -> list[Listed]:
    """Those that use a case's columns are left to be filled. With `is_literal`, braces are only text."""
    try:
        entries = unpacked(entries)
        if not isinstance(entries, list):
            entries = [entries]
        checks = [read_entry(entry, where, folder) for entry in entries]
        for position, listed in enumerate(checks):
            if is_literal:
                checks[position] = listed.filled(None)
            elif not any(names_in(listed.settings)):
                checks[position] = listed.filled({})
    except ValueError as error:
        raise ConfigError(f"{where}: {error}.") from None
    return checks


def with_parts(checks: Sequence[Listed]) -> list[Listed]:
    """Or a case that misses one `equals` could begin to miss another unseen."""
    unnamed: dict[str, list[int]] = {}
    for position, listed in enumerate(checks):
        is_exact = not (listed.check.judgements or listed.check.is_scored)
        if is_exact and listed.name.removeprefix("not_") == listed.check.function.__name__:
            unnamed.setdefault(listed.name, []).append(position)
    parted = list(checks)
    for name, positions in unnamed.items():
        paths = [checks[position].settings["path"] for position in positions]
        for number, (position, path) in enumerate(zip(positions, paths, strict=True), 1):
            if len(positions) > 1:
                which = path if path and paths.count(path) == 1 else number
                parted[position] = replace(checks[position], part=part_of(name, which))
    return parted


def read_entry(entry: Any, where: str, folder: Path) -> Listed:
    if isinstance(entry, str):
        entry = {entry: None}
    if not isinstance(entry, dict):
        raise ValueError("a check is written as `contains: text`, or as a name alone")
    name = name_of_check(entry)
    check = all_checks()[name.removeprefix("not_")]
    settings = _options_of(entry, name, check)
    settings["value"] = entry[name]
    settings["negated"] = name.startswith("not_")
    settings["path"] = as_text(entry.get("path"))
    if check.reads_tools:
        checks_nothing = entry[name] == [] and not entry.get("only")
        if settings["path"] or checks_nothing:
            raise ValueError(f"`{name}` takes no `path`, and an empty list only with `only: true`")
    is_gated = typed(entry.get("gate", True))
    if not isinstance(is_gated, bool):
        raise ValueError("a check's `gate` is true or false. Its rules go under the suite's `gate`, by its name")
    criteria = names_of_criteria(entry[name]) if check is rubric else ()
    metric = as_text(entry.get("name")) or name
    return Listed(metric, check, settings, entry, where, folder, is_gated=is_gated, criteria=criteria)


def name_of_check(entry: Mapping[Any, Any]) -> str:
    """The one key that names a check, with its `not_`."""
    known = listed_names()
    names = [str(key) for key in entry if str(key).removeprefix("not_") in known]
    if len(names) > 1:
        raise ValueError(f"`{names[0]}` and `{names[1]}` are two checks. Start each with a dash of its own")
    if names:
        return names[0]
    unknown = next((str(key) for key in entry if key not in _COMMON_OPTIONS), "")
    if unknown.startswith("not"):
        known += [f"not_{name}" for name in known]
    raise ValueError(f"unknown check '{unknown}'. {nearest(unknown, known).rstrip('.')}")


def _options_of(entry: Mapping[Any, Any], name: str, check: Check) -> dict[str, Any]:
    options = {}
    for key, value in entry.items():
        if key in check.options:
            options[key] = value
        elif key != name and key not in _COMMON_OPTIONS:
            hint = nearest(key, (*_COMMON_OPTIONS, *check.options)).rstrip(".")
            raise ValueError(f"`{name}` has no option '{key}'. {hint}")
    return options


def allowed_by(checks: Sequence[Listed]) -> Allowed:
    on_calls = [listed for listed in checks if listed.check.sees_tool_calls]
    return Allowed(any(map(_asks_for_silence, checks)), bool(on_calls), not all(map(_only_forbids, on_calls)))


def _only_forbids(listed: Listed) -> bool:
    return listed.check is max_tool_calls or (listed.check.reads_tools and listed.settings["negated"])


def _asks_for_silence(listed: Listed) -> bool:
    settings = listed.settings
    return settings["value"] in listed.check.silent_values and not (settings["negated"] or settings["path"])


async def run_checks(
    checks: Sequence[Listed], sample: Sample, case: CaseFields, judge: Judging, gaps: Gaps | None = None
) -> list[Finding]:
    """What each found, in the order of the list. `gaps` are needed where the case has further replies or checks."""
    if gaps is None:
        gaps = gaps_in([sample], allowed_by(checks))
    # Judged checks wait side by side. The others, and the first, which starts at once, are not worth a task.
    tasks = {}
    for position, listed in enumerate(checks):
        if position > 0 and listed.check.judgements:
            tasks[position] = asyncio.ensure_future(_run(listed, sample, case, judge, gaps))
    findings = []
    for position, listed in enumerate(checks):
        if position in tasks:
            findings.append(await tasks[position])
        else:
            findings.append(await _run(listed, sample, case, judge, gaps))
    if any(finding.is_left_out for finding in findings) and any(map(_asks_for_a_refusal, checks)):
        return [replace(finding, is_excused=finding.is_left_out) for finding in findings]
    return findings


def _asks_for_a_refusal(listed: Listed) -> bool:
    return listed.check is all_checks()["abstains"] and not listed.settings["negated"]


async def _run(listed: Listed, sample: Sample, case: CaseFields, judge: Judging, gaps: Gaps) -> Finding:
    if not case.keys().isdisjoint(listed.check.options):  # a column of that name sets no option
        case = {name: value for name, value in case.items() if name not in listed.check.options}
    try:
        score = await _score(listed, sample, {**case, **listed.settings}, judge, gaps)
    except Unscored as failure:
        return Finding(
            listed.name, None, str(failure), part=listed.part, further=dict.fromkeys(list(listed.scales)[1:])
        )
    if score.is_left_out:
        return Finding(listed.name, None, score.reason, is_left_out=True)
    needs_explaining = not score.passed or listed.check.judgements
    reason = score.reason if needs_explaining else None
    if listed.check.function is rubric.function:
        finding = _graded(listed, score) if listed.grading else Finding(listed.name, score.passed, score.reason)
        return replace(finding, rubric=in_words(listed.settings), lacks_path=score.lacks_path)
    value = score.value if listed.check.is_scored else None
    return Finding(listed.name, score.passed, reason, value, lacks_path=score.lacks_path, part=listed.part)


async def _score(listed: Listed, sample: Sample, case: CaseFields, judge: Judging, gaps: Gaps) -> Score:
    """A phrase that is misread is never found, so a check that forbids it could not fail."""
    score = await apply_check(listed.check, sample, case, judge, gaps)
    has_found_it = score.passed != case["negated"]
    if has_found_it or not listed.other_reading:
        return score
    otherwise = await apply_check(listed.check, sample, {**case, "value": listed.other_reading}, judge, gaps)
    if score.passed == otherwise.passed:
        return score
    doubt = f"the cell {quote(*case['value'])} may mean {quote(*listed.other_reading)}. Write it as a JSON list"
    if score.passed:
        raise Unscored(doubt)
    return replace(score, reason=f"{score.reason} It would pass otherwise: {doubt}.")


def _graded(listed: Listed, score: Score) -> Finding:
    """A reply that could not be read gets the worst of each scale."""
    scales = listed.scales
    further: dict[str, float | None] = {verdict_of(listed.name): float(score.passed)}
    for position, name in enumerate(listed.criteria):
        part = part_of(listed.name, name)
        further[part] = score.each[position] if score.each else scales[part].worst
    value = scales[listed.name].worst if score.value is None else score.value
    return Finding(listed.name, score.passed, score.reason, value, further=further)
