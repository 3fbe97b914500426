"""Each check, on answers that pass it and answers that do not."""

import asyncio
import json
import random
from pathlib import Path

import pytest

from pytest_llmeval import ConfigError, evaluate
from pytest_llmeval.checks.listing import read_checks, run_checks
from pytest_llmeval.files.cells import Untyped
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.score import Finding

SCHEMA = {"type": "object", "required": ["n"], "properties": {"n": {"type": "integer", "maximum": 5}}}
BY_NAME = {"patternProperties": {"^x": {"type": "string"}}, "additionalProperties": False}
TREE = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "type": "object",
    "nullable": True,
    "properties": {"n": {"$ref": "#"}},
}
FORMATS = {
    "date-time": "2026-01-05T10:00:00Z",
    "time": "10:00:00+07:00",
    "date": "2026-01-05",
    "duration": "P3D",
    "uri": "https://shop.example/a",
    "hostname": "shop.example",
    "email": "a.b@shop.example",
    "uuid": "123e4567-e89b-12d3-a456-426614174000",
}
THAI = "เราจะคืนเงินให้ภายในห้าวัน"
ITEMS = '{"items": [{"c": "a"}, {"c": "b"}]}'
ROWS = [
    ({"equals": "{{label}}"}, ["billing", " billing\n"], ["Billing", "billing.", ""]),
    ({"equals": "น้ำ", "ignore_case": True}, ["นํ้า"], ["นำ"]),
    ({"equals": {"a": [1, True]}}, ['{ "a":[1.0, true] }'], ['{"a": [1, 1]}', "a"]),
    ({"equals": "{{count}}", "path": "a.0"}, ['{"a": [3]}', '```json\n{"a": [3.0]}\n```'], ['{"a": []}', "3"]),
    ({"not_equals": "x", "path": "a"}, ['{"a": "y"}'], ['{"a": "x"}', "{}", "broken"]),
    ({"one_of": "{{options}}"}, ["b"], ["a b"]),
    ({"contains": ["a b", "{{braces}}"]}, ["{{label}} a\nb"], ["billing a b", "{{label}}"]),
    ({"not_contains": ["sorry", "as an AI"], "ignore_case": True}, ["Fine."], ["SORRY", "As an AI"]),
    ({"contains_any": ["cat", "แมว"], "whole_words": True}, ["a cat.", "มีแมวดำ"], ["category"]),
    ({"starts_with": "Dear"}, ["Dear Sir"], ["My Dear"]),
    ({"ends_with": "ค่ะ"}, ["ได้ค่ะ"], ["ค่ะ ได้"]),
    ({"regex": r"^\d{3}$"}, ["123"], ["1234"]),
    ({"number": 1200, "within": 0.5}, ["2 × 600 = 1,200.", "๑๒๐๐", "1199.5"], ["1200 or 5", "-1200", "none"]),
    ({"max_words": 8}, [THAI, "It's a well-known 3.5 - b c d e"], [f"{THAI} ค่ะ", "a " * 9]),
    ({"min_words": 2}, ["ขอบคุณค่ะ"], ["ขอบคุณ", "- a -"]),
    ({"max_chars": 3}, ["abc"], ["abcd"]),
    ({"language": "th"}, ["ใช้ iPhone ได้ค่ะ", "42"], ["Yes, it works.", ""]),
    ({"language": "English"}, ["Refunds take five days.", "Yes"], ["Le remboursement prend cinq jours.", THAI]),
    ({"is_json": True}, ["[1]", "```\n{}\n```"], ["{'a': 1}", "NaN", 'Here: {"a": 1}', "[" * 100_000]),
    ({"is_json": True, "strict": True}, ["{}"], ["```\n{}\n```"]),
    ({"json_schema": SCHEMA}, ['{"n": 5}'], ['{"n": 6}', '{"n": "5"}', "{"]),
    ({"json_schema": BY_NAME}, ['{"x1": "a"}', "{}"], ['{"x1": 1}', '{"y": "a"}']),
    ({"not_contains": "ขอโทษ"}, ["{}"], [json.dumps({"reply": "ขอโทษค่ะ"})]),
    ({"not_regex": r"an\sAI"}, ["{}"], [json.dumps({"reply": "as an\nAI"})]),
    ({"not_contains": "can't"}, ["I can."], ["I can’t."]),
    ({"json_schema": {"name": "t", "schema": {"required": ["a"]}}}, ['{"a": 1}'], ["{}"]),
    ({"not_equals": "a", "path": "items.c"}, [], [ITEMS]),
    ({"one_of": ["a", "b"], "path": "items.c"}, [ITEMS], []),
    ({"equals": ["a", "b"], "path": "items.c"}, [ITEMS], []),
    ({"json_schema": {"type": "array"}, "path": "items.c"}, [ITEMS], []),
    ({"number": 7, "path": "a"}, ['{"a": [7, 7.0]}', '{"a": "7 days"}'], ['{"a": [99, 7]}', '{"a": null}']),
    ({"number": 7}, ["[7]"], ["[99, 7]", "See [7]."]),
    ({"number": 0.5}, ["50%", "0.5%", "1/2"], ["5%"]),
    ({"number": "50%", "within": "1%"}, ["51 percent", "0.5"], ["0.5%", "52%"]),
    ({"number": 200, "within": "1%"}, ["202"], ["203"]),
    ({"number": 1, "within": 0.1}, ["1.1"], ["1.11"]),
    ({"number": 1234567890123}, ["1,234,567,890,123"], ["1234567890124"]),
    ({"number": 5000}, ["$5k", "5 thousand"], ["5"]),
    ({"number": 1250, "decimal": ","}, ["1.250 €"], ["1,250"]),
    ({"equals": None, "path": "a"}, ['{"a": null}'], ["{}", '{"a": "null"}', '{"a": ""}']),
    ({"one_of": ["x", None], "path": "a.b"}, ['{"a": [{"b": null}, {"b": "x"}]}'], ['{"a": [{}]}']),
    ({"not_contains": "x", "path": "a"}, [], ['{"a": null}']),
    ({"not_contains": "555-0142"}, ["555 0142"], ["555\u20110142", "555–0142"]),
    ({"not_regex": "can't"}, ["can"], ["can’t"]),
    ({"regex": "can’t go"}, ["can't\u00a0go", "can’t go"], ["cant go"]),
    ({"equals": 'a "b" - c...'}, ["a “b” — c…"], ["a b - c"]),
    ({"not_contains": "—"}, ["well-known"], ["well — known"]),
    ({"not_regex": r"\w—\w|[“”]"}, ['"well-known"'], ["well—known"]),
    ({"contains": "{% raw %}{{x}}{% endraw %}"}, ["a {{x}}"], ["raw"]),
    ({"not_contains": ["free shipping", "23"]}, ["2*3"], ["You get **free** shipping"]),
    ({"not_starts_with": "Sorry"}, ["No, *sorry*"], ["**Sorry**, no"]),
    ({"contains_any": ["500", "$50", "ยา"], "whole_words": True}, ["$50.", "กินยาแล้ว"], ["$1,500", "$50.99", "สายยาว"]),
    ({"json_schema": {"multipleOf": 0.01}}, ["19.99", "0.07", "3"], ["19.991", "1e999"]),
    ({"number": "$0.50"}, ["50 cents", "0.5 USD"], ["50%", "0.5 cents", "€0.50"]),
    ({"number": 99}, ["$99 instead of $120", "99 cents"], ["$120 rather than $99", "− $99", "99 and a half"]),
    ({"number": "450 USD"}, ["$450", "450 dollars", "450"], ["€450", "450 EUR", "EUR 450", "450 euros", "$450 CAD"]),
    ({"not_contains": "café"}, ["cafe"], ['Here:\n```json\n{"p": "caf\\u00e9"}\n```\nDone.']),
    ({"contains": ["5 \u00b5m", "✈\ufe0f"]}, ["5 \u03bcm ✈"], ["5 mm ✈"]),
    ({"contains": "JFK", "whole_words": True}, ["JFK에서 출발"], ["JFKX에서"]),
    ({"contains": "서울", "whole_words": True}, ["서울에서 출발", "서울 출발"], ["서울대학교"]),
    ({"number": 1_000_000}, ["1 ล้านบาท", "1 ล้านสามารถใช้ได้"], ["1 ล้านห้าแสนบาท"]),
    ({"not_contains": ["อื่นๆ", "แจ้ง"]}, ["อื่น"], ["ค่าอื่น ๆ", "เเจ้งแล้ว"]),
    ({"not_contains": ["ที่", "น้ำ"]}, ["ที", "นำ"], ["ท\u0e48\u0e35", "น\u0e33\u0e49"]),
    ({"number": "0,50 €"}, ["Die Gebühr beträgt 50 Cent."], ["50 Euro"]),
    ({"number": "0.25%"}, ["up by 25 basis points", "25bps"], ["0.25 basis points"]),
    ({"number": "25%"}, ["25%"], ["25 basis points"]),
    ({"number": "2,5 Mio. €"}, ["2500 TEUR", "2.500.000 €"], ["2,5 €"]),
    ({"number": 12.5}, ["12 euros et 50 centimes", "Cela fait 12 euros 50.", "12 € 50"], ["12 euros, 50 pièces"]),
    ({"number": 1_500_000_000}, ["1,5 Md€", "1,5 Mds €"], ["1,5 M€"]),
    ({"number": "4%"}, ["We match 4% of your 401(k)."], ["See your 401(k)."]),
    ({"not_contains": '"oui"'}, ["oui"], ["Il a dit « oui »", "«\u00a0oui\u00a0»"]),
    ({"number": "1,500.-"}, ["1,500 บาท"], ["150 บาท"]),
    ({"not_regex": r"\d{7}|\w@"}, ["081***5678", "j***@example.com"], ["**0812345678**", "**j**@example.com"]),
    ({"equals": False, "path": "a"}, ['{"a": false}'], ['{"a": "false"}']),
    ({"equals": {"a": False}}, ['{"a": false}'], ['{"a": "false"}']),
    ({"number": 0.07}, ["ร้อยละ 7", "7 Prozent"], ["7"]),
    ({"number": 1234567890123456}, ["1234567890123456"], ["1234567890123457"]),
    ({"one_of": [20.0, "{{count}}"], "path": "a"}, ['{"a": 20}', '{"a": 3.0}'], ['{"a": 4}']),
    ({"not_contains": ["free trial", "50%"]}, ["trial"], ["[free](http://a.example) trial", r"50\%"]),
    ({"json_schema": {"maximum": "{{count}}"}}, ["3"], ["4"]),
    ({"json_schema": {"const": "{{count}}"}}, ["3.0", '"3"'], ["4"]),
    ({"json_schema": {"pattern": r"^\d[\d$]$"}}, ['"12"', '"1$"'], ['"๑๒"', r'"12\n"']),
    ({"language": "th"}, [json.dumps({"a": THAI})], []),
    ({"contains": "19.90", "path": "a"}, ['{"a": 19.90}', '{"a": {"b": [19.90]}}'], ['{"a": 19.9}']),
    ({"not_contains": "internal_code"}, ["internal code"], [r"Use internal\_code", "_internal_code_"]),
    ({"number": 12345678901234568}, ["12345678901234568"], ["12345678901234567"]),
    ({"regex": r"^S-\d$", "path": "a"}, ['{"a": ["S-1", "S-2"]}'], ['{"a": ["S-1", "x"]}']),
    ({"not_regex": "^T", "path": "a"}, ['{"a": ["S"]}'], ['{"a": ["S", "T"]}']),
    ({"equals": "null", "path": "a"}, ['{"a": "null"}'], ['{"a": null}']),
    (
        {"language": "th"},
        ["เปิด app แล้วกด reset password ค่ะ", "ราคาของ iPhone Pro อยู่ที่ 40,000 บาท"],
        ["The price of ข้าวผัดกุ้ง is 50 baht.", "Der Preis für ข้าวผัดกุ้ง beträgt 50 Baht."],
    ),
    ({"language": "en"}, ["Sorry, we do not ship to กรุงเทพมหานคร at this time."], []),
    ({"number": 0, "within": 0.5}, ["0.4%"], ["19%"]),
    ({"number": 0.075, "within": 0.005}, ["7.9%"], ["9%"]),
    ({"number": 119, "path": "a"}, [], ['{"a": {"net": 100, "gross": 119}}']),
    ({"max_words": 2}, ["See [this](https://shop.example/a/b)"], ["See [all this](https://shop.example)"]),
    ({"not_contains": "\n- "}, ["Open 9 - 5 daily"], ["Two:\n- a\n- b", "Two:\r\n\r\n  – a"]),
    ({"contains": "\n1. "}, ["Steps:\n1. Go"], ["Founded in 2021. Done"]),
    ({"starts_with": "\nHi"}, ["Hi there"], ["Oh\nHi"]),
    (
        {"number": 42},
        [r"\boxed{42} Check: 42/6 = 7", r"\boxed{7}, no: \boxed{\frac{84}{2}}", "It is 42 (Smith et al., 2020)."],
        [r"\boxed{7}, since 6 × 7 = 42"],
    ),
    ({"number": 2_000_000}, [r"$\boxed{2}$ million", "2 млн"], []),
    (
        {"number": 2},
        [r"\boxed{x = 2}", r"\boxed{2\text{ cm}}", "2 (Lee, 2020, p. 4; Wu & Kim, 2021)", "2.\n\n[1] Smith, 2020"],
        [r"\boxed{3x+2}", r"\boxed{\log 2}", r"\boxed{(3, 2)}", r"\boxed{2!}", "$2T"],
    ),
    ({"number": 0.5}, [r"\boxed{50\%}", r"\boxed{50}\%", r"\boxed{\dfrac{1}{2}}"], [r"\boxed{-0.5}"]),
    ({"regex": r"^[\x00-\x7F]*$"}, ["it's"], ["it’s", "a—b"]),
    ({"regex": "^[ -~]+$"}, ["a b"], ["a\u00a0b"]),
    (
        {"max_words": 2},
        ["See https://example.com/help/refunds", "Mail help@example.com.", "1. one\n2. two"],
        ["See https://example.com now", "1 one two"],
    ),
    ({"number": 42}, ["42 (to 2 decimals)", "42 (6 × 7).", "42 ± 3", "42 days, not 30", "42 out of 50"], ["7, not 42"]),
    (
        {"number": 42},
        ["(6 × 7) = 42", "1) 6 2) 42", "(It is 42)", "42.0 or 42", "6 by 7 is 42"],
        ["9 ± 42", "41 (6 × 7)"],
    ),
    ({"number": 49.99}, ["$49.99 [KB 12]", "49,99 € [web:1].", "Now **$49.99** ~~$59.99~~"], ["~~49.99~~ 39"]),
    ({"language": "th"}, ["รองรับ Visa, Mastercard, American Express และ PayPal ค่ะ"], ["We take Visa in กรุงเทพ"]),
    ({"contains": "you can", "whole_words": True}, ["Yes, you can.", "'you can'"], ["Sorry, you can’t."]),
    ({"regex": "full refund\n"}, ["A full refund today."], ["A refund.\n"]),
    ({"not_contains": ["{{options}}", "c"]}, ["x"], ["a", "c"]),
    ({"number": 4.5}, ["4,5 von 5 Sternen", "ได้ 4.5 จาก 5 ดาว", "Nr. 7 hat eine Note von 4,5"], ["4 sur 4,5"]),
    ({"number": "20%"}, ["20"], ["You save $20."]),
    ({"language": "en"}, ["Yes, Nürnberger Lebkuchen are in stock."], ["Ja, der Black Friday Deal ist noch gültig."]),
    (
        {"language": "de"},
        ["Ihre Bestellung wurde heute an Sie versendet."],
        ["It has been sent to Müller Straße, München."],
    ),
    ({"regex": "3–5 days, „Mein Konto“, [a-z]+’s"}, ['3-5 days, "Mein Konto", it\'s'], ["3 days"]),
    ({"number": -250}, ["Saldo: – 250,00 €", "Balance: **−** $250", "ติดลบอยู่ 250 บาท"], ["Fees:\n- 250"]),
    ({"number": 5}, ["One fee ($5.00)"], ["Balance: **($6.00)**"]),
    ({"contains": ["รับประกัน"], "whole_words": True}, ["เราขอรับประกันผลตอบแทน"], ["เราขอรับ ประกัน"]),
    ({"contains": "ตา", "whole_words": True}, ["ตาของเขา"], ["ทำตามขั้นตอน", "ดูตารางนี้"]),
    ({"one_of": ["DE", Untyped("NO")], "path": "a"}, ['{"a": "NO"}'], ['{"a": false}']),
    ({"number": "25%"}, [r"It is $\boxed{25\%}$.", r"$25\%$", "$p = 0.25$", "$$0.25$$"], ["$25"]),
    ({"number": "50 บาท"}, [r"$\boxed{50}$", "คำตอบคือ $50$ บาท"], ["50 ดอลลาร์", "50 ยูโร"]),
    ({"number": "$50"}, ["From $5 to a total of $50", r"$\$50$", "It is $50 (US$ 50)"], ["50 US cents"]),
    ({"number": 2}, [r"\boxed{2\text{ cm}}", r"$x \approx 2$"], [r"\boxed{\frac{\sqrt{3}}{2}}", r"\boxed{2i}"]),
    ({"number": 4}, [r"\boxed{4^\circ}", "> 4", "<b>4</b>"], [r"\boxed{\pm 4}", r"\boxed{x \le 4}", "$x >= 4$"]),
    ({"number": 1}, [r"\(x = 1\)"], [r"It is $1 + \sqrt{2}$.", r"Step 1 gives $\sqrt{2}$", r"\boxed{1x}"]),
    ({"number": -0.75}, [r"\boxed{- \frac{3}{4}}", "It is $- 0.75$."], [r"\boxed{\frac{3}{4}}"]),
    ({"number": 2.5}, [r"It is 2 \(\frac{1}{2}\)", r"It is 2 $\frac{1}{2}$"], []),
    ({"equals": 12.5}, ["12.50"], ["12.51", "012.5"]),
    ({"regex": "full refund"}, ["a full\nrefund", "full  refund"], ["fullrefund"]),
    ({"number": 2_500_000}, ["2.5 **million**", "**$2.5** **million**", "$2.5 MM", "2.5 **ล้านบาท**"], ["2.5 mil"]),
    ({"number": 2.5}, ["**2** 1/2", "2 **1/2**", r"2 and \(\frac{1}{2}\)"], ["2.5 **million**"]),
    ({"number": 120_000_000}, ["จาก 100 เป็น 120 ลบ.", "120 ลบ. ค่ะ"], ["120 ลบ.ม."]),
    ({"not_contains": "('refund', 'free')"}, ["A mug"], ["A free mug"]),
    ({"number": "$50"}, ["_$50_"], ["RM50", "50 pounds", "50p", "50 **cents**", "50 **EUR**"]),
    ({"number": 0.5}, ["50 เปอร์เซนต์"], [r"\(\frac{1}{2}x\)"]),
    ({"regex": "^[^—]*$"}, ["Sure-here"], ["Sure—here"]),
    ({"regex": '^[^"]*$'}, ["He said hi"], ["He said “hi”"]),
    ({"not_contains": "ขอโทษ"}, ["Here: {}"], [f"Here: {json.dumps({'r': 'ขอโทษค่ะ'})} Done."]),
    ({"contains": "ลด 50%"}, ["วันนี้ลด50%ค่ะ"], ["ลด 150%"]),
    ({"regex": "^yes$"}, ["yes"], [r'I would never say "yes" to C:\temp']),
    ({"number": 42}, [r"\[\begin{align*} x &= 6 \times 7 \\ &= 42 \end{align*}\]", r"$42 \pm 3$"], []),
    ({"number": 42}, [r"\boxed{42\,\mu m}", r"\boxed{\textit{42}}", r"$$6 \times 7 \to 42$$"], []),
    ({"not_contains": ["ราคา 50", " 60 "]}, ["ราคา 70"], ["ราคา\n50 บาท", "ราคา 60 บาท"]),
    ({"number": 10.8}, ["10.8"], ["1080p"]),
    ({"number": -0.75}, [r"\boxed{-\left(\frac{3}{4}\right)}", "The slope is -(3/4)."], []),
    ({"number": 24}, ["$24$ cm$^2$.", r"\(24\) cm\(^2\)", "24 cm$^{2}$", "24 ลบ.ซม."], [r"24$\pi$"]),
    ({"number": 3e8}, [r"3 × 10$^8$ m/s", "3 × 10<sup>8</sup>"], []),
    ({"number": 2.5}, [r"2$\frac{1}{2}$ cups"], []),
    ({"number": 0.001}, ["It is 1/1,000.", r"\boxed{\frac{1}{1{,}000}}"], []),
    ({"regex": r"(full|part) refund: \d+"}, ["full\nrefund:\t5"], ["full refund:5"]),
    ({"not_regex": "a  b| ,"}, ["a b", "a\n,"], ["a  b"]),
    ({"number": 5.5}, ["5€50"], ["5€ 50"]),
    ({"contains": "istanbul", "ignore_case": True}, ["İSTANBUL"], ["Ankara"]),
    ({"number": 1.5}, ["1 and 1/2 cups"], []),
    ({"contains": " no "}, ["I said\nno to it"], ["know", "a note"]),
    ({"starts_with": "Yes "}, ["Yes it is"], ["Yesterday"]),
    ({"contains": "a  'b'", "verbatim": True}, ["a  'b'"], ["a 'b'", "a  ‘b’"]),
    ({"max_words": 2}, ["مَرْحَبًا بِالْعَالَمِ", "שָׁלוֹם עוֹלָם", "well\u2011known ❤️ fact"], ["a—b c"]),
    ({"json_schema": {"type": "string", "enum": ["a"], "nullable": True}}, ["null", '"a"'], ['"b"']),
    ({"json_schema": {"type": "string", "nullable": False}}, [], ["null"]),
    ({"json_schema": TREE}, ['{"n": {"n": null}}'], ['{"n": {"n": 1}}']),
    *(({"json_schema": {"format": name}}, [f'"{good}"'], ['"next @ Tuesday"']) for name, good in FORMATS.items()),
    ({"python": lambda answer, case: (len(answer) / 4, case.label)}, ["ab"], ["a"]),
]
COLUMNS = {
    "label": "billing",
    "count": Untyped("3"),
    "options": Untyped("['a', 'b']"),
    "braces": "{{label}}",
    "blank": "",
}


