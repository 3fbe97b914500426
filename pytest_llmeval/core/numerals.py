"""Reads the numbers in a text: each one whole, or not at all.

Libraries parse a number that has been cut out, in a locale that is known. Here neither is given.
"""

import html
import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from pytest_llmeval.core.currencies import AFTER_A_NUMBER, CURRENCY
from pytest_llmeval.core.formulas import without_dollars

_SCALES = {
    **dict.fromkeys(("hundred", "ร้อย", "百"), 10**2),
    **dict.fromkeys(("thousand", "tausend", "mille", "ribu", "nghìn", "тыс", "tsd", "พัน", "千", "천"), 10**3),
    **dict.fromkeys(("หมื่น", "万", "萬", "만"), 10**4),
    **dict.fromkeys(("lakh", "lakhs", "แสน"), 10**5),
    **dict.fromkeys(("million", "millions", "millionen", "millones", "mio", "mn", "mill", "ล้าน"), 10**6),
    **dict.fromkeys(("млн", "triệu", "juta", "milhões", "milhão", "millón"), 10**6),
    **dict.fromkeys("mln milione milioni miljoen miljon miljoner millioner milion milionów".split(), 10**6),
    **dict.fromkeys(("crore", "crores"), 10**7),
    **dict.fromkeys(("亿", "億", "억"), 10**8),
    **dict.fromkeys(("billion", "bn", "milliard", "milliards", "milliarden", "mrd"), 10**9),
    **dict.fromkeys(
        "bln mld miliardo miliardi miljard miljarder milliarder milliarde bilhão bilhões млрд".split(), 10**9
    ),
    **dict.fromkeys(("trillion", "billionen", "tn", "trn"), 10**12),
}
_LETTER_SCALES = {
    **dict.fromkeys(("k", "K", "T€", "TEUR"), 10**3),
    **dict.fromkeys(("M", "m", "MM", "mm", "ลบ."), 10**6),
    "Cr": 10**7,
    **dict.fromkeys(("B", "Md", "Mds"), 10**9),
    "T": 10**12,
}
_HALF = "ครึ่ง"
_PERCENT = r"%|(?i:per[ ]?cent|prozent|pour[ ]cent|por[ ]ciento)\b|เปอร์เซ็?นต์?"
_SOURCE = (
    r"(?i:(?:see )?(?:sources?|doc\w*|cit\w*|ref\w*|quelle|passage|chunk|context|pages?|pp?\.|ที่มา|แหล่ง|เอกสาร|หน้า))"
)
_AUTHOR_AND_YEAR = r"[A-Z][^\d()\[\]\n]{1,60}(?:,|et al\.) (?:19|20)\d\d[a-z]?(?:, pp?\. ?[\d-]+)?"
_LARGEST_EXPONENT = 300
_LONGEST = 100
_TOPS_OF_RATINGS = ("5", "10", "100")

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏͰ-ӿ"
"""Of the scripts that put a space between a word and a number."""
# A word that goes on, as in "5 millionaires", is no scale, and nor is the prefix of a unit, as in 千克.
_SCALE = rf"(?i:{'|'.join(sorted(_SCALES, key=len, reverse=True))})(?![{_LETTER}克米瓦分ธ])"
_DIGITS = r"(?(currency)|(?<![A-Za-z]))\d{1,3}(?: \d{3}(?!\d))+(?:[.,]\d+)*|\d+(?:[.,'’]\d+)*|(?<![\w.])\.\d+"
_NUMBER = re.compile(
    rf"""
    (?P<minus>(?<![\d{_LETTER})%-])-|(?<![\d)]\ )(?:\b(?i:minus|negative|moins|menos)\ |(?:ติด)?ลบ(?:อยู่)?\ ?|负))?
    (?:(?P<currency>{CURRENCY})\ ?(?P<inner_minus>-)?|(?P<per_hundred>ร้อยละ\ ?))?
    (?P<digits>{_DIGITS.replace(" ", "[ ]")})
    (?:\ (?:and\ )?(?P<part>\d+/\d+)(?![\d/])|\ ?/\ ?(?P<below>\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+(?:\.\d+)?))?
    (?:(?:[eE]|\ ?[x×*·]\ ?10\^)(?P<exponent>[-+]?\d+)|\^(?P<power>-?\d+))?
    (?P<rest>(?:[-:/^]\d+(?:[.,]\d+)*)*)
    (?:
        (?P<percent>\ ?(?:{_PERCENT}))
        |(?P<basis_points>\ ?(?i:basis[ ]?p(?:oints?|unkte?n?)|bps?)\b)
        |(?P<scale>(?:[-\ ]?{_SCALE})+)(?P<half>{_HALF})?
        |\ ?(?P<money_letter>[kKM](?={CURRENCY})|T€|TEUR|Mds?(?=\ ?€|\ d['’]euros))
        |\ ?(?P<million_baht>ลบ\.)(?!\ ?ซ?ม)
        |(?P<letter>(?(currency)(?:m|T|\ ?(?:MM|mm|Cr|[kKMB]))|[kKMB]))\b
    )?
    """,
    re.VERBOSE,
)
_IN_A_NAME = re.compile(rf"(?:[{_LETTER}]-?|[{_LETTER})}}][_^]-?)\Z")
"""Before the digits of CO2, GPT-4 and m^2."""
_GOES_ON_IN_WORDS = re.compile(
    r"(?i)\([a-z]\)| ?and a (?:half|quarter)| ?(?:mil|dozen)\b| ?(?:ชั่วโมง|ชม\.|วัน|เดือน|ปี|เท่า|กิโล|เมตร|บาท)ครึ่ง"
)
_THAI_DIGIT_WORD = re.compile("(?:หนึ่ง|สอง|สาม|สี่|ห้า|หก|เจ็ด|แปด|เก้า)(?:แสน|หมื่น|พัน|ร้อย|สิบ|บาท|ค่ะ|ครับ|(?![ก-๎]))")
_MAY_BE_A_SIGN = re.compile(r"(?<=[ก-๎])(?<!คือ)(?<!เป็น)(?<!กับ)(?:ลบ|-)")
"""Thai joins its words, and ลบ is also "delete" and the end of "set off". A hyphen there may only separate."""
_DASH_BEFORE = re.compile(r"\b(?:is|was|of) - \Z")
_DASH_AFTER = re.compile(r"-(?![-\w(]| ?[\d$])")
_OPENS_A_VALUE = re.compile(rf"(?:\A|[:|=ก-๎]|\b(?:is|was|of)|(?P<currency>{CURRENCY})) {{0,3}}\( ?\Z")
_CLOSES_A_VALUE = re.compile(r" ?[^\s\d()]{0,8}\)")
_CENTS = re.compile(
    r" ?(?:(?i:(?:US[ -]|euro[ -]?)?(?:cents?|centimes?|centavos?|ct)\b)|pence\b|¢|สตางค์)|(?<!\d{3})[pc]\b"
)
_VARIABLE = re.compile(r"[xyzi](?![A-Za-z])")
_WHOLE = re.compile(r"\d+|[1-9]\d{0,2}(?P<mark>[.,'’ ])(?:\d{3}(?P=mark))*\d{3}|[1-9]\d?,(?:\d\d,)+\d{3}")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

