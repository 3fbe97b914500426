"""Formulas in LaTeX: where they stand in a text, and whether one comes to a plain number."""

import re

_BRACED = r"[^{}]"
for _ in range(4):
    _BRACED = rf"(?:[^{{}}]|\{{{_BRACED}*\}})"
BOXED = re.compile(rf"\\boxed\{{({_BRACED}*)\}}")
# A price has its digits after the sign, and US$ or R$ its letters before.
_BETWEEN_DOLLARS = r"(?:(?<![\w\\$])|(?=\$[\\^_]))\$(?![\s$])((?:\\\$|[^$\n]){1,200}?)(?<![\sA-Z\\(])\$(?![\d$])"
FORMULA = re.compile(
    rf"\$\$([^$]{{1,400}})\$\$|{_BETWEEN_DOLLARS}|\\\(([^\n]{{1,200}}?)\\\)|\\\[((?s:.){{1,400}}?)\\\]"
)

_WORDS = re.compile(r"\\(?:text|textbf|textrm|mathrm|mbox)\{[^{}]*\}")
_PLAIN_FRACTION = re.compile(r"\\[dt]?frac\s*(?:\{[-\\$\d.,\s]+\}\s*\{[\d.,\s]+\}|\d ?\d)")
_POWER_OF_TEN = re.compile(r"\\(?:times|cdot) ?10\^")
_OPERATORS = "sqrt|[dt]?frac|binom|overline|pm|mp|[lg]eq?|neq?|[lg]t|log|ln|sin|cos|tan|exp|sum|int|lim"
_SYMBOLS = "pi|infty|alpha|beta|theta|lambda"
_MORE_THAN_A_NUMBER = re.compile(
    rf"""
    \\(?:{_OPERATORS}|{_SYMBOLS})(?![a-z]) | [<>≤≥≠±√π!]
    | [^eE{{]\+                               # a sum, and not an exponent's sign
    | \d(?:[a-fijnp-ruw-z] | \s?[xyz])\b      # a variable, by a letter that is no usual unit
    """,
    re.VERBOSE,
)
_EQUALS = re.compile(r"(?<![<>!])=|\\(?:approx|to|implies|[Rr]ightarrow)(?![a-z])|≈")
_LEADING_MINUS = re.compile(r"\A\s*-(?:\s|\\[,;! ])+")
_MARGIN = re.compile(r"(?<=\d)\s*(?:\\pm|±).*", re.DOTALL)


def content_of(formula: re.Match[str]) -> str:
    return next(group for group in formula.groups() if group is not None)


def without_dollars(text: str) -> str:
    """Those around a formula are no currency."""
    return FORMULA.sub(_in_brackets, text)


def _in_brackets(formula: re.Match[str]) -> str:
    """An exponent by itself belongs to what stands before it. At the start of any other, a dash is no bullet."""
    content = content_of(formula)
    if content.startswith(("^", "_")):
        return content
    return rf"\({_LEADING_MINUS.sub('-', content)}\)"


def result_of(content: str) -> str | None:
    """What stands after its last equals sign. None if that has a root, a variable, a relation or the like."""
    result = _LEADING_MINUS.sub("-", _EQUALS.split(content)[-1].strip())
    result = _MARGIN.sub("", result)
    rest = result.replace(r"\!", "").replace("{,}", ",")
    rest = _PLAIN_FRACTION.sub("1", rest)
    for harmless in (_WORDS, _POWER_OF_TEN):
        rest = harmless.sub(" ", rest)
    return None if _MORE_THAN_A_NUMBER.search(rest) else result
