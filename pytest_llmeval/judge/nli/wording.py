"""What can be told from wording alone. NLI models are weak at just these things: numbers, names and exact phrases."""

import re
from functools import lru_cache

from pytest_llmeval.core.sentences import split_alternatives
from pytest_llmeval.core.text import UNSPACED, trigrams, words_only
from pytest_llmeval.judge.nli import numerals

_UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
_GAP_BESIDE_UNSPACED = re.compile(f" (?=[{UNSPACED}])|(?<=[{UNSPACED}]) ")
_PART_OF_A_WORD = f"[^ {UNSPACED}]"
_LONE_ONE = re.compile(r"(?i)(?<![-\w])one\b")
_ASIDE = re.compile(r"\([^()]*\)")
_NAME = re.compile(r"(?<=\s)[A-Z]\w+")
_STEM = 4
_ARTICLES = frozenset({"a", "an", "the"})
_ASKING_WORDS = frozenset(
    "the and for are was were has have does did can you what who whom which when where why how about tell describe "
    "explain give please know known that this with from some".split()
)
_MEASURING_WORDS = frozenset({"long", "many", "much", "often"})
_ENGLISH = _ASKING_WORDS - {"was", "has", "are", "for"}  # those are words of other languages too
_ONE_UNIT = re.compile(r"(?i)\b(an?|one) (minute|hour|day|week|fortnight|month|year)\b")
_MOST_OF_A_QUESTION = 0.7
_SEVERAL_WORDS = 3


@lru_cache(maxsize=1024)
def _phrase(text: str) -> str:
    """The form in which `The five days` and `5 day` are one phrase."""
    tokens = numerals.tokens(text)
    words = [token for token in tokens if token not in _ARTICLES] or tokens
    return _GAP_BESIDE_UNSPACED.sub("", " ".join(map(_singular, words)))


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > 3 else word


def quotes(text: str, wanted: str) -> bool:
    """Whole words and whole numbers only. A script without spaces shows no edges of words, so it needs none."""
    phrase = _phrase(wanted)
    if not phrase:
        return False
    pattern = re.escape(phrase)
    if not _UNSPACED_LETTER.match(phrase[0]):
        pattern = f"(?<!{_PART_OF_A_WORD}){pattern}"
    if not _UNSPACED_LETTER.match(phrase[-1]):
        pattern = f"{pattern}(?!{_PART_OF_A_WORD})"
    return bool(re.search(pattern, _phrase(text)))


def numbers(text: str) -> set[str]:
    """Those that it firmly states: "one" is as often a pronoun."""
    return {token for token in numerals.tokens(_LONE_ONE.sub("", text)) if token[-1].isdigit()}


def numbers_missing(text: str, source: str) -> list[str]:
    """Those of the text that the source does not give in any spelling."""
    return sorted(numbers(text) - numerals.vouched_for(source))


def has_new_names(claim: str, evidence: str) -> bool:
    known = words_only(evidence)
    return any(words_only(name)[:_STEM] not in known for name in _NAME.findall(claim))


def share_within(text: str, other: str) -> float:
    """The share of the text's letter triples that the other has too."""
    triples = trigrams(words_only(text))
    return len(triples & trigrams(words_only(other))) / max(len(triples), 1)


def alternatives(reference: str) -> list[str]:
    """Each way to be right. A remark in brackets need not be repeated."""
    listed = split_alternatives(reference)
    if len(listed) == 1 and reference.count("/") == 1:
        first, second = reference.split("/")
        if _name_one_thing(first, second):
            listed = [first, second]
    return list(dict.fromkeys(map(_without_asides, listed)))


def _name_one_thing(first: str, second: str) -> bool:
    """`Last Castle/The Last Castle` and `eight/8`, but not `km/h` or `AC/DC`."""
    short, long = sorted((_phrase(first), _phrase(second)), key=len)
    if second.isdigit():
        return short == long or numerals.opens_with_number_word(first)
    if short.isdigit():
        return short == long
    if len(short) <= 3:
        return False
    return (first.istitle() and second.istitle()) or share_within(short, long) > 0.5


def _without_asides(text: str) -> str:
    """The whole, if nothing else would be left."""
    bare = " ".join(_ASIDE.sub(" ", text).split())
    return bare if _phrase(bare) else text


def shares_a_subject(question: str, response: str) -> bool:
    """Whether any word that the question is about comes again, in any form. True if it has no such word."""
    stems = []
    for word in words_only(question).split():
        if len(word) > 2 and word not in _ASKING_WORDS:
            stems += _stems(word)
    if not stems:
        return True
    said = words_only(response)
    return any(stem.removesuffix("s") in said for stem in stems)


def _stems(word: str) -> list[str]:
    """In a script without spaces this is a run of words, any of which may start anywhere."""
    if len(word) > _STEM and _UNSPACED_LETTER.match(word):
        return [word[start : start + _STEM] for start in range(len(word) - _STEM + 1)]
    return [word[:_STEM]]


def is_unspaced(text: str) -> bool:
    return bool(_UNSPACED_LETTER.search(text))


def is_about(text: str, question: str, reference: str) -> bool:
    """Whether the text has all that the question names, or so much of a long one that it cannot be chance."""
    if is_unspaced(question):
        return share_within(question, text) >= _MOST_OF_A_QUESTION
    named = content_stems(question, less=reference)
    found = named & content_stems(text)
    is_most = len(found) >= _SEVERAL_WORDS and len(found) >= _MOST_OF_A_QUESTION * len(named)
    return bool(found) and (found == named or is_most)


def content_stems(text: str, less: str = "") -> set[str]:
    """Of the words that name something. Text without spaces goes by letter triples."""
    if is_unspaced(text):
        return trigrams(words_only(text)) - trigrams(words_only(less))
    words = set(words_only(text).split()) - _ASKING_WORDS - _MEASURING_WORDS
    stems = {_singular(word)[:_STEM] for word in words if len(word) > 2}
    return stems - content_stems(less) if less else stems


def is_english(question: str) -> bool:
    """A question is too short for a detector of languages, and it has a word that gives it away."""
    return not is_unspaced(question) and not _ENGLISH.isdisjoint(words_only(question).split())


def has_a_measure_in_words(text: str) -> bool:
    return bool(_ONE_UNIT.search(text))


def share_new(claim: str, evidence: str) -> float:
    """Of its content words, by their first five letters. Text without spaces goes by letter triples."""
    if is_unspaced(claim):
        return 1 - share_within(claim, evidence)
    known = {word[:5] for word in words_only(evidence).split()}
    content = [word for word in words_only(claim).split() if len(word) > 3 and word not in _ASKING_WORDS]
    new = [word for word in content if word[:5] not in known]
    return len(new) / max(len(content), 1)
