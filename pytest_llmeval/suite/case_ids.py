"""Gives every case an id that survives reordering, and merges those that are the same."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest, plural
from pytest_llmeval.kinds.case import Case, CaseAlias, normalized
from pytest_llmeval.model.notice import Notify, note, warning
from pytest_llmeval.suite.case_reader import C, Found


def identify(found: Sequence[Found[C]], notify: Notify, used: Collection[str] = ()) -> list[C]:
    """The first case of each id, in the order in which they were found. `used` are the columns that the suite reads."""
    cases = [entry.case for entry in found]
    ids = _ids(cases, [case.id or stem_of(case.identity()) for case in cases])
    ids = _apart_by_checks(cases, ids, used)
    _add_aliases(cases, ids)

    kept: dict[str, Found[C]] = {}
    merged_places = []
    differing_columns: set[str] = set()
    for entry, case_id in zip(found, ids, strict=True):
        has_own_id = bool(entry.case.id)
        entry.case.id = case_id
        first = kept.setdefault(case_id, entry)
        if first is entry:
            continue
        asks_otherwise = has_own_id and _demands_of(first.case, used) != _demands_of(entry.case, used)
        if asks_otherwise or first.case.version() != entry.case.version():
            clash = f"the id '{case_id}' is already used" if has_own_id else "this question is already asked"
            raise ConfigError(f"{entry.where}: {clash} by a different case at {first.where}. Give each its own `id`.")
        _merge(entry.case, into=first.case)
        merged_places.append(entry.where)
        differing_columns.update(_differing_columns(first.case, entry.case))

    if merged_places:
        text = f"Merged {plural(len(merged_places), 'duplicate case')}, the first at {merged_places[0]}."
        notify(note("cases-merged", text))
    if differing_columns:
        text = f"merged cases differed in {', '.join(sorted(differing_columns))}. To run each, give it its own `id`."
        notify(warning("merged-cases-differ", text))
    return [entry.case for entry in kept.values()]


def _ids(cases: Sequence[Case], stems: Sequence[str]) -> list[str]:
    """Its own id, or a hash of its identity. Where that leaves different cases alike, a second hash follows."""
    uses = Counter(stems)
    suffixes: dict[str, set[str]] = defaultdict(set)
    for stem, case in zip(stems, cases, strict=True):
        if uses[stem] > 1 and not case.id:
            suffixes[stem].add(suffix_of(case))
    ambiguous = {stem for stem in suffixes if len(suffixes[stem]) > 1}

    ids = []
    for stem, case in zip(stems, cases, strict=True):
        ids.append(f"{stem}-{suffix_of(case)}" if stem in ambiguous else stem)
    return ids


def _apart_by_checks(cases: Sequence[Case], ids: Sequence[str], used: Collection[str]) -> list[str]:
    """Cases that ask the same and demand something else are each checked. The first keeps the id that it had alone."""
    uses = Counter(ids)
    first_demands: dict[str, str] = {}
    apart = []
    for case, case_id in zip(cases, ids, strict=True):
        if uses[case_id] > 1 and not case.id:
            demands = _demands_of(case, used)
            if first_demands.setdefault(case_id, demands) != demands:
                case_id = f"{case_id.partition('-')[0]}-{digest(case_id, demands, length=6)}"
        apart.append(case_id)
    return apart


def _demands_of(case: Case, used: Collection[str]) -> str:
    """What its version leaves out, and a prompt or a check still reads, such as a column of labels."""
    fields = case.model_dump(include={"turns", "expected_tools", "tool_definitions"})
    columns = case.hashes_of(set(used) - {"question", "context", "tags"})
    return digest(fields, dict(case.loaded_row.extras), columns)


def _add_aliases(cases: Sequence[Case], ids: Sequence[str]) -> None:
    """Without a question, a case may have had another id in release 0.1.0. What that stored still has to be found."""
    if not any(case.loaded_row.main_column for case in cases):
        return
    known = [case.known_by(case.loaded_row.column_in_0_1) for case in cases]
    stems = [case.id or stem_of(then.identity) for case, then in zip(cases, known, strict=True)]
    for case, then, former_id, case_id in zip(cases, known, _ids(cases, stems), ids, strict=True):
        if former_id != case_id or then.version != case.version():
            case.loaded_row = case.loaded_row._replace(alias=CaseAlias(former_id, then.title, then.version))


def stem_of(identity: list[str]) -> str:
    return digest(normalized(identity), length=10)


def suffix_of(case: Case) -> str:
    return digest(normalized(case.tie_break()), length=6)


def _merge(duplicate: Case, into: Case) -> None:
    into.tags = list(dict.fromkeys([*into.tags, *duplicate.tags]))
    into.critical = into.critical or duplicate.critical


def _differing_columns(first: Case, duplicate: Case) -> list[str]:
    return [name for name, value in duplicate.metadata.items() if first.metadata.get(name) != value]
