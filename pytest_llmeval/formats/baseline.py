"""A baseline's two files. NAME.baseline.json is the contract, and holds no text. The other has the answers."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import ValidationError

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.privacy import masked, masked_json
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.disk import shown, write_text
from pytest_llmeval.files.text import read_text
from pytest_llmeval.formats.baseline_answers import answers_line, with_answers
from pytest_llmeval.formats.baseline_cases import Compared, case_lines
from pytest_llmeval.formats.baseline_companion import PRIVATE, PUBLIC, answers_path, companion_text, read_companion
from pytest_llmeval.formats.baseline_contract import ContractLine, contract_lines, read_contract, setup_lines
from pytest_llmeval.formats.baseline_text import lay_out, take_apart
from pytest_llmeval.formats.baseline_tries import CaseLine
from pytest_llmeval.formats.baseline_upgrade import doubled_cases, older_result, share_best_scores
from pytest_llmeval.formats.setup import recorded_from_json
from pytest_llmeval.formats.versions import check_format
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.names import public_case
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.setup import Aspect, Part, Recorded, Setup

FORMAT = 3
_REMEDY = "Restore it from version control, or delete it and record it again with --llmeval-update-baseline."


@dataclass
class _Stored:
    """The first file's lines, by their hashes. A line that a merge has doubled is here once."""

    suite: str
    contract: dict[str, ContractLine] = field(default_factory=dict)
    cases: dict[str, CaseLine] = field(default_factory=dict)
    older_results: list[Result] = field(default_factory=list)
    older_records: list[Recorded] = field(default_factory=list)


def read_baseline(path: Path, has_answers: bool = True) -> Baseline:
    """What the file of answers does not name stays under its public name, for `baseline.names` to map back."""
    stored = _read_lines(path)
    companion: dict[str, Json] = {}
    if stored.cases and has_answers:  # the private file stays on disk when another branch is checked out
        companion = read_companion(answers_path(path, PUBLIC)) | read_companion(answers_path(path, PRIVATE))
    baseline = read_contract(stored.suite, list(stored.contract.values()))

    group_names: dict[str, str] = {}
    results = []
    for tie, line in stored.cases.items():
        results += with_answers(stored.suite, line, companion.get(tie), group_names)
    if group_names:
        for result in results:
            result.name_groups(group_names)

    older = list({result.id: result for result in stored.older_results}.values())
    conflicts = {*baseline.conflicts, *doubled_cases(stored.older_results)}
    drift = share_best_scores(older) | baseline.drift
    conflicts |= _conflicts(stored, older) | _doubled_by_a_rename(stored, baseline.recorded.setup)
    results += older
    if conflicts:
        results = [result for result in results if public_case(result.case) not in conflicts]
    return replace(
        baseline,
        results={result.id: result for result in sorted(results, key=lambda result: result.id)},
        recorded=_recorded(baseline.recorded, stored, companion),
        drift=drift,
        cases=_read_cases(stored, companion),
        prompts=companion.get(_tie_of_setup(baseline.recorded), {}).get("prompts") or (),
        conflicts=tuple(sorted(conflicts)),
    )


def _read_lines(path: Path) -> _Stored:
    text = read_text(path, "--llmeval-baseline")
    try:
        heads, records = take_apart(text)
        for head in heads:
            check_format(head.get("format"), FORMAT, path, "baseline")
        if "lines" in heads[0]:
            raise ConfigError(f"{shown(path)} holds only a baseline's answers. Give the NAME.baseline.json beside it.")
        stored = _Stored(heads[0]["suite"])
        for record in records:
            _add(stored, record, heads[0], path)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        line = f":{error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise ConfigError(f"{shown(path)}{line}: this baseline is damaged, perhaps by a merge. {_REMEDY}") from None
    return stored


def _add(stored: _Stored, record: Json, head: Json, path: Path) -> None:
    try:
        if "id" in record:
            stored.older_results.append(older_result(record, head))
        elif "case" in record or "item" in record:
            stored.cases[digest(record)] = CaseLine.model_validate(record)
        elif "date" in record:
            stored.older_records.append(recorded_from_json(record))
        else:
            stored.contract[digest(record)] = ContractLine.model_validate(record)
    except ValidationError as error:
        name = record.get("id") or record.get("case") or record.get("item")
        where = f"{shown(path)}, case {name}" if name else shown(path)
        raise ConfigError(f"{where}: `{error.errors()[0]['loc'][0]}` is damaged. {_REMEDY}") from None


