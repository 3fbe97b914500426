"""The one reader of numbers. The examples are model-written."""

import random
from decimal import Decimal

import pytest
from babel.numbers import format_currency, format_decimal, get_decimal_symbol

from pytest_llmeval.core.numerals import numbers_in, whole_number

LAST = {
    -50: ["-$50", "$-50", "−50", "–50", "-USD 50", "**-50**", "-**50**", r"\boxed{-50}", r"$-\$50$", "ติดลบ 50 บาท"],
    -5: ["答案是-5", "It is minus 5.", "x = -5", "(-5)", "－５", "€ -5"],
    5: ["10 - 5", "- 5", "10 minus 5", "5kg", "the 5th", "10-5=5", "5 millionaires", "5千克", "๕", "٥", "well—5"],
    0.5: ["1/2", "½", r"\frac{1}{2}", r"$\dfrac{1}{2}$", ".5", "0,5", "5e-1", "٠٫٥", "1 / 2"],
    -0.5: ["-1/2", r"-\frac{1}{2}", r"$-\frac{1}{2}$", r"\frac{-1}{2}", "-½"],
    1.5: ["1 1/2", "1½", r"1\frac{1}{2}", "1,5", "1.50."],
    1234.5: ["1.234,50", "1,234.50", "1 234,5", "1\u202f234,50 €", "1'234.50", "1{,}234.5", "١٬٢٣٤٫٥", "CHF1’234.50"],
    2740: ["2 740", "2,740", r"2\,740", "in 2023 2 740", "2.74e3", "2.74 × 10^3", r"2.74 \times 10^{3}", "2.74×10³"],
    1234567: ["12,34,567", "1.234.567", "1,234,567"],
    30: ["30 days [1]", "30 days[1][2].", "30 days [^3]", "30 days【4:0†source】", "30 days.¹", "30, as of 2024-01-05"],
    12: ["12 kg of CO2", "12 m^2", "12 m²", "12, says GPT-4", "12 of $CO_{2}$", "12 ([a](https://x.example/7))"],
    100: ["5\n100", "1. Add them.\n2. It is 100.\n3. Done.", "10^2", "50, 100"],
    2_500_000: ["2.5 million", "2 million 500 thousand", "250万", "2 ล้าน 5 แสน", "25 lakh", "2,5 Millionen"],
    1200: [r"1.2\times10^{3}", "1.2 Tsd. €", "1,2 k€", "1,2 T€", "$1.2k", "1200 [Source 1].", "1200 (see page 3)"],
    3_500_000: [r"\boxed{\$3.5\text{ million}}", "$3.5m", "$3.5MM", "a $3.5-million deal", "3 ล้านครึ่ง"],
    -7: [r"\boxed{- 7}", r"\boxed{-\,7}", "x = - 7", "-7m deep"],
    4_500_000: ["$4.5$ million", r"\(4.5\) million", r"\boxed{4.5} million"],
    42: [r"$41.9\approx42$", r"\pounds42", "$42 :contentReference[oaicite:0]{index=0}", "42&#160;EUR", "$50 - $42"],
    12.5: ["12 บาท 50 สตางค์", "12 dollars and 50 cents"],
    -8: [r"-\text{\$}8", r"-\text{€}8"],
    0.75: [r"\frac34", r"\tfrac 3 4", "0.75, with 24/7 support"],
    1500: ["1 พัน 500 บาท", r"1.5\,\mathrm{thousand}"],
    5_500_000: ["$5.5 M", "5,5 Mill. Euro"],
    -9: ["Saldo: − 9 €", r"-\,9"],
    250: [r"\frac{1{,}000}{4}", r"\frac{\$1000}{4}", r"250 = \frac{x}{4}", "250 [#3] [1†L4-L9]", "300 − 250"],
    1299: [r"\$1\text{,}299", "1.299,– €", "It is 1299.\n\n**Sources:**\n1. Price list"],
    0.125: ["0,125", "0.125"],
}
LOCALES = "en_US de_DE fr_FR it_IT en_IN es_ES pt_BR ru_RU sv_SE th_TH ja_JP nl_NL ar_EG fa_IR he_IL".split()


