"""The exam that a user's own test sets. The rest of its code is the system's, and may change freely."""

import ast
import inspect
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import lru_cache
from types import FunctionType, MethodType, ModuleType
from typing import NamedTuple

from pytest_llmeval.checks.fingerprint.graders import graders_in, only_computes
from pytest_llmeval.checks.fingerprint.slices import Body, Place, columns_in, names_in, place_of
from pytest_llmeval.checks.fingerprint.syntax import Passage, source_of
from pytest_llmeval.checks.fingerprint.values import home_of, is_of_project, package_of
from pytest_llmeval.checks.fingerprint.walk import fingerprint
from pytest_llmeval.core.text import digest
from pytest_llmeval.model.provenance import RETRIES, SHOWS_A_LABEL, UNRECORDED

NOT_LABELS = {"id", "question", "context", "history", "tags", "critical", "metadata"}
_RETRYING = re.compile(r"(?i)(async)?retry(ing)?$|(tenacity|backoff|stamina)$")
_NO_CLAIMS = ("llmeval.", "print", "pprint", "log", "record_", "warn")
_FAILURES = ("pytest.fail", "self.fail", "fail")


class Exam(NamedTuple):
    assertions: list[str]
    """A short hash of each, with all that decides whether it is made and what it expects."""
    columns: frozenset[str] | None
    """Those of the case that they read. None if they may read any."""
    variables: frozenset[str]
    """The names that they read, which a test's parameters may be among."""


class Surroundings(NamedTuple):
    """What a test reaches besides the functions of its module."""

    fixtures: tuple[tuple[str, FunctionType], ...] = ()
    """By name, those that it uses."""
    test_class: type | None = None


class _Assertion(NamedTuple):
    short_hash: str
    parts: list[ast.AST]
    """The code that has a part in it."""
    variables: set[str]


@lru_cache(maxsize=256)
def exam_in(test: FunctionType, surroundings: Surroundings) -> Exam | None:
    """None without the source."""
    if _body_of(test) is None:
        return None
    reader = _Reader(test, surroundings)
    assertions = list(reader.assertions_of(test, seen={test}))
    for fixture in reader.fixtures.values():
        assertions += reader.assertions_of(fixture, seen={test, fixture})
    parts = [part for assertion in assertions for part in assertion.parts]
    variables = frozenset().union(*(assertion.variables for assertion in assertions))
    hashes = {assertion.short_hash for assertion in assertions}
    if reader.has_retries:
        hashes.add(RETRIES)
    if (reader.columns_given_to_the_system() - NOT_LABELS) & (columns_in(parts) or set()):
        hashes.add(SHOWS_A_LABEL)
    if reader.reads_more_than_it_records():
        hashes.add(UNRECORDED)
    return Exam(sorted(hashes), columns_in(parts), variables)


