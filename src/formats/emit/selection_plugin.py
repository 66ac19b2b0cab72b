"""A selection of tests, written by suitecut. Use it with `python -m pytest -p NAME`."""

from __future__ import annotations

import pytest

# If true, every test runs but those of IDS. Otherwise only those run, in that order.
RUNS_UNKNOWN = False
IDS: list[str] = []

TURNS = {name: turn for turn, name in enumerate(IDS)}
left_out: list[pytest.Item] = []


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    left_out.extend(item for item in items if (item.nodeid in TURNS) == RUNS_UNKNOWN)
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if (item.nodeid in TURNS) != RUNS_UNKNOWN]
    items.sort(key=lambda item: TURNS.get(item.nodeid, 0))


def pytest_sessionfinish(session: pytest.Session, exitstatus: int) -> None:
    """Running nothing is no failure if that was asked for. It is one if every id is stale."""
    is_meant = bool(left_out) if RUNS_UNKNOWN else not IDS
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and is_meant:
        session.exitstatus = pytest.ExitCode.OK
