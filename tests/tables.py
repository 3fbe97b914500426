"""Files of cases, and loading them."""

import csv
import io

import openpyxl

from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.kinds.trag.case import TragCase
from pytest_llmeval.suite.cases import load_cases


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book = openpyxl.Workbook()
    data = io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


def load(folder, name, content, notices=None, **keys):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    config = SuiteConfig(kind="trag", cases=name, **keys)
    if notices is None:
        notices = []
    return load_cases(TragCase, config, Place("suite", folder), lambda notice: notices.append(str(notice)))