_SIGNS = str.maketrans(
    {
        **dict.fromkeys("−‐‑‒–﹣－", "-"),
        **dict.fromkeys("\u00a0\u2007\u2009\u202f", " "),
        **dict.fromkeys("\u061c\u200b\u200e\u200f\u2060", ""),
        **dict(zip("٬％٪＄￥／⁄．", "'%%$¥//.", strict=True)),
    }
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_ARABIC_POINT = "٫"
# Each is a pattern and what takes its place, in the order in which they apply.
_REWRITES = (
    (r"\\(?:text|mathrm|textbf|mathbf)\{([^{}]{0,200})\}", r"\1"),
    (r"\\([$%])", r"\1"),
    (r"-\\[,;! ](?=\d)", "-"),
    (r"(?<=\d)\\[,;: ]", " "),  # LaTeX's spaces between groups
    (r"\{([,.])\}|\\!", r"\1"),
    (r"(?<=\d)\\\((?=\\(?:pi|sqrt))", ""),
    (r"(?<=\d)(?:(?: and)? ?\\\(|~)?(?=\\[dt]?frac)", " "),
    (r"\\[dt]?frac ?(\d) ?(\d)", r"\1/\2"),
    (r"\\[dt]?frac\s*\{\s*(-?\$?[\d.,]+)\s*\}\s*\{\s*([\d.,]+)\s*\}", r"\1/\2"),
    (r"-(?:\\left)?\(\s*([\d./]+)\s*(?:\\right)?\)(?!\^)", r"-\1"),
    (r"\\[dt]?frac\{[^{}]{0,200}\}\{[^{}]{0,200}\}", " share "),  # of more than two numbers
    (r"\\pm(?![a-z])", "±"),
    (r"\\(?:neq?|[lg]eq?)(?![a-z])", "≠"),  # whichever it is, what follows is no result
    (r"\\(?:times|cdot)(?![a-z])", "×"),
    (
        r"[\d.]{0,20} ?\*?(?:\\sqrt\s*\{[^{}]{0,200}\}|sqrt\([^()]{0,200}\)|√[\d.]+"
        r"|\\overline\{\d+\}|\\pi\b|(?<![A-Za-z])pi\b|π)(?:\s*/\s*\d+)?",
        " root ",
    ),  # no decimal spells these
    (r"([={]\s*)-(?:\s|\\[,!;])+(?=\d)", r"\1-"),
    (rf"(?<=: )- (?=\d|{CURRENCY})", "-"),
    (r"\\[A-Za-z]+\{?|\\[()\[\]]", " "),
    (r"([_^])\{(-?\d+)\}", r"\1\2"),
    (r"(?<=\d)(?:[$}]{1,2} {1,2}| {2,3})(?=[A-Za-z]{3})", " "),  # what ends a formula, before a word such as million
    (r"(?<=\d) ?(?:บาท|€|(?i:dollars?|euros?))(?: (?:and|et|und|y))? ?(\d\d) ?(?:สตางค์|(?i:cent\w*))", r".\1"),
    (r"(?<=[$€£])([\d,]+) and (\d\d) (?:cents|pence)", r"\1.\2"),
    (r"(?<=\d)(?:€(?=\d\d(?![\d.,]?\d))| (?:€|euros?) (?=\d\d(?:[.!]?\Z|[.,!] )))", ","),  # as the French write cents
    (rf"(?<=\d)-{CURRENCY}(?=\d)|(?<=\d) - (?=[\d.,]+ ?{CURRENCY})", "-"),  # a range of prices
    (r"(?<=\d)\.(\d{3}),--?(?!\d)", r".\1,00"),  # a whole price
    (r"(?is)\n[#* ]{0,8}(?:sources|references|quellen|แหล่งที่มา|อ้างอิง)[*:]{0,5} {0,8}\n.*", ""),
    (rf"(?<=\d) ?(%|{CURRENCY}) ?- ?(?=[\d.,]+ ?\1)", "-"),  # a range with its unit at both ends
    (rf"(?<![\d.,])[\d.]{{1,30}},\d\d-(?= {CURRENCY})", " debit "),  # as a bank writes it
    (r"(?<=10)<sup>(-?\d+)</sup>", r"^\1"),
    (r"~~[^~\n]{1,40}~~", " "),  # struck out
    (r"\n\[\^?\d+\]:? [A-Z].*", ""),  # a footnote
    (r":contentReference\[[^\]]{0,40}\]\{[^}]{0,40}\}", " "),
    (r"\b24/7\b|https?://\S+|\]\([^()\s]*\)", "]"),
    (
        r"(?<=\S)\s{0,9}(?:\[[#^]?\d+(?:\s*[,;-]\s*\d+)*(?:†[^\]]{0,80})?\]|【[^【】]{0,200}】|<sup>[^<]*</sup>)",
        " ",
    ),  # citation marks
    (rf"[(\[]{_AUTHOR_AND_YEAR}(?:; {_AUTHOR_AND_YEAR})*[)\]]", " "),
    (rf"\[{_SOURCE}[^\[\]\n]{{0,80}}\]|\({_SOURCE}[ :][^()\n]{{0,80}}\)", " "),
)
_EMPHASIS = re.compile(r"`|(?<![\d*])\*+|(?<!\*)\*++(?!\d)|(?<!\w)_{1,3}|_{1,3}(?![\w{])")
"""Between digits, an asterisk multiplies."""
_TIMES_A_POWER_OF_TEN = re.compile(r"(?<=\d) ?[*x×] ?10 ?(?:\^|\*\*(?=-?\d))")
_BEFORE_A_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_LIST_MARK = re.compile(r"^[ \t#]*\d+[.)](?=\s)", re.MULTILINE)


class Number(NamedTuple):
    value: float
    """Of a percentage, the number before the sign."""
    written: str
    is_percentage: bool = False
    scaled: float | None = None
    """If its K, M or B is a scale, and no unit."""
    lead: str = ""
    """The words between the number before it and itself."""
    currency: str = ""
    rating: float | None = None
    """If a fraction such as 4/5 means four out of five."""
    is_in_cents: bool = False
    is_in_basis_points: bool = False
    has_doubtful_sign: bool = False
    may_be_a_factor: bool = False
    """As in 5x, which may be five times, or a term."""


def numbers_in(text: str, decimal_mark: str = ".") -> list[Number]:
    """`decimal_mark` decides only what is otherwise ambiguous, as `1,250` is. A date, a range or a time is none."""
    plain = _plain(text)
    numbers: list[Number] = []
    previous = None
    for match in _matches_in(plain):
        number = _number_of(match, decimal_mark)
        if number is None:
            continue
        if previous and _may_go_on(previous, match) and 0 < number.value < abs(numbers[-1].value):
            first = numbers.pop()
            rest = number.value if first.value > 0 else -number.value
            numbers.append(Number(first.value + rest, f"{first.written} {number.written}", lead=first.lead))
        else:
            numbers.append(number._replace(lead=plain[previous.end() if previous else 0 : match.start()]))
        previous = match
    return numbers


def _may_go_on(first: re.Match[str], second: re.Match[str]) -> bool:
    """As "2 million 500 thousand" does. After a word in Latin letters and a space, only a further scale shows it."""
    gap = first.string[first.end() : second.start()]
    if not first["scale"] or len(gap) > 1:
        return False
    return bool(second["scale"]) or not gap or not (first[0][-1] + gap).isascii()


def whole_number(text: str, decimal_mark: str = ".") -> Number | None:
    """None unless the text is one number, with nothing but its currency or its markup around it."""
    numbers = numbers_in(text, decimal_mark)
    if len(numbers) != 1 or numbers[0].is_in_basis_points:
        return None
    around = _plain(text).replace(numbers[0].written, "", 1)
    return numbers[0] if re.fullmatch(rf"(?:[\s+]|{CURRENCY}|\. ?{CURRENCY}|\.-)*", around) else None


def _plain(text: str) -> str:
    text = _TIMES_A_POWER_OF_TEN.sub("×10^", text)
    text = _EMPHASIS.sub("", without_dollars(html.unescape(text)))
    if not text.isascii():
        text = re.sub(r"(?<=\d)[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda match: "^" + match[0].translate(_SUPERSCRIPTS), text)
        text = re.sub(
            r"[¼-¾⅐-⅞]", lambda match: unicodedata.normalize("NFKC", match[0]), _BEFORE_A_FRACTION.sub(" ", text)
        )
        text = re.sub(r"(?<![\d)%] )(?<![\d)%])− (?=[\d$€£฿])", "−", text)  # unlike a hyphen, this is no bullet
        text = re.sub(r"(?<=[０-９])，(?=[０-９]{3})", ",", text)
        text = re.sub(r"\d", lambda match: str(int(match[0])), text.translate(_SIGNS))
        text = re.sub(rf"{_ARABIC_POINT}(\d+)", r".\g<1>0", text)  # the zero keeps it from reading as a group
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    is_a_list = len(_LIST_MARK.findall(text)) > 1
    return _LIST_MARK.sub("", text) if is_a_list else text


def _matches_in(plain: str) -> Iterator[re.Match[str]]:
    for match in _NUMBER.finditer(plain):
        before = plain[max(match.start("digits") - 3, 0) : match.start("digits")]
        is_in_a_name = _IN_A_NAME.search(before) and not match["currency"]
        if not (is_in_a_name or match["rest"] or len(match[0]) > _LONGEST or _goes_on_in_words(match)):
            yield match


def _goes_on_in_words(match: re.Match[str]) -> bool:
    if match["scale"] and _THAI_DIGIT_WORD.match(match.string, match.end()):
        return True
    return bool(_GOES_ON_IN_WORDS.match(match.string, match.end()))


def _has_doubtful_sign(match: re.Match[str]) -> bool:
    text = match.string
    if match["minus"]:
        return bool(_MAY_BE_A_SIGN.match(text, match.start()))
    has_dash_before = _DASH_BEFORE.search(text, max(match.start() - 8, 0), match.start())
    has_dash_after = _DASH_AFTER.match(text, match.end())  # as a bank writes a credit
    return bool(has_dash_before or has_dash_after or _is_in_accountants_brackets(match))


def _is_in_accountants_brackets(match: re.Match[str]) -> bool:
    """They make it negative, though others may not mean that. A bare `(3)` is a choice among answers."""
    opening = _OPENS_A_VALUE.search(match.string, max(match.start() - 12, 0), match.start())
    closing = _CLOSES_A_VALUE.match(match.string, match.end())
    if not (opening and closing):
        return False
    return bool(opening["currency"]) or not match[0].isdigit() or len(closing[0]) > 1


def _number_of(match: re.Match[str], decimal_mark: str) -> Number | None:
    size = _size_of(match["digits"], decimal_mark)
    if size is None:
        return None
    try:
        size = _with_its_scale(_worked_out(size, match), match)
        if match["minus"] or match["inner_minus"]:
            size = -size
        letter = match["million_baht"] or (None if match["currency"] else match["letter"])
        scaled = float(size * _LETTER_SCALES[letter]) if letter else None
        is_percentage = bool(match["percent"] or match["per_hundred"])
        currency_after = AFTER_A_NUMBER.match(match.string, match.end())
        return Number(
            _as_value(size),
            match[0],
            is_percentage,
            scaled,
            currency=currency_after[1] if currency_after else match["currency"] or "",
            rating=float(size * int(match["below"])) if match["below"] in _TOPS_OF_RATINGS else None,
            is_in_cents=bool(_CENTS.match(match.string, match.end())),
            is_in_basis_points=bool(match["basis_points"]),
            may_be_a_factor=bool(_VARIABLE.match(match.string, match.end())),
            has_doubtful_sign=_has_doubtful_sign(match),
        )
    except (ZeroDivisionError, OverflowError):
        return None


def _worked_out(size: Fraction, match: re.Match[str]) -> Fraction:
    exponent = int(match["exponent"] or 0)
    power = int(match["power"] or 1)
    if max(abs(exponent), abs(power)) > _LARGEST_EXPONENT:
        raise OverflowError
    size = (size + Fraction(match["part"] or 0)) / Fraction((match["below"] or "1").replace(",", ""))
    return size**power * Fraction(10) ** exponent


def _with_its_scale(size: Fraction, match: re.Match[str]) -> Fraction:
    if match["half"]:
        size += Fraction(1, 2)
    for word in re.findall(_SCALE, match["scale"] or ""):
        size *= _SCALES[word.lower()]
    # After money, a letter can be no unit.
    letter = match["letter"] if match["currency"] else match["money_letter"]
    return size * _LETTER_SCALES[letter.strip()] if letter else size


def _as_value(size: Fraction) -> float:
    """A long whole number stays an int, since a float would lose its last digits."""
    rounded = float(size)
    return int(size) if size.denominator == 1 and rounded != size else rounded


def _size_of(digits: str, decimal_mark: str) -> Fraction | None:
    """None for what no locale writes, such as `1.2.3`."""
    has_decimals = bool(_EITHER_WAY.fullmatch(digits)) and decimal_mark in digits
    if _WHOLE.fullmatch(digits) and not has_decimals:
        return Fraction(re.sub(r"\D", "", digits))
    parts = re.fullmatch(r"(?P<whole>.*)(?P<mark>[.,])(?P<decimals>\d+)", digits)
    if parts is None or parts["mark"] in parts["whole"] or not _WHOLE.fullmatch(parts["whole"] or "0"):
        return None
    return Fraction(f"0{re.sub(r'[^0-9]', '', parts['whole'])}.{parts['decimals']}")
