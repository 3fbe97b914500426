"""Turns a user's file into text, whichever encoding it was saved in."""

from pathlib import Path

import chardet

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.files.disk import shown
from pytest_llmeval.model.notice import Notice, Notify

MAX_FILE_BYTES = 512 * 2**20

# What people's editors and spreadsheets save. With every encoding on offer, one curly quote reads as MacRoman.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp874 cp1252 cp1251 cp949 cp932 gb18030".split()


def ignore(notice: Notice | str) -> None:
    """For callers with nowhere to show a notice."""


def require_file(path: Path, where: str = "") -> None:
    prefix = f"{where}: " if where else ""
    if not path.is_file():
        others = [each.name for each in path.parent.glob("*") if each.is_file()][:200]
        hint = nearest(path.name, others)
        remedy = hint if hint.startswith("Did") else "Check the path, which is relative to the file that names it."
        raise ConfigError(f"{prefix}there is no file {shown(path)}. {remedy}")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ConfigError(f"{prefix}{shown(path)} is over the limit of {MAX_FILE_BYTES >> 20} MiB. Split it.")


def read_text(path: Path, where: str = "", encoding: str | None = None, notify: Notify = ignore) -> str:
    require_file(path, where)
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise ConfigError(f"{shown(path)} cannot be read: {error.strerror}.") from None
    name = encoding or chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    if not (encoding or name.lower().startswith(("utf", "ascii"))):
        notify(f"{shown(path)} is not UTF-8, and was read as {name.lower()}. If that is wrong, set `encoding`.")
    try:
        text = raw.decode(name)
    except LookupError:
        raise ConfigError(f"{where}: unknown encoding '{name}'. Use a name such as utf-8, cp874 or cp1252.") from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise ConfigError(
            f"{shown(path)}:{line}: this line is not {name} text. Save the file as UTF-8 text, or set `encoding`."
        ) from None
    # Joined exports repeat the mark, and old DOS tools end a file with Ctrl-Z.
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").replace("\n\ufeff", "\n").rstrip("\x1a")