@pytest.mark.parametrize(
    ("text", "is_in_doubt"),
    [
        *((text, True) for text in ("Net: ($50.00)", "(1,200)", "It was $(1,200)", "Income USD (1,250)")),
        *((text, True) for text in ("Net: ($2.5M)", "| Margin | (7.5%) |", "คงเหลือ (1,250.00 บาท)", "is (5 USD)")),
        *((text, False) for text in ("One fee ($5.00)", "Answer: (3)", "five (5) days", "Total: (5 + more to come")),
    ],
)
def test_an_accountants_brackets_leave_the_sign_in_doubt(text, is_in_doubt):
    assert numbers_in(text)[-1].has_doubtful_sign == is_in_doubt


@pytest.mark.parametrize("text", ["EUR 2.5 mln", "$2.5mm", "2.5 MUSD", "2,5 milioni", "€ 2,5 miljoen", "₹0.25 Cr"])
def test_the_scales_of_finance(text):
    assert numbers_in(text)[-1].value == 2_500_000


@pytest.mark.parametrize("value", LAST)
def test_all_of_the_last_number(value):
    for text in LAST[value]:
        assert [number.value for number in numbers_in(text)][-1:] == [value], text


@pytest.mark.parametrize(
    "text",
    [
        "See [1].",
        "CO2",
        "3%-5%",
        "3 € – 5 €",
        "3€-5€",
        "sqrt(2)",
        r"0.\overline{3}",
        "50,00- €",
        "$40–$50",
        "40 – 50 €",
        r"3\sqrt{2}",
        "3-5 days",
        "10:30",
        "v1.2.3",
        "1.2.3",
        "555-0142",
        "12/05/2024",
        "1,2,3",
        "1/0",
        "9e999",
    ],
)
def test_or_none_of_it(text):
    assert numbers_in(text) == []


@pytest.mark.parametrize(
    ("cell", "value"),
    [("-$50", -50), ("12,50 €", 12.5), ("+3", 3), ("5%", 5), ("30 days", None), ("(50)", None), ("1 2", None)],
)
def test_a_cell_is_one_number_or_none(cell, value):
    number = whole_number(cell)
    assert (number and number.value) == value


@pytest.mark.parametrize("locale", LOCALES)
def test_a_number_in_any_locale_is_read_back(locale):
    draw = random.Random(locale)
    mark = "," if get_decimal_symbol(locale) == "," else "."
    for _ in range(150):
        value = Decimal(draw.randint(-(10 ** draw.randint(1, 10)), 10 ** draw.randint(1, 10))).scaleb(
            -draw.randint(0, 4)
        )
        plain = format_decimal(value, locale=locale, decimal_quantization=False, numbering_system="default")
        money = format_currency(value, draw.choice(["USD", "EUR"]), locale=locale, decimal_quantization=False)
        for text in (plain, money):
            assert [number.value for number in numbers_in(f"So: {text}.", mark)] == [float(value)], text
            # Unless it is told the mark, it may be in doubt, and then the two marks give two readings.
            assert float(value) in {numbers_in(text, each)[0].value for each in ".,"}, text


@pytest.mark.parametrize(
    ("text", "is_in_doubt"),
    [
        *((text, True) for text in ("50.00-", "It is - $50.", "หลังหักกลบ 50 บาท", "ระบบลบ 50 รายการ", "ยอดรวม-50")),
        *((text, False) for text in ("ติดลบ 50", "คำตอบคือลบ 50", "Total - $50", "a 50-day trial", "-50", "50,- €")),
    ],
)
def test_a_dash_or_a_word_may_be_no_sign(text, is_in_doubt):
    assert [number.has_doubtful_sign for number in numbers_in(text)] == [is_in_doubt]
