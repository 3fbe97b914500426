"""Lets one process run many projects, each of which may have its own `app.py`."""

import importlib
import site
import sys
from contextlib import contextmanager

from pytest_llmeval.providers.apps.watching import WATCHER

_INSTALLED = (*site.getsitepackages(), site.getusersitepackages())


def forget_watched_files():
    """Or each file that this process opens would be held against the folder of every project that it has run."""
    WATCHER.__init__()


@contextmanager
def forgetting_the_projects_imports():
    """Installed packages stay: they are slow to import, and compiled ones cannot be imported twice."""
    path = list(sys.path)
    modules = dict(sys.modules)
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path[:] = path
        forgotten = [name for name in sys.modules.keys() - modules.keys() if not _is_installed(name)]
        for name in forgotten:
            del sys.modules[name]
        sys.modules.update(modules)


def _is_installed(name):
    package = name.partition(".")[0]
    if package == "pytest_llmeval" or package in sys.stdlib_module_names:
        return True
    spec = getattr(sys.modules.get(package), "__spec__", None)
    if spec is None:
        return False
    if spec.origin:
        return spec.origin.startswith(_INSTALLED)
    return any(folder.startswith(_INSTALLED) for folder in spec.submodule_search_locations or ())
