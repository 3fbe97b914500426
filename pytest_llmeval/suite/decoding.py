"""Turns a user's file into text, whichever encoding it was saved in."""

import codecs
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.files import shown

MAX_FILE_BYTES = 512 * 2**20
Notify = Callable[[str], None]

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_HIGH_BYTES = re.compile(rb"[\xa1-\xfb]+")
_THAI_SYLLABLES = re.compile("(?:[เ-ไ]{0,2}[ก-ฮ][ะ-ฺๅ็-๎]{0,3}|[ฯๆ฿๐-๙])+")


def ignore(notice: str) -> None:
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
    name = encoding or _detect(raw, path, notify)
    try:
        text = raw.decode(name)
    except LookupError:
        raise ConfigError(f"{where}: unknown encoding '{name}'. Use a name such as utf-8, cp874 or cp1252.") from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise ConfigError(
            f"{shown(path)}:{line}: this line is not valid {name}. Save the file as UTF-8, or set `encoding`."
        ) from None
    # Joined exports repeat the mark, and old DOS tools end a file with Ctrl-Z.
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").replace("\n\ufeff", "\n").rstrip("\x1a")


def _detect(raw: bytes, path: Path, notify: Notify) -> str:
    for mark, name in _MARKS:
        if raw.startswith(mark):
            return name
    head = raw[:4096]
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"\x1f\x8b", b"PAR1")):
        raise ConfigError(f"{shown(path)} is a binary file, not text. Save it as CSV, xlsx or JSON Lines.")
    if b"\0" in head:
        even, odd = head[::2].count(0), head[1::2].count(0)
        if max(even, odd) > len(head) / 50:
            return "utf-16-le" if odd > even else "utf-16-be"
    if raw.isascii() or _is_mostly_utf8(raw):
        return "utf-8"
    if legacy := _legacy_encoding(raw):
        notify(f"{shown(path)} is not UTF-8, and was read as {legacy}. If that is wrong, set `encoding`.")
        return legacy
    raise ConfigError(f"{shown(path)}: its encoding cannot be told. Save it as UTF-8, or set `encoding` in the suite.")


def _is_mostly_utf8(raw: bytes) -> bool:
    """A UTF-8 file with a few stray bytes should be refused by line, not misread whole as something else."""
    try:
        raw.decode()
    except UnicodeDecodeError:
        text = raw.decode(errors="replace")
        broken = text.count("\ufffd")
        return len(text) - len(text.encode("ascii", "ignore")) - broken >= broken
    return True


def _legacy_encoding(raw: bytes) -> str | None:
    """Thai shows as long runs of high bytes that spell syllables; Western text as single accents among ASCII."""
    runs = _HIGH_BYTES.findall(raw[: 2**20])
    total = sum(map(len, runs))
    long_runs = [run for run in runs if len(run) >= 3]
    long_total = sum(map(len, long_runs))
    if long_total > total / 2:
        thai = [run.decode("cp874", "replace") for run in long_runs]
        spelled = sum(len(run) for run in thai if _THAI_SYLLABLES.fullmatch(run))
        has_vowels = any(unicodedata.category(c) == "Mn" or c in "าเแโไใะ" for run in thai for c in run)
        return "cp874" if spelled >= 0.9 * long_total and has_vowels else None
    return "cp1252" if long_total <= total / 5 and "\ufffd" not in raw.decode("cp1252", "replace") else None
