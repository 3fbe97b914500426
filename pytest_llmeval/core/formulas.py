"""Formulas in LaTeX: where they stand in a text, and whether one comes to a plain number."""

import re

_BRACED = r"[^{}]"
for _ in range(4):
    _BRACED = rf"(?:[^{{}}]|\{{{_BRACED}*\}})"
BOXED = re.compile(rf"\\boxed\{{({_BRACED}*)\}}")
# A price has its digits after the sign, and US$ or R$ its letters before.
_BETWEEN_DOLLARS = r"(?<![\w\\$])\$(?![\s$])((?:\\\$|[^$\n]){1,200}?)(?<![\sA-Z\\(])\$(?![\d$])"
FORMULA = re.compile(
    rf"\$\$([^$]{{1,400}})\$\$|{_BETWEEN_DOLLARS}|\\\(([^\n]{{1,200}}?)\\\)|\\\[((?s:.){{1,400}}?)\\\]"
)

_WORDS = re.compile(r"\\(?:text|textbf|textrm|mathrm|mbox)\{[^{}]*\}")
_PLAIN_FRACTION = re.compile(r"\\[dt]?frac\s*(?:\{[-\\$\d.,\s]+\}\s*\{[\d.\s]+\}|\d ?\d)")
_POWER_OF_TEN = re.compile(r"\\(?:times|cdot) ?10\^")
_ONLY_LAYOUT = re.compile(
    r"\\(?:circ|degree|displaystyle|left|right|quad|mathbf|pounds|euro|Omega|color\{\w+\})(?![a-z])"
)
_MORE_THAN_A_NUMBER = re.compile(r"\\[A-Za-z]|[<>≤≥≠±√π!]|[^eE{]\+|\d(?:[a-fijnp-ruw-z]\b|\s?[xyz]\b)")
_EQUALS = re.compile(r"(?<![<>!])=|\\approx|≈")


def content_of(formula: re.Match[str]) -> str:
    return next(group for group in formula.groups() if group is not None)


def without_dollars(text: str) -> str:
    """Those around a formula are no currency."""
    return FORMULA.sub(lambda formula: rf"\({content_of(formula)}\)", text)


def result_of(content: str) -> str | None:
    """What stands after its last equals sign. None if that has a root, a variable, a relation or the like."""
    result = re.sub(r"\A-(?:\s|\\[,;! ])+", "-", _EQUALS.split(content)[-1].strip())
    rest = result.replace(r"\!", "")
    rest = _PLAIN_FRACTION.sub("1", rest)
    for harmless in (_WORDS, _POWER_OF_TEN, _ONLY_LAYOUT):
        rest = harmless.sub(" ", rest)
    return None if _MORE_THAN_A_NUMBER.search(rest) else result