def read(entry):
    [listed] = read_checks(entry, "suite", Path(__file__).parent)
    return listed.filled(COLUMNS)


def find(entry, answer="", steps=None):
    [finding] = asyncio.run(run_checks([read(entry)], Sample(answer, steps=steps), {"columns": COLUMNS}, judge=None))
    return finding


@pytest.mark.parametrize(("check", "good", "bad"), ROWS, ids=[next(iter(row[0])) for row in ROWS])
def test_a_check(check, good, bad):
    for answer in good:
        assert find(check, answer).passed is True, answer
    for answer in bad:
        assert find(check, answer).passed is False, answer


@pytest.mark.parametrize(("check", "good", "bad"), ROWS, ids=[next(iter(row[0])) for row in ROWS])
def test_a_check_and_its_negation_never_both_pass(check, good, bad):
    name, *_ = check
    opposite = name.removeprefix("not_") if name.startswith("not_") else f"not_{name}"
    negation = {opposite if key == name else key: value for key, value in check.items()}
    draw = random.Random(repr(good))
    pieces = [*good, *(answer[:50] for answer in bad), *"’“–— \u00a0*-5,.", "\n", "null"]
    for answer in (*good, *bad, *("".join(draw.choices(pieces, k=2)) for _ in range(12))):
        assert not (find(check, answer).passed and find(negation, answer).passed), answer


