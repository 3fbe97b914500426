"""The forms that ids and groups take in a committed file, where nothing of a case may be read."""

import re
from collections.abc import Sequence

from pytest_llmeval.core.privacy import masked
from pytest_llmeval.core.text import digest, keyword
from pytest_llmeval.model.result import Result

DEFAULT_ID = re.compile(r"[0-9a-f]{10}(-[0-9a-f]{6})?")
"""Of a case that has no id of its own."""
_HASHED = re.compile(r"#[0-9a-f]{12}")
_NAME = re.compile(r"[!-~]{1,60}|[\w.:/@+-]{1,20}(?: [\w.:/@+-]{1,20})?")
_WITH_PARAMETERS = re.compile(r"([\w.:]+)\[(.*)\]", re.DOTALL)


def hashed(name: str) -> str:
    """Like each function here, it leaves its own result as it is."""
    return name if _HASHED.fullmatch(name) else "#" + digest(name, length=12)


def public_case(case_id: str) -> str:
    """A user's own id stays, unless it is personal or secret. A test's parameters are always hashed."""
    test = _WITH_PARAMETERS.fullmatch(case_id)
    if test:
        return f"{test[1]}[{hashed(test[2])}]"
    return unless_private(case_id)


def unless_private(name: str) -> str:
    return name if masked(name) == name else hashed(name)


def label_of_text(parameter: str, text: str) -> str:
    """For a test's parameter. A name, such as a model's, stands as it is. Anything else may be a private prompt."""
    return text if _NAME.fullmatch(text) else f"{parameter}={hashed(text)}"


def stands_for_a_text(label: str) -> bool:
    return bool(_HASHED.search(label))


def public_group(value: str) -> str:
    """The same for all the spellings that a rule takes for one."""
    return hashed(keyword(value))


def part_of(check: str, which: object) -> str:
    """The metric of one among several checks that share their type's name, or of one of a check's criteria."""
    return f"{check}[{which}]"


def whole_of(metric: str) -> str:
    """The check that it is a part of, or else itself."""
    return metric.partition("[")[0]


def verdict_of(check: str) -> str:
    """The metric that says whether a graded check passed. The one under its own name is its score."""
    return part_of(check, "passed")


def only_verdicts(checks: Sequence[str]) -> list[str]:
    """Less the scores and the criteria of graded checks, which say nothing of passing."""
    graded = {name for name in checks if verdict_of(name) in checks}
    verdicts = set(map(verdict_of, graded))
    return [name for name in checks if name in verdicts or whole_of(name) not in graded]


def is_a_part(metric: str) -> bool:
    return metric.endswith("]") and "[" in metric


def plain_id(model: str, prompt: str | None, case_id: str) -> str:
    """Of an item's first try, without the words of its question."""
    return "-".join(part for part in (model, prompt, case_id) if part)


def has_usual_id(result: Result) -> bool:
    """Whether its id is the plain one, perhaps with the words that go before a case's default id."""
    first_try = first_try_of(result.id, result.repeat)
    if first_try == plain_id(result.model, result.prompt, result.case):
        return True
    start = plain_id(result.model, result.prompt, "") + "-"
    return first_try.startswith(start) and first_try.endswith(result.case) and bool(DEFAULT_ID.fullmatch(result.case))


def first_try_of(item: str, repeat: int) -> str:
    """In the id of a user's own test, other parameters may follow the number of the try."""
    if not repeat:
        return item
    start, found, end = item.rpartition(f"-r{repeat + 1}")
    return start + end if found else item