class _Reader:
    def __init__(self, test: FunctionType, surroundings: Surroundings) -> None:
        self.has_retries = False
        self._test = test
        self._graders: dict[FunctionType, dict[Place, FunctionType]] = {}
        self._package = package_of(test)
        self._class = surroundings.test_class
        self.fixtures = {name: function for name, function in surroundings.fixtures if self._is_ours(function)}
        self._modules = [function.__globals__ for function in (test, *self.fixtures.values())]

    def assertions_of(self, function: FunctionType, seen: set[FunctionType]) -> Iterator[_Assertion]:
        body = self._body_with_graders(function)
        if body is None:
            return
        self.has_retries |= body.asks_until_satisfied or self._is_wrapped_to_retry(body, function)
        answers = body.names_of_answers(self._arguments_with_answers(function))
        for node in ast.walk(body.node):
            if isinstance(node, ast.Assert):
                yield self._assertion(node.test, body, function, self._predicate_in(node.test, function))
            elif isinstance(node, ast.Raise) and node.exc:
                yield self._assertion(getattr(node.exc, "func", node.exc), body, function)  # less its message
            elif isinstance(node, ast.Call) and ast.unparse(node.func) in _FAILURES:
                yield self._assertion(node.func, body, function)
            elif isinstance(node, ast.Call) and getattr(node.func, "attr", "").startswith("assert"):
                yield self._assertion(node, body, function)
            elif isinstance(node, ast.Call) and (record := self._record_made_of(answers, node, function)):
                yield self._assertion(node.func, body, function, [fingerprint(record)])
            # What is called for no result is there to check. The system is called for its answer.
            elif isinstance(node, ast.Expr):
                helper = self._called_by(node.value, function)
                if helper is None and _is_a_library_check(node.value, answers, body):
                    yield self._assertion(node.value, body, function)
                elif helper and helper not in seen:
                    within = sorted(each.short_hash for each in self.assertions_of(helper, seen | {helper}))
                    if within:
                        yield self._assertion(node.value, body, function, within)

    def _record_made_of(self, answers: set[str], call: ast.Call, caller: FunctionType) -> type | None:
        """`Order`, of `Order.model_validate(reply)`, which raises unless the answer fits it."""
        cls = caller.__globals__.get(ast.unparse(call.func).partition(".")[0])
        if not (isinstance(cls, type) and hasattr(cls, "model_fields") and names_in(call, ast.Load) & answers):
            return None
        return cls if is_of_project(home_of(cls), self._package) else None

    def _body_with_graders(self, function: FunctionType) -> Body | None:
        body = _body_of(function)
        if body is None:
            return None
        given = self._arguments_with_answers(function)
        graders = graders_in(body, given, lambda call: self._called_by(call, function), function.__globals__)
        self._graders[function] = graders
        return Body(body.node, function.__globals__, graders.keys())

    def _is_wrapped_to_retry(self, body: Body, function: FunctionType) -> bool:
        """By a library for that, or by a decorator of the project's that catches what it raises."""
        for decorator in getattr(body.node, "decorator_list", ()):
            own = self._called_by(
                decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], []), function
            )
            its_body = _body_of(own) if own else None
            if its_body and any(isinstance(node, ast.ExceptHandler) for node in ast.walk(its_body.node)):
                return True
        return any(_RETRYING.match(name) for name in names_in(body.node, ast.Load) - names_in(body.node, ast.Store))

    def columns_given_to_the_system(self) -> set[str]:
        body = self._body_with_graders(self._test)
        if body is None:
            return set()
        answers = body.names_of_answers(self._arguments_with_answers(self._test))
        given: set[str] = set()
        for call in body.foreign_calls():
            called = ast.unparse(call.func)
            is_a_check = ".assert" in called or (called.startswith(_NO_CLAIMS) and called != "llmeval.answer")
            if not (is_a_check or names_in(call, ast.Load) & answers):
                arguments = [*call.args, *call.keywords]
                given.update(columns_in([part for each in arguments for part in body.made_of(each)]) or ())
        return given

    def _arguments_with_answers(self, function: FunctionType) -> set[str]:
        """A test's other arguments are its parameters."""
        arguments = set(inspect.signature(function).parameters) - {"case", "self"}
        return arguments & self.fixtures.keys() if function is self._test else arguments

    def reads_more_than_it_records(self) -> bool:
        """The run gets the texts that a test passes to `llmeval`. Its other claims may read more than those."""
        body = self._body_with_graders(self._test)
        if body is None:
            return False
        recorded = set()
        claims: list[ast.AST] = []
        for node in ast.walk(body.node):
            match node:
                case ast.Call(ast.Attribute(ast.Name("llmeval")), [answer, *_]):
                    recorded.add(ast.unparse(answer))
                case ast.Assert(claim) | ast.If(claim):
                    claims.append(claim)
                case ast.Expr(ast.Call(called, arguments)) if not ast.unparse(called).startswith(_NO_CLAIMS):
                    claims += arguments
        unrecorded = body.names_of_answers(self._arguments_with_answers(self._test), apart_from=recorded)
        return any(names_in(claim, ast.Load) & unrecorded or body.may_ask_the_system(claim) for claim in claims)

    def _graders_in(self, parts: Sequence[ast.AST], function: FunctionType) -> Iterator[object]:
        """The code of each. One that reaches a service may share the system's client, which is left out."""
        calls = [node for part in parts for node in ast.walk(part) if isinstance(node, ast.Call)]
        for call in calls:
            grader = self._graders[function].get(place_of(call))
            if grader and only_computes(grader):
                yield fingerprint(grader)
            elif grader and (body := _body_of(grader)):
                yield [Passage(body.node).text, body.constants_in([body.node])]

    def _assertion(self, claim: ast.AST, body: Body, function: FunctionType, further: Sequence[str] = ()) -> _Assertion:
        parts = body.deciding(claim)
        texts = [_anonymous(part, function) for part in parts]
        texts += _settings_of_self(parts, function)
        texts += map(digest, self._graders_in(parts, function))
        for fixture, its_body in self._plain_fixtures_in(parts):
            parts.append(its_body.node)
            texts.append(fingerprint(fixture))  # with the files that it names
        short_hash = digest(texts, body.constants_in(parts), list(further), length=6)
        return _Assertion(short_hash, parts, body.variables_in(parts))

    def _plain_fixtures_in(self, parts: Sequence[ast.AST]) -> list[tuple[FunctionType, Body]]:
        """Those that only work out what to expect. Any other may be the system."""
        names = {node.id for part in parts for node in ast.walk(part) if isinstance(node, ast.Name)}
        fixtures = [self.fixtures[name] for name in sorted(names & self.fixtures.keys())]
        return [(fixture, body) for fixture in fixtures if (body := _body_of(fixture)) and body.is_plain]

    def _predicate_in(self, claim: ast.expr, test: FunctionType) -> list[str]:
        """The code of `is_polite`, in `assert is_polite(reply)`. One from another file may be the system itself."""
        if isinstance(claim, ast.UnaryOp):
            claim = claim.operand
        called = self._called_by(claim, test)
        body = _body_of(called) if called and called.__globals__ is test.__globals__ else None
        return [Passage(body.node).text] if body else []

    def _called_by(self, call: ast.expr, caller: FunctionType) -> FunctionType | None:
        """Only a function of the project's. A fixture stands for the function that it gives."""
        if isinstance(call, ast.Await):
            call = call.value
        if not isinstance(call, ast.Call):
            return None
        first, *attributes = ast.unparse(call.func).split(".")
        if first in self.fixtures and not attributes:
            return self.fixtures[first]
        called = self._class if first in ("self", "cls") else caller.__globals__.get(first)
        for attribute in attributes:
            called = getattr(called, attribute, None) if isinstance(called, ModuleType | type) else None
        if called is None and isinstance(call.func, ast.Attribute):
            return self._method_named(call.func.attr, caller)
        return self._if_ours(called)

    def _method_named(self, name: str, caller: FunctionType) -> FunctionType | None:
        """The code does not say which class an object is of, so any that the test can see will do."""
        for module in (caller.__globals__, *self._modules):
            for value in module.values():
                cls = value if isinstance(value, type) else type(value)
                if method := self._if_ours(inspect.getattr_static(cls, name, None)):
                    return method
        return None

    def _if_ours(self, member: object) -> FunctionType | None:
        if isinstance(member, MethodType | classmethod | staticmethod):
            member = member.__func__
        return member if isinstance(member, FunctionType) and self._is_ours(member) else None

    def _is_ours(self, function: FunctionType) -> bool:
        return is_of_project(function.__globals__, self._package)