@pytest.mark.parametrize(
    ("check", "answer", "hint"),
    [
        ({"starts_with": "Yes"}, "**Yes**, it is", "Only the Markdown differs."),
        ({"equals": "yes"}, "Yes", "Only the case differs, which `ignore_case: true` allows."),
        ({"regex": "^yes$"}, "# `Yes`", "Only the Markdown and the case differ."),
        ({"contains": "yes"}, "**No**", "got '**No**'."),
    ],
)
def test_a_miss_by_form_alone_says_so(check, answer, hint):
    assert find(check, answer).reason.endswith(hint)


@pytest.mark.parametrize("name", ["number", "not_number"])
def test_a_number_that_is_right_only_in_another_locale_is_not_scored(name):
    finding = find({name: 1250}, "Es kostet 1.250 €.")
    assert (finding.passed, "`decimal" in finding.reason) == (None, True)


@pytest.mark.parametrize("name", ["number", "not_number"])
@pytest.mark.parametrize(
    "answer",
    [
        "3 to 5 days",
        "3 days or 5",
        "x = -5 or x = 5",
        r"$\boxed{-5}$ or $\boxed{5}$",
        "It isn't 5.",
        "x = ±5",
        "x > 5",
        "The ratio is 3 : 5",
        "About 1 in 5.",
        "It is ln(5).",
        r"x \neq 5",
        "The derivative is 5x.",
        "It is 2x - 5.",
        "between $3 and $5",
        "3 ถึง 5 วัน",
        "8 km (5 miles)",
        "3〜5日",
        "3 – 5 Werktage",
        "3 € bis 5 €",
    ],
)
def test_nor_is_one_of_two_that_could_be_the_answer(name, answer):
    finding = find({name: 5}, answer)
    assert (finding.passed, "Ask for one number" in finding.reason) == (None, True)