def _conflicts(stored: _Stored, older: Sequence[Result]) -> set[str]:
    """The cases that have two different lines. One side of a merge may still be in an older format."""
    keys = {tie: line.key for tie, line in stored.cases.items()}
    if keys:
        keys |= {digest(line.record): line.key for line in case_lines(older, Compared())}
    seen = set()
    conflicts = set()
    for key in keys.values():
        if key.id_of(0) in seen:
            conflicts.add(key.subject)
        seen.add(key.id_of(0))
    return conflicts


def _doubled_by_a_rename(stored: _Stored, setup: Setup) -> set[str]:
    """Where one side of a merge renamed a model or a prompt, the other's lines stay beside its own, unmarked."""
    knows_prompts = any(part.aspect is Aspect.PROMPT for part in setup)
    under_present_names = set()
    under_former_names = set()
    for line in stored.cases.values():
        has_prompt = line.prompt is None or not knows_prompts or Part(Aspect.PROMPT, line.prompt) in setup
        if has_prompt and Part(Aspect.MODEL, line.model) in setup:
            under_present_names.add(line.key.subject)
        else:
            under_former_names.add(line.key.subject)
    return under_present_names & under_former_names


def _recorded(recorded: Recorded, stored: _Stored, companion: dict[str, Json]) -> Recorded:
    if stored.older_records and not stored.cases:
        return max(stored.older_records, key=lambda record: str(record.date))
    when = companion.get(_tie_of_setup(recorded), {})
    date = when.get("date")
    commit = when.get("commit")
    if not isinstance(date, str):
        return recorded
    return replace(recorded, date=date, commit=commit if isinstance(commit, str) else None)


def _tie_of_setup(recorded: Recorded) -> str:
    return digest(setup_lines(recorded))


def _read_cases(stored: _Stored, companion: dict[str, Json]) -> dict[str, Json]:
    rows = [line for line in companion.values() if "row" in line and isinstance(line.get("case"), str)]
    if not rows:
        return {}
    ties = _ties_by_case((line.key.subject, tie) for tie, line in stored.cases.items())
    return {line["case"]: line["row"] for line in rows if line["of"] == _tie_of_case(public_case(line["case"]), ties)}


def _ties_by_case(lines: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    ties = defaultdict(list)
    for case, tie in lines:
        ties[case].append(tie)
    return ties


def _tie_of_case(case: str, ties: dict[str, list[str]]) -> str:
    return digest(case, sorted(ties.get(case, ())))


def write_baseline(path: Path, baseline: Baseline) -> None:
    head = {"format": FORMAT, "suite": baseline.suite}
    lines = case_lines(baseline.results.values(), Compared.under(baseline.terms))
    sections = {
        "recorded": setup_lines(baseline.recorded),
        "contract": contract_lines(baseline),
        "cases": [line.record for line in lines],
    }
    contract = lay_out(head, sections)

    companion_path = answers_path(path)
    stored = read_companion(companion_path)
    by_tie = {digest(line.record): line for line in lines}
    kept = _when(baseline.recorded, baseline.prompts)
    for tie, line in by_tie.items():
        if answers := answers_line(line, tie, stored.get(tie)):
            kept[tie] = answers
    kept |= _case_rows(baseline, _ties_by_case((line.key.subject, tie) for tie, line in by_tie.items()), stored)

    # Until the first file is replaced, the second serves both the old one and the new.
    write_text(companion_path, companion_text(head, (kept | stored | kept).values()))
    write_text(path, contract)
    if stored.keys() - kept.keys():
        write_text(companion_path, companion_text(head, kept.values()))


def _when(recorded: Recorded, prompts: Sequence[Json]) -> dict[str, Json]:
    """In the first file, this would make any two updates conflict."""
    if recorded.date is None:
        return {}
    tie = _tie_of_setup(recorded)
    line: Json = {"of": tie, "date": recorded.date, "commit": recorded.commit}
    if prompts and masked_json(list(prompts)) == list(prompts):
        line["prompts"] = prompts
    return {tie: line}


def _case_rows(baseline: Baseline, ties: dict[str, list[str]], stored: dict[str, Json]) -> dict[str, Json]:
    """A case that masking would change is left out, since it could not be asked again as it was."""
    rows = {}
    for case in ties:
        tie = _tie_of_case(case, ties)
        if tie in stored:
            rows[case] = stored[tie]
    for case, row in baseline.cases.items():
        public = public_case(case)
        if masked(case) == case and masked_json(row) == row:
            rows[public] = {"of": _tie_of_case(public, ties), "case": case, "row": row}
        else:
            rows.pop(public, None)
    return {rows[case]["of"]: rows[case] for case in sorted(rows)}
