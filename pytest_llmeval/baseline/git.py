"""Tells git how to treat a baseline's files, so that branches merge and no private case is committed."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from shlex import quote
from tempfile import TemporaryDirectory

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.secrets import is_secret_name, remember, remember_within
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.records import find_files
from pytest_llmeval.formats.baseline_companion import PRIVATE, PUBLIC, answers_path, make_private
from pytest_llmeval.formats.baseline_upgrade import OLD_ATTRIBUTE, holds_its_answers, holds_private_data
from pytest_llmeval.model.notice import Notice, note, warning
from pytest_llmeval.model.strict import as_list
from pytest_llmeval.providers.apps.answers import SavedAnswers
from pytest_llmeval.providers.apps.watching import WATCHER
from pytest_llmeval.suite.suite import Suite
from pytest_llmeval.suite.variables import has_a_variable

_ANSWERS = f"*{PUBLIC}".encode()
_PRIVATE_ANSWERS = f"*{PRIVATE}".encode()
_SETTING = re.compile(r"""^(?:export )?(\w+) ?= ?["']?([^\s"']+)""", re.MULTILINE)
_ADDRESS_WITH_A_KEY = re.compile(r"[\w+]+://[^/]*(@|/.*(?=[a-zA-Z_-]*\d)[\w-]{16})")
_SHORT_FOR_A_PASSWORD = re.compile(r"(?i)(?<![a-z])(pass|pwd?|pin|salt|pat)(?![a-z])")
_IGNORED = 0
_NOT_IGNORED = 1
"""What `git check-ignore` exits with."""


def prepare_git(suite: Suite, has_private_prompts: bool, has_texts_as_labels: bool) -> list[Notice]:
    """Before an update writes the suite's baseline. The notices say what is left for the user to do."""
    folder = suite.baseline_path.parent
    folder.mkdir(parents=True, exist_ok=True)
    notices = []
    attributes = folder / ".gitattributes"
    if _mark_answers(attributes):
        text = f"Commit {shown(attributes)} too: it keeps stored answers out of diffs, and lets them merge."
        notices.append(note("commit-attributes", text))

    drawn_on = _drawn_on_by(suite)
    _remember_secrets_in(filter(_is_of_settings, drawn_on))
    with _repository_at(folder) as repository:
        if _has_cases_from_code(suite):
            why = "the cases come from Python code, and may be private"
        elif has_texts_as_labels:
            why = "the test has a text as a parameter, which may be private"
        elif not repository.may_hold(_sources_of(suite)):
            why = "the cases or saved answers are not for this repository to hold"
        elif has_private_prompts:
            why = "it would repeat a prompt that is kept out of git"
        elif private := repository.first_private([file for file in drawn_on if not _is_of_settings(file)]):
            why = f"the answers may quote {shown(private)}, which is kept out of git"
        elif (kept := answers_path(suite.baseline_path, PRIVATE)).exists():
            why = f"an earlier update, perhaps on another branch, made it private (to undo that, delete {kept.name})"
        else:
            return notices
        return notices + _keep_answers_out(suite, repository, why)


def _keep_answers_out(suite: Suite, repository: "_Repository", why: str) -> list[Notice]:
    public = answers_path(suite.baseline_path, PUBLIC)
    private = answers_path(suite.baseline_path, PRIVATE)
    notices = []
    ignore = private.with_name(".gitignore")
    if not repository.ignores_for_everyone(private) and _add_pattern(ignore, _PRIVATE_ANSWERS):
        text = f"{private.name} is git-ignored, since {why}. Commit {shown(ignore)} too."
        notices.append(note("answers-ignored", text))
    _exclude_in_this_clone(private.parent)
    if is_tracked(private):
        raise ConfigError(
            f"git tracks {shown(private)}, and {why}. Run `git rm --cached {quote(shown(private))}`, and update again."
        )
    if public.exists() and is_tracked(public):
        text = f"{shown(public)} is now {private.name}, since {why}. Commit its deletion; earlier commits keep it."
        notices.append(warning("answers-tracked", text))
    make_private(suite.baseline_path)
    return notices


def ignores_answers(suite: Suite) -> bool:
    """Then no other checkout has them."""
    answers = answers_path(suite.baseline_path)
    if not answers.exists():
        return False
    with _repository_at(answers.parent) as repository:
        return repository.check_ignore([answers]) == _IGNORED and not is_tracked(answers)


def has_private_prompts(suite: Suite) -> bool:
    """Whether any is kept out of git, in a file or in the environment."""
    files = []
    for prompt in suite.config.model_dump().get("prompts") or ():
        if isinstance(prompt, dict):
            files += [suite.place.path(prompt[key]) for key in ("system_file", "template_file") if prompt.get(key)]
    for model in suite.models.values():
        if has_a_variable(model.options.system or ""):
            return True
        if model.options.system_file:
            files.append(model.place.path(model.options.system_file))
    if not files:
        return False
    with _repository_at(suite.baseline_path.parent) as repository:
        return not repository.may_hold(files)


def leaks_in_baseline(suite: Suite) -> list[Notice]:
    """Of a committed baseline that has its answers in it."""
    path = suite.baseline_path
    if not holds_its_answers(path) or not is_tracked(path):
        return []
    with _repository_at(path.parent) as repository:
        has_private_cases = not repository.may_hold(_sources_of(suite))
    if has_private_cases:
        what = "the text of cases or saved answers that are kept out of git"
    elif holds_private_data(path):
        what = "what look like secrets or personal data"
    else:
        return []
    text = (
        f"{shown(path)} is tracked by git, and holds {what}. --llmeval-update-baseline takes that out. "
        "Git's history keeps it: revoke any secret, and rewrite the history if others must not read it."
    )
    return [warning("baseline-private", text)]


def _has_cases_from_code(suite: Suite) -> bool:
    """Code may have read them from anywhere."""
    entries = as_list(suite.config.cases or [])
    are_all_files = bool(entries) and all(isinstance(entry, str) for entry in entries)
    return (suite.is_tests or suite.file is None) and not are_all_files


def _sources_of(suite: Suite) -> list[Path]:
    """The files whose text its answers may repeat."""
    files = set()
    for entry in as_list(suite.config.cases or []):
        if isinstance(entry, str):
            files.update(find_files(entry, suite.place / "cases"))
        elif suite.file:
            files.add(suite.file)
    for model in suite.models.values():
        if isinstance(model, SavedAnswers):
            files.add(model.place.path(model.options.file))
    return sorted(files)


def _drawn_on_by(suite: Suite) -> list[Path]:
    """The files that its applications may quote. Nothing tells which of a process's files a test has read."""
    files = WATCHER.files_read_by_tests() if suite.is_tests else []
    for model in suite.models.values():
        files += model.files_read()
    return files


def _is_of_settings(file: Path) -> bool:
    return file.name.startswith(".env") or file.suffix == ".env"


def _remember_secrets_in(settings: Iterable[Path]) -> None:
    """An application may read them without putting them into the environment, where they would be found."""
    for file in settings:
        with suppress(OSError):
            for name, value in _SETTING.findall(file.read_text(encoding="utf-8", errors="replace")):
                if is_secret_name(name) or _SHORT_FOR_A_PASSWORD.search(name) or _ADDRESS_WITH_A_KEY.match(value):
                    remember(value)
                remember_within({name: value})


@dataclass(frozen=True)
class _Repository:
    root: Path
    options: Sequence[str] = ()

    def may_hold(self, files: Sequence[Path]) -> bool:
        """Whether all are inside it and none is ignored. What git cannot tell counts as private."""
        targets = [file.resolve() for file in files]
        for folder in {target.parent for target in targets}:
            if not folder.is_relative_to(self.root) or _root_of(folder) not in (self.root, None):
                return False
        links = [file.parent.resolve() / file.name for file in files if file.is_symlink()]
        return not files or self.check_ignore([*targets, *links]) == _NOT_IGNORED

    def ignores_for_everyone(self, file: Path) -> bool:
        """By a .gitignore, and not only by this clone's own list."""
        match = self._ask_if_ignored([file], "-v").stdout
        if not match:
            return False
        source, _, pattern, *_ = match.split(b"\0")
        return source.endswith(b".gitignore") and not pattern.startswith(b"!")

    def first_private(self, files: Sequence[Path]) -> Path | None:
        """One that is ignored, or data that lies outside, as behind a link. Code from elsewhere is only a library."""
        for file in files:
            if file.suffix != ".py" and file.is_file() and not file.resolve().is_relative_to(self.root):
                return file
        inside = [
            file
            for file in (*files, *(file.resolve() for file in files))
            if file.parent.resolve().is_relative_to(self.root)
        ]
        if not inside:
            return None
        name, _, _ = self._ask_if_ignored(inside).stdout.partition(b"\0")
        return Path(os.fsdecode(name)) if name else None

    def check_ignore(self, files: Sequence[Path]) -> int:
        return self._ask_if_ignored(files).returncode

    def _ask_if_ignored(self, files: Sequence[Path], *flags: str) -> subprocess.CompletedProcess[bytes]:
        """By the patterns alone: a file that was committed before it was ignored is meant to be private too."""
        names = b"\0".join(os.fsencode(file.parent.resolve() / file.name) for file in files)
        return _git(self.root, *self.options, "check-ignore", "--no-index", "--stdin", "-z", *flags, given=names)


@contextmanager
def _repository_at(folder: Path) -> Iterator[_Repository]:
    """A project may be put under git after its first baseline, so without one its .gitignore files still count."""
    if root := _root_of(folder):
        yield _Repository(root)
        return
    here = Path.cwd().resolve()
    root = here if folder.resolve().is_relative_to(here) else folder.resolve()
    with TemporaryDirectory() as scratch:
        _git(root, "init", "--bare", "--template=", scratch)
        yield _Repository(root, [f"--git-dir={scratch}", f"--work-tree={root}"])


def _root_of(folder: Path) -> Path | None:
    answer = _git(folder, "rev-parse", "--show-toplevel")
    return Path(os.fsdecode(answer.stdout).rstrip("\r\n")).resolve() if answer.returncode == 0 else None


def is_tracked(file: Path) -> bool:
    return _git(file.parent, "--literal-pathspecs", "ls-files", "--error-unmatch", "--", file.name).returncode == 0


def _git(folder: Path, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    # Within a hook, these name the repository by paths that hold only at its root.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")}
    command = ["git", *arguments]
    try:
        return subprocess.run(command, cwd=folder, env=environment, input=given, capture_output=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        return subprocess.CompletedProcess(command, 128, b"")


def _mark_answers(attributes: Path) -> bool:
    """Whether it changed the file. A user's own line for the answers stays as it is."""
    lines = _lines_of(attributes)
    wanted = [line for line in lines if line.strip() != OLD_ATTRIBUTE]
    if not any(line.startswith(_ANSWERS) for line in wanted):
        wanted.append(_ANSWERS + b" linguist-generated -diff merge=union\n")
    if wanted != lines:
        attributes.write_bytes(b"".join(wanted))
    return wanted != lines


def _exclude_in_this_clone(folder: Path) -> None:
    """The file stays on disk when its .gitignore is left on another branch, or in the folder that it is moved from."""
    answer = _git(folder, "rev-parse", "--git-path", "info/exclude")
    if answer.returncode == 0:
        exclude = folder / os.fsdecode(answer.stdout).rstrip("\r\n")
        with suppress(OSError):  # a checkout whose git folder is read-only commits nothing
            exclude.parent.mkdir(exist_ok=True)
            _add_pattern(exclude, _PRIVATE_ANSWERS)


def _add_pattern(ignore: Path, pattern: bytes) -> bool:
    """Whether it changed the file."""
    lines = _lines_of(ignore)
    if pattern in map(bytes.strip, lines):
        return False
    ignore.write_bytes(b"".join([*lines, pattern, b"\n"]))
    return True


def _lines_of(file: Path) -> list[bytes]:
    lines = file.read_bytes().splitlines(keepends=True) if file.exists() else []
    return [line if line.endswith(b"\n") else line + b"\n" for line in lines]