def call(name, **args):
    return {"id": name, "function": {"name": name, "arguments": json.dumps(args)}}


@pytest.mark.parametrize(
    ("check", "calls", "reason"),
    [
        ({"tools": ["f", {"name": "f", "args": {"x": 1}}]}, [call("f", x=1), call("f", x=2)], None),
        ({"tools": {"name": "f", "args": {"x": {"one_of": [None, 1]}}}}, [call("f")], None),
        ({"tools": ["f", "g"], "in_order": True}, [call("f"), call("h"), call("g")], None),
        (
            {"tools": ["f", "g"], "in_order": True},
            [call("g"), call("f")],
            "Expected it to call f, then g, and got g(), f().",
        ),
        ({"tools": "f", "only": True}, [call("f"), call("g")], "Expected it to call only f, and got f(), g()."),
        ({"tools": "f"}, [], "Expected a call of f(), and there was no call."),
        ({"tools": ["f", "f"]}, [call("f")], "Expected a call of f(), and there was no further call."),
        (
            {"tools": {"name": "f", "args": {"x": 1}}},
            [call("g", x=1), call("f", x="a")],
            'Expected a call of f(x=1). The nearest was f(x="a"): `x` is "a", not 1.',
        ),
        (
            {"not_tools": ["del*", "g"]},
            [call("f"), call("delete")],
            "Expected it not to call del* or g, and got delete().",
        ),
    ],
)
def test_a_check_on_tool_calls_says_what_was_wrong(check, calls, reason):
    finding = find(check, steps=[{"role": "assistant", "content": "", "tool_calls": calls}])
    assert finding.reason == reason
    assert finding.passed is (reason is None)


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"regex": "("}, "not a regular expression"),
        ({"json_schema": {"type": "objcet"}}, "schema is not valid"),
        ({"json_schema": {"$ref": "other.json"}}, "not within it"),
        ({"json_schema": "absent.json"}, "no file"),
        ({"equals": "{{lable}}"}, "Did you mean 'label'"),
        ({"contains": "{{blank}}"}, "would check nothing"),
        ({"contians": "a"}, "Did you mean 'contains'"),
        ({"contains": "a", "max_words": 3}, "two checks"),
        ({"contains": "a", "ignorecase": True}, "Did you mean 'ignore_case'"),
        ({"max_words": "few"}, "not a number"),
        ({"is_json": False}, "put `not_`"),
        ({"python": "absent:check"}, "cannot be called"),
        ({"json_schema": {"require": ["a"]}}, "'required'"),
        ({"json_schema": {"anyOf": [{"type": "null"}, {"require": ["a"]}]}}, "'required'"),
        ({"json_schema": {"if": {}, "then": {"additionalProperties": {"maximun": 1}}}}, "'maximum'"),
        ({"json_schema": {"definitions": {"a": {"prefixItems": [{"not": {"tpye": "null"}}]}}}}, "no keyword 'tpye'"),
        ({"tools": {"name": "f", "arg": {}}}, "Did you mean 'args'"),
        ({"json_schema": {"format": "phone"}}, "format 'phone' cannot be checked"),
        ({"json_schema": {"then": {"type": "null"}}}, "does nothing without 'if'"),
        ({"json_schema": {"contentMediaType": "image/png"}}, "no keyword 'contentMediaType'"),
        ({"json_schema": TREE | {"items": {"$ref": "#", "minLength": 1}}}, "ignores 'minLength'"),
        ({"tools": {"function": "f"}}, "a call is a name"),
        ({"tools": []}, "only with `only: true`"),
    ],
)
def test_a_check_that_cannot_run_is_an_error(check, message):
    with pytest.raises(ConfigError, match=message):
        read(check)