def _is_a_library_check(call: ast.expr, answers: set[str], body: Body) -> bool:
    """Such as `jsonschema.validate(reply, SCHEMA)`, or `int(reply)`."""
    if not isinstance(call, ast.Call) or ast.unparse(call.func).startswith(_NO_CLAIMS):
        return False
    if isinstance(call.func, ast.Attribute) and (call.func.attr.startswith("assert") or body.owns(call.func.value)):
        return False
    return any(names_in(argument, ast.Load) & answers for argument in (*call.args, *call.keywords))


def _settings_of_self(parts: Sequence[ast.AST], function: FunctionType) -> list[str]:
    """For `self.LIMIT`, each plain value that its file gives to that name."""
    names = set()
    for part in parts:
        names |= {dotted[1] for dotted in Passage(part).reads if len(dotted) > 1 and dotted[0] in ("self", "cls")}
    if not names:
        return []
    file = Body(source_of(function.__code__.co_filename).tree, function.__globals__)
    return [Passage(assignment).text for assignment in file.plain_assignments_to(names)]


def _body_of(function: FunctionType) -> Body | None:
    source = source_of(function.__code__.co_filename).function(function.__code__)
    return Body(source.node, function.__globals__) if source else None


def _anonymous(part: ast.AST, function: FunctionType) -> str:
    """Its hash, whatever the function calls its own variables."""
    code = function.__code__
    anonymous = deepcopy(part)
    for node in ast.walk(anonymous):
        if isinstance(node, ast.Name) and node.id in (*code.co_varnames, *code.co_cellvars):
            node.id = "_"
    return Passage(anonymous).text
