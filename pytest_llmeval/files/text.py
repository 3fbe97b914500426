"""Turns a user's file into text, whichever encoding it was saved in."""

from pathlib import Path

import chardet

from pytest_llmeval.core.errors import ConfigError, did_you_mean
from pytest_llmeval.files.disk import shown
from pytest_llmeval.model.notice import Notice, Notify, note

MAX_FILE_BYTES = 512 * 2**20

# What people's editors and spreadsheets save. With every encoding on offer, one curly quote reads as MacRoman.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp874 cp1252 cp1251 cp949 cp932 gb18030".split()


def ignore(notice: Notice) -> None:
    """For callers with nowhere to show a notice."""


def require_file(path: Path, where: str = "") -> None:
    prefix = f"{where}: " if where else ""
    if not path.is_file():
        neighbours = [other.name for other in path.parent.glob("*") if other.is_file()]
        remedy = did_you_mean(path.name, neighbours[:200])
        if remedy is None:
            remedy = "Check the path, which is relative to the file that names it."
        raise ConfigError(f"{prefix}there is no file {shown(path)}. {remedy}")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ConfigError(f"{prefix}{shown(path)} is over the limit of {MAX_FILE_BYTES >> 20} MiB. Split it.")


def read_text(path: Path, where: str = "", encoding: str | None = None, notify: Notify = ignore) -> str:
    require_file(path, where)
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise ConfigError(f"{shown(path)} cannot be read: {error.strerror}.") from None
    if not encoding:
        encoding = _guess_encoding(raw, path, notify)
    try:
        text = raw.decode(encoding)
    except LookupError:
        raise ConfigError(
            f"{where}: unknown encoding '{encoding}'. Use a name such as utf-8, cp874 or cp1252."
        ) from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise ConfigError(
            f"{shown(path)}:{line}: this line is not {encoding} text. Save the file as UTF-8 text, or set `encoding`."
        ) from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.lstrip("\ufeff").replace("\n\ufeff", "\n")  # joined exports repeat the byte order mark
    return text.rstrip("\x1a")  # old DOS tools end a file with Ctrl-Z


def _guess_encoding(raw: bytes, path: Path, notify: Notify) -> str:
    guess = chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS)
    encoding = guess["encoding"] or "utf-8"
    if not encoding.lower().startswith(("utf", "ascii")):
        text = f"{shown(path)} is not UTF-8, and was read as {encoding.lower()}. If that is wrong, set `encoding`."
        notify(note("guessed-encoding", text))
    return encoding