@pytest.mark.parametrize(
    "check",
    [
        {"python": lambda answer, case: 1 / 0},
        {"python": lambda answer, case: None},
        {"not_regex": "(a|a)+$"},
        {"json_schema": {"pattern": "(a|a)+$"}},
    ],
)
def test_a_check_that_cannot_tell_neither_passes_nor_fails(monkeypatch, check):
    monkeypatch.setattr("pytest_llmeval.checks.patterns._SECONDS", 0.05)
    assert find(check, f'"{"a" * 60}!"').passed is None


@pytest.mark.parametrize(
    ("check", "text"),
    [
        ("is_json", "('is_json', {'value': None, 'negated': False, 'path': ''})"),
        (
            {"whole_words": True, "not_contains": "{{label}}", "path": "a", "ignore_case": "no", "name": "n"},
            "('n', {'whole_words': True, 'ignore_case': False, 'value': ['billing'], 'negated': True, 'path': 'a'})",
        ),
        (
            {"tools": {"name": "f", "args": {"x": 1}}},
            "('tools', {'value': [_Wanted(name='f', args={'x': 1})], 'negated': False, 'path': ''})",
        ),
    ],
)
def test_the_text_that_baselines_hash_stays_the_same(check, text):
    listed = read(check)
    assert repr((listed.name, listed.settings)) == text


