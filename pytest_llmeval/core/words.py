"""Counting words, and telling a text's language."""

import re
from functools import cache
from itertools import accumulate
from typing import Any

from pytest_llmeval.core.text import UNSPACED, fold, is_letter, is_thai, normalize, without_link_addresses

_NO_BOUNDARY = re.compile(r"(?<=\d)[.,]\d|(?<=\d[.,])\d|(?<=[nN])['’][tT]\b")
"""Within a number, and before the end of can't."""
_KOREAN_PARTICLES = re.compile(
    "(?:에서|에게|까지|부터|보다|처럼|으로|입니다|[은는이가을를의에로와과도만]){1,2}(?![가-힣])"
)
"""They are written on to the end of a word."""
_REACH_OF_A_WORD = 200
_TOO_LONG_FOR_AN_ACCIDENT = 5
_THAI = re.compile("[\u0e01-\u0e5b]+")
_NAME = re.compile(r"[a-z]?[A-Z][A-Za-z]*")
_NOT_PROSE = re.compile(r"https?://\S+|(?<!\S)\S+@\S+|`[^`]*`")
_ADDRESS = re.compile(r"https?://[!-~]+|(?<![\w.+-])[\w.+-]+@[\w.-]+", re.ASCII)
_LIST_NUMBER = re.compile(r"^ {0,8}\d{1,2}[.)] ", re.MULTILINE)
# Thai business writing is full of English product names, each of which outweighs a Thai word in letters.
_THAI_SHARE = 0.3
# A few words fit many languages, so another must be this much likelier before the text counts as being in it.
_DECISIVE_ODDS = 10
_ENOUGH_SMALL_WORDS = 3
_CODES = {
    "thai": "th",
    "ไทย": "th",
    "ภาษาไทย": "th",
    "english": "en",
    "chinese": "zh",
    "japanese": "ja",
    "korean": "ko",
    "vietnamese": "vi",
    "indonesian": "id",
    "french": "fr",
    "german": "de",
    "spanish": "es",
    "portuguese": "pt",
    "italian": "it",
    "dutch": "nl",
    "russian": "ru",
    "arabic": "ar",
    "hindi": "hi",
    "nb": "no",
}


@cache
def _word() -> Any:
    """`re` has no class for the marks that Arabic, Hebrew and Indian scripts put on their letters."""
    import regex

    letters = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+"
    first = rf"(?=[\p{{L}}\p{{N}}]){letters}"
    return regex.compile(rf"(?V1)([{UNSPACED}]+)|{first}(?:(?:['’ʼ‐‑-]|(?<=\d)[.,:](?=\d)){letters})*")


def count_words(text: str) -> int:
    """Scripts without spaces are split by ICU's dictionaries. An address is one word, and a list's number is none."""
    prose = _ADDRESS.sub(" address ", _LIST_NUMBER.sub("", without_link_addresses(text)))
    matches = _word().findall(normalize(prose))  # a run of unspaced script, or "" for any other word
    unspaced = [run for run in matches if run]
    spaced_words = len(matches) - len(unspaced)
    if not unspaced:
        return spaced_words
    from icu4py.breakers import WordBreaker

    # Thai's marks of repetition and abbreviation are no words.
    words = [word for word in WordBreaker(" ".join(unspaced), "th") if word not in " ๆฯ"]
    return spaced_words + len(words)


def has_whole_words(text: str, phrase: str) -> bool:
    """Whether the phrase is in the text, and starts and ends within no word or number."""
    start = text.find(phrase)
    while start >= 0:
        end = start + len(phrase)
        has_a_particle = len(phrase) > 1 and _KOREAN_PARTICLES.match(text, end)  # one syllable starts many words
        if _is_a_boundary(text, start) and (has_a_particle or _is_a_boundary(text, end)):
            return True
        if _straddles_words(text, start, phrase):
            return True
        start = text.find(phrase, start + 1)
    return False


def _is_a_boundary(text: str, position: int) -> bool:
    if position in (0, len(text)):
        return True
    if _NO_BOUNDARY.match(text, position):
        return False
    neighbours = text[position - 1 : position + 1]
    unspaced = len(re.findall(f"[{UNSPACED}]", neighbours))
    if unspaced < 2:
        return unspaced == 1 or not all(is_letter(character) or character == "_" for character in neighbours)
    from icu4py.breakers import WordBreaker

    start = max(position - _REACH_OF_A_WORD, 0)
    words = WordBreaker(text[start : position + _REACH_OF_A_WORD], "th")
    return position - start in accumulate(map(len, words))


def _straddles_words(text: str, start: int, phrase: str) -> bool:
    """Unspaced text can be split in several ways, and a long phrase seldom lies across two words by accident."""
    if len(phrase) < _TOO_LONG_FOR_AN_ACCIDENT or not re.fullmatch(f"[{UNSPACED}]+", phrase):
        return False
    return any(_is_a_boundary(text, position) for position in range(start + 1, start + len(phrase)))


def _letters_in(prose: str) -> list[str]:
    return [character for character in prose if is_letter(character) and not character.isdigit()]


def _is_mostly_thai(prose: str, letters: list[str]) -> bool:
    if is_thai(letters[0]) or is_thai(letters[-1]):
        letters = _letters_in(_NAME.sub("", prose))
    return sum(map(is_thai, letters)) >= _THAI_SHARE * len(letters)


def _only_quotes_thai(prose: str, letters: list[str]) -> bool:
    """A sentence in another language has its small words, and starts and ends in that language. A name does neither."""
    small_words = [word for word in _THAI.sub(" ", prose).split() if word.islower()]
    if len(small_words) > count_words(" ".join(_THAI.findall(prose))):
        return True
    return len(small_words) >= 2 and not (is_thai(letters[0]) or is_thai(letters[-1]))


def _without_names(prose: str) -> str:
    """They may be of any language. The small words tell, where there are a few."""
    first, *others = prose.split() or [""]
    small_words = [word for word in others if not word.lstrip("\"'“„«(*")[:1].isupper()]
    return " ".join([first, *small_words]) if sum(map(str.islower, small_words)) >= _ENOUGH_SMALL_WORDS else prose


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def language_code(name: str) -> str:
    """From a language's name, its code, or a tag such as `en-GB`."""
    folded = fold(name)
    code = _CODES.get(folded) or folded.partition("-")[0]
    if code != "th" and code not in _identifier().nb_classes:
        raise ValueError(f"'{name}' is no language that can be told. Write its ISO 639-1 code, such as th or en")
    return code


def language_of(text: str, expected: str) -> str:
    if not text.strip():
        return "no language"
    prose = _NOT_PROSE.sub("", text)
    letters = _letters_in(prose)
    if not letters:  # a bare number is in no language, and so in no wrong one
        return expected
    if _is_mostly_thai(prose, letters) and not _only_quotes_thai(prose, letters):
        return "th"
    likelihoods = dict(_identifier().rank(_without_names(_THAI.sub(" ", prose)[:5000])))
    likeliest: str = next(code for code in likelihoods if code != "th")
    if expected != "th" and likelihoods[expected] * _DECISIVE_ODDS >= likelihoods[likeliest]:
        return expected
    return likeliest
