"""What every view says first: may this merge, what stands in the way, and what changed."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlencode

from pytest_llmeval.core.text import plural, shorten
from pytest_llmeval.model.calls import Json

_ORDER = ("failed", "inconclusive", "passed")
_SHORT = 60


class Obstacle(NamedTuple):
    suite: Json
    decision: Json

    @property
    def key(self) -> str:
        return key_of(self.suite["name"], self.decision["id"])

    @property
    def is_rule(self) -> bool:
        return all(self.decision is not each for each in self.suite.get("alone", ()))

    @property
    def subject(self) -> str:
        """Who and what it is about, in words."""
        decision = self.decision
        scope = [value if key == "prompt" else f"{key} {value}" for key, value in decision["scope"].items()]
        system = (decision["model"] or "") + (f" ({', '.join(scope)})" if scope else "")
        metric = decision["metric"].replace("_", " ") * self.is_rule
        return " · ".join(filter(None, (self.suite["name"], system, metric)))

    @property
    def address(self) -> str:
        if self.decision.get("at_fault"):
            return address(rule=self.key)
        return address(
            suite=self.suite["name"], model=self.decision["model"], prompt=self.decision["scope"].get("prompt")
        )


def key_of(suite: str, name: str) -> str:
    return f"{suite}::{name}"


def address(**view: str | None) -> str:
    """Of a view of the page's cases."""
    return "#" + urlencode({name: value for name, value in view.items() if value}, safe=":/", errors="replace")


def by_status(entries: list[Json]) -> list[Json]:
    return sorted(entries, key=lambda each: _ORDER.index(each["status"]))


def decisions(suite: Json) -> list[Json]:
    return by_status([*suite["gates"], *suite["problems"], *suite.get("alone", ())])


def obstacles(report: Json) -> list[Obstacle]:
    """Failures first."""
    found = [Obstacle(suite, each) for suite in report["suites"] for each in decisions(suite)]
    return [each for status in _ORDER[:2] for each in found if each.decision["status"] == status]


def other_reasons(report: Json) -> list[str]:
    """Those that are about the run as a whole, or that an earlier release gave."""
    told = {
        f"{suite['name']}: {said}."
        for suite, each in obstacles(report)
        for said in (f"{each['id']} {each['status']}: {each['reason']}", each["reason"])
    }
    return [reason for reason in report["reasons"] if reason not in told]


def lead(report: Json) -> str:
    if report["status"] == "passed":
        return " ".join(report["reasons"])
    rules = [gate["status"] for suite in report["suites"] for gate in suite["gates"]]
    counts = ", ".join(f"{rules.count(status):,} {status}" for status in _ORDER if status in rules)
    said = "Do not merge this as it is." if report["status"] == "failed" else "This run cannot tell whether to merge."
    return said + f" Of {plural(len(rules), 'rule')}: {counts}." * bool(rules)


def change_in_words(change: Json) -> str:
    if change["before"] is None or is_long(change):
        return f"the {change['what']} changed"
    return f"the {change['what']} went from {change['before'] or 'none'} to {change['after'] or 'none'}"


def is_long(change: Json) -> bool:
    """Then it is a text, whose difference the page marks."""
    texts = [text for text in (change["before"], change["after"]) if text]
    return any(
        change["what"].startswith(("prompt ", "system prompt ")) or text != shorten(text, _SHORT) for text in texts
    )


def baseline_in_words(suite: Json) -> str:
    since = suite["since_baseline"]
    name = since.get("run") or "the baseline" + f" of {since['date']}" * bool(since["date"])
    return name + f" (commit {since['commit']})" * bool(since["commit"])


def changes(suite: Json) -> Iterator[str]:
    since = suite["since_baseline"]
    yield from map(change_in_words, since["changes"] or ())
    if since["cases"]:
        yield "cases: " + ", ".join(f"{count:,} {state}" for state, count in since["cases"].items())
    if since["changes"] is None:
        yield "it does not say what it was made with"
    elif not since["changes"]:
        yield "the models' settings, the prompts and the judge are the same"


def counts_moves(suite: Json) -> bool:
    """A battle is neither worse nor better unless there is a challenger, so a count of none would mislead."""
    return bool(suite["worse"] or suite["better"] or not suite["since_baseline"].get("of_battles"))


def since_baseline(suite: Json) -> str:
    if not suite.get("since_baseline"):
        return ""
    moved = f"{plural(suite['worse'], 'case')} worse and {suite['better']:,} better"
    return f"Since {baseline_in_words(suite)}: {'; '.join([*[moved] * counts_moves(suite), *changes(suite)])}."


def first_misses(report: Json, most: int) -> list[tuple[Json, Json]]:
    """Each with its suite. New failures come first; a suite that passed has no old ones worth the room."""
    found = [
        (suite, miss)
        for suite in by_status(report["suites"])
        for miss in suite["misses"]
        if suite["status"] != "passed" or miss.get("worse")
    ]
    return sorted(found, key=lambda each: (each[0]["status"] == "passed", not each[1].get("worse")))[:most]