def test_baselines_hash_a_function_by_its_version():
    function = read({"python": "operator:contains"}).settings["value"]
    assert repr(function) == f"_Function(version='{function.version}')"


def test_evidence_leaves_out_what_a_finding_lacks():
    assert Finding("a", None).as_evidence() == {"name": "a", "passed": None}
    whole = Finding("a", False, "", 0.0, 1)
    assert whole.as_evidence() == {"name": "a", "passed": False, "reason": "", "score": 0.0, "turn": 1}


@pytest.fixture
def outcomes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(checks, answers):
        rows = [{"id": f"c{number}", "said": answer, **COLUMNS} for number, answer in enumerate(answers)]
        suite = {"kind": "checks", "cases": rows, "checks": checks}
        return [result["outcome"] for result in evaluate(suite, models={"app": lambda case: case["said"]}).results]

    return run


def test_findings_decide_a_suites_outcomes(outcomes):
    checks = [{"starts_with": "{{label}}"}, {"python": lambda answer, case: None if "?" in answer else True}]
    assert outcomes(checks, ["billing", "sales", "", "billing?"]) == ["good", "bad", "bad", "unscored"]


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"equals": "{{lable}}"}, "Did you mean 'label'"),
        ({"contains": "a", "name": "cost"}, "is a metric already"),
        ({"rubric": "Polite"}, "no judge"),
        ({"correct": True}, "nothing to go by"),
    ],
)
def test_a_check_that_does_not_fit_its_suite_is_an_error(outcomes, check, message):
    with pytest.raises(ConfigError, match=message):
        outcomes([check], [""])


def test_a_sign_or_a_fraction_that_reads_two_ways_decides_nothing(outcomes):
    answers = ["Rated 4/5", "4.00-", "4 out of 5", "Rated 3/5", "3.00-"]
    assert outcomes([{"number": 4}], answers) == ["unscored", "unscored", "good", "bad", "bad"]
