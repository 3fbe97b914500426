"""What we use of other packages without their promise. If one of these fails, mend the module that it names."""

# ruff: noqa: SLF001  # private members of other packages are the subject

import inspect
import os

import execnet
import openpyxl
from xdist.dsession import DSession

from pytest_llmeval.plugin import internals


def test_xdists_name_for_a_crash():
    assert f'"{internals.CRASH_PHASE}"' in inspect.getsource(DSession.handle_crashitem)


def test_pytests_list_of_failures(pytester):
    pytester.makepyfile(test_a="def test_a(): assert 0")
    pytester.runpytest_inprocess("-p", "no:asyncio")
    assert "test_a" in (pytester.path / ".pytest_cache/v" / internals.LAST_FAILED).read_text()


def test_execnet_sends_through_the_write_that_we_lock():
    gateway = execnet.makegateway()
    try:
        internals.lock_writes(gateway)
        sent = []
        locked = gateway._io.write
        gateway._io.write = lambda data: (sent.append(data), locked(data))
        assert gateway.remote_exec("channel.send(7)").receive() == 7
        assert b"channel.send(7)" in b"".join(sent)
    finally:
        gateway.exit()


def test_syrupys_session(pytestconfig):
    assert list(inspect.signature(pytestconfig._syrupy.ran_item).parameters) == ["nodeid", "outcome"]
    assert list(inspect.signature(pytestconfig._syrupy.select_items).parameters) == ["items"]


def test_openpyxl_tells_files_workbook_where_a_sheet_is(tmp_path):
    openpyxl.Workbook().save(tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx", read_only=True)
    assert book.active._worksheet_path == "xl/worksheets/sheet1.xml"
    book.close()


WALKS_THE_ENVIRONMENT = """
import os

def pytest_runtest_call():
    global walk
    next(walk := iter(os.environ.items()))

def pytest_runtest_logfinish():
    list(walk)
"""


def test_the_environment_can_be_walked_across_the_end_of_an_item_and_is_left_clean(project):
    project.write("conftest.py", WALKS_THE_ENVIRONMENT)
    project.trag(2)
    assert project.run().code == 0
    assert "PYTEST_CURRENT_TEST" not in os.environ
