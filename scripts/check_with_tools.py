#!/usr/bin/env python3
"""Check a suitecut binary against outside tools: pytest with coverage.py, and HiGHS.

pip install -r scripts/requirements.txt
SUITECUT_DATA=FOLDER python scripts/check_with_tools.py target/release/suitecut
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import highspy

DATA = Path(__file__).resolve().parent.parent / "data"


def run(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def report(folder: Path, binary: str, arguments: str) -> Any:
    return json.loads(run(folder, binary, *arguments.split(), "--json"))


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{what}: found {found}, wanted {wanted}")
    print(f"ok: {what}")


def check_pytest(folder: Path, binary: str) -> None:
    """Running only the chosen tests must reach the arcs that the full suite does."""
    pytest = [sys.executable, "-m", "pytest", "--cov=fares", "--cov-branch", "--cov-context=test"]
    run(folder, *pytest, "--junitxml=junit.xml")
    full = report(folder, binary, "minimize .coverage --costs junit.xml -o keep.txt")
    run(folder, *pytest, "@keep.txt")
    rerun = report(folder, binary, "minimize .coverage")["full_suite"]
    expect("pytest runs the chosen tests", rerun["tests"], len(full["tests"]))
    expect("they are fewer", rerun["tests"] < full["full_suite"]["tests"], True)
    expect("they reach every arc", rerun["pairs"], full["full_suite"]["pairs"])


def check_lp_export(folder: Path, binary: str) -> None:
    for options in ["--objective tests", "--objective executions", "--keep t1 --exclude t2"]:
        arguments = f"minimize suite.csv --products products.csv --export-lp out.lp {options}"
        optimum = report(folder, binary, arguments)["objective"]
        model = highspy.Highs()
        model.setOptionValue("output_flag", False)
        model.readModel(str(folder / "out.lp"))
        model.run()
        expect(f"HiGHS agrees on {options}", round(model.getObjectiveValue()), optimum)


def check_explore(folder: Path, binary: str) -> None:
    """The new bug passes every old test, and a composed test exposes it."""
    python = [sys.executable, "-m"]
    run(folder, *python, "coverage", "run", "run_tests.py", "--table", "old.csv")
    run(folder, "git", "apply", "cache.diff")
    run(folder, sys.executable, "run_tests.py", "--table", "new.csv")
    command = [binary, "explore", ".coverage", "--diff", "cache.diff", "--json"]
    command += ["--old", "old.csv", "--new", "new.csv", "--rounds", "1", "--resume", "saved.json"]
    command += ["--", sys.executable, "run_tests.py"]
    runs = [subprocess.run(command, cwd=folder, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (json.loads(own.stdout) for own in runs)
    expect("explore fails", runs[0].returncode, 1)
    expect(
        "it composes", first["failures"][0]["tests"], ["__main__.test_total", "__main__.test_clear"]
    )
    expect("it resumes", (first["finished"], second["rounds"]), (False, 2))


def check_selection(scratch: Path, binary: str) -> None:
    """No test whose outcome changes is missed on known edits of sqlparse."""
    data = Path(os.environ["SUITECUT_DATA"])
    name, pip = "sqlparse-0.5.3", [sys.executable, "-m", "pip", "download", "--no-deps"]
    run(scratch, *pip, "--no-binary", "sqlparse", name.replace("-", "=="))
    run(scratch, "tar", "xf", f"{name}.tar.gz")
    coverage, edits = data / "coverage" / name / "coverage.sqlite.gz", data / "selection" / name
    ours = theirs = 0
    for edit, truth in json.loads((edits / "truth.json").read_text()).items():
        tests = report(scratch / name, binary, f"select {coverage} --diff {edits / edit}.diff")[
            "tests"
        ]
        expect(f"{edit} misses nothing", set(truth["outcome_changed"]) - set(tests), set())
        if set(truth["outcome_changed"]) <= set(truth["testmon_selected"]):
            ours, theirs = ours + len(tests), theirs + len(truth["testmon_selected"])
        if "comment-only" in edit:
            expect("a comment selects nothing", tests, [])
    expect(f"{ours} tests are no more than testmon's {theirs}", ours <= theirs, True)


def main() -> None:
    binary = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(shutil.copytree(DATA, Path(scratch) / "data"))
        check_pytest(data / "pytest-example", binary)
        check_explore(data / "cart", binary)
        check_selection(Path(scratch), binary)
        check_lp_export(data / "ticket-machine", binary)


if __name__ == "__main__":
    main()
