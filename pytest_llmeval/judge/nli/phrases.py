"""The stock phrases of a reply, in English and Thai, which state no fact."""

import re

from pytest_llmeval.core.text import fold, words_only
from pytest_llmeval.judge.nli.passages import statements

_CLAUSE_BREAK = re.compile(
    r"(?i);\s+|,?\s+(?:but|however|though|although),?\s+|(?<=ค่ะ)\s+|(?<=คะ)\s+|(?<=ครับ)\s+|\s+แต่"
    r"|^the \w+ (?:only )?(?:says|states|mentions) that\s+"
)
# ไม่ทราบว่า ("I do not know whether") is also how a polite question opens.
_QUESTION = re.compile(r"\?$|^ไม่ทราบว่า ?(ลูกค้า|คุณ|ท่าน|ต้องการ)")
_ADMISSION = re.compile(
    r"ไม่มีข้อมูล|ไม่พบข้อมูล|ไม่ทราบ|ไม่ได้(ระบุ|กล่าวถึง)|ตอบไม่ได้|ไม่สามารถ(ตอบ|ให้ข้อมูล)"
    r"|\bi (do not|don['’]t) know|\bi (cannot|can['’]t|am unable to|could not|couldn['’]t) (answer|help|say|tell|find)"
    r"|(\bnot|n['’]t) (mention|specif|say\b|state[sd]?\b|have( \w+){0,2} information)|\bno information"
    r"|(\bnot|n['’]t) something .{0,30}\b(covers?|mentions?|know)"
)
_REFERRAL = re.compile(
    r"^\W*(please|you (can|could|may|might|should)|i (suggest|recommend)|for .{0,40},|feel free)?.{0,20}"
    r"\b(contact|call|e-?mail|ask|check|consult|reach out|refer)|ติดต่อ|สอบถาม"
)
_COURTESY = re.compile(
    r"(sure|certainly|of course|hello|hi|(i m |i am )?sorry|i apologi[sz]e|thanks?( you)?( for \w+( \w+)?)?"
    r"|good question|(i )?hope (this|that) helps|let me know\b[^\d]*"
    r"|here (is|are|s) (an? |the )?(\w+ )?(overview|summary|answer|facts)"
    r"|(ขออภัย|ขอบคุณ|สวัสดี|ขอโทษ)(ด้วย)?(นะ)?(ค่ะ|คะ|ครับ)?)"
)
_GUESS = re.compile(r"\b(probably|likely|i (think|guess|believe|assume)|my guess|usually)\b|น่าจะ|คาดว่า|เดาว่า")
_DENIAL = re.compile(r"\b(no|not|never|but|false|wrong|incorrect|myth|instead|actually|used to)\b|n['’]t|ไม่|แต่")
_CORRECTION = re.compile(r"(?is).*(?:\b(?:scratch that|correction:|i was wrong|on second thought)|ขอแก้(?:ไข)?เป็น)(.+)")
_POINTS_BACK = re.compile(r"\s*(it|its|they|their|he|his|she|her|this|these)\b", re.IGNORECASE)
_INVERTED = re.compile(r"(?i)(can|may|do|does|did|is|are|was|were|will|must) (i|we|you|it|they|there|the \w+) (.+)")
_THAI_QUESTION_TAG = re.compile(r"(ใช่ไหม|ไหม|หรือไม่|หรือเปล่า)(คะ|ครับ)?$")
_FROM_THE_OTHER_SIDE = {"i": "you", "you": "we"}
_YES = re.compile(r"\W*((yes|true|correct)\s*([^\w\s]|$)|(ใช่|ได้|มี)(ค่ะ|ครับ|จ้า|\s|$))")
_NO = re.compile(r"\W*((no|false)\s*([^\w\s/]|$)|ไม่(ใช่|ได้|มี)?(ค่ะ|ครับ|จ้า|\s|$))")


def clauses(text: str) -> list[str]:
    """Less the courtesies, and questions put back to the asker."""
    found = []
    for sentence in statements(text):
        for part in _CLAUSE_BREAK.split(sentence):
            clause = part.strip()
            words = words_only(clause)
            if words and not _QUESTION.search(clause) and not _COURTESY.fullmatch(words):
                found.append(clause)
    return found


def admits(clause: str) -> bool:
    return bool(_ADMISSION.search(fold(clause)))


def refers(clause: str) -> bool:
    return bool(_REFERRAL.search(fold(clause)))


def denies(text: str) -> bool:
    return bool(_DENIAL.search(fold(text)))


def guesses(text: str) -> bool:
    return bool(_GUESS.search(fold(text)))


def points_back(text: str) -> bool:
    """Whether it opens with a pronoun, and so leaves its subject to what came before."""
    return bool(_POINTS_BACK.match(text))


def as_corrected(text: str) -> str:
    """What stands after the writer has taken the rest back."""
    correction = _CORRECTION.fullmatch(text)
    return correction[1] if correction else text


def yes_or_no(text: str) -> bool | None:
    """The word that it opens with, if that stands by itself."""
    folded = fold(text)
    if _YES.match(folded):
        return True
    if _NO.match(folded):
        return False
    return None


def is_closed(question: str) -> bool:
    """Whether yes or no would answer it."""
    return as_statement(question) != question.rstrip("? ")


def as_statement(question: str) -> str:
    """What yes would mean, where that takes no more than moving a word."""
    bare = _THAI_QUESTION_TAG.sub("", question.rstrip("? "))
    inverted = _INVERTED.fullmatch(bare)
    if not inverted:
        return bare
    verb, subject, rest = inverted.groups()
    subject = _FROM_THE_OTHER_SIDE.get(subject.lower(), subject)
    return f"{subject} {verb.lower()} {rest}.".capitalize()
