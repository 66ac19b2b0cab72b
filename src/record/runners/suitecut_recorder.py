"""The pytest plugin of `suitecut record`: lists the tests, or runs one under coverage.py."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

import coverage
import pytest

reports: list[pytest.TestReport] = []
meters: list[coverage.Coverage] = []


def pytest_addoption(parser: pytest.Parser) -> None:
    for name in ("out", "test", "file"):
        parser.addoption(f"--suitecut-{name}")
    parser.addoption("--suitecut-branch", action="store_true")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> Iterator[None]:
    """Starts before any conftest.py loads, and takes over from pytest-cov and pytest-xdist."""
    options = early_config.known_args_namespace
    sources = [own for own in getattr(options, "cov_source", []) if isinstance(own, str)]
    options.cov_source = []
    if hasattr(options, "numprocesses"):
        args.append("-n0")
    if options.suitecut_test is not None:
        # The project's own settings hold, but not its wish for a report or a context.
        meter = coverage.Coverage(
            data_file=str(Path(options.suitecut_out, ".coverage")),
            branch=options.suitecut_branch,
            source=sources or None,
        )
        meter.set_option("run:dynamic_context", None)
        meter.set_option("run:context", None)
        meter.set_option("run:relative_files", False)
        if hasattr(meter.config, "core"):
            meter.set_option("run:core", "ctrace")
        meter.start()
        meters.append(meter)
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: pytest.Session) -> None:
    if session.config.option.suitecut_file:
        session.config.args = [session.config.option.suitecut_file]
        session.config.option.pyargs = False


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if config.option.suitecut_test is not None:
        items[:] = [item for item in items if item.nodeid == config.option.suitecut_test]


def pytest_collection_finish(session: pytest.Session) -> None:
    if not meters:
        tests = {item.nodeid: str(item.path) for item in session.items}
        Path(session.config.option.suitecut_out, "tests").write_text(json.dumps(tests))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol() -> Iterator[None]:
    meters[0].switch_context("test")
    yield
    meters[0].stop()
    meters[0].save()


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    reports.append(report)


def pytest_sessionfinish(session: pytest.Session) -> None:
    """A test that was not found, as when its id has the time in it, gets no verdict."""
    if reports:
        outcomes = {report.outcome for report in reports}
        outcome = next((own for own in ("failed", "skipped") if own in outcomes), "passed")
        verdict = {"outcome": outcome, "seconds": sum(report.duration for report in reports)}
        Path(session.config.option.suitecut_out, "verdict").write_text(json.dumps(verdict))
