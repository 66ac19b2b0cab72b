#!/usr/bin/env python3
"""Make breaking edits in real projects, and check what `select` and pytest-testmon choose.

python benchmarks/selection.py WORK PROJECT...

A project is an unpacked Python source distribution, or inih. It is copied into WORK, where the
edits and their failing tests are kept, so a second run only selects again.
"""

from __future__ import annotations

import ast
import itertools
import json
import random
import shutil
import subprocess
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from edits import Edit
from subjects import Inih, PythonProject, call
from timing import arguments

EDITS = 55
Project = PythonProject | Inih


def find_breaking_edits(project: Project) -> list[Any]:
    """Takes the kinds in turn. Edits that break nothing, do not compile or hang are passed over."""
    passing, by_kind = project.passing() & project.passing(), defaultdict(list)
    for file, edit in project.edits():
        by_kind[edit.kind].append((file, edit))
    for edits in by_kind.values():
        random.Random(0).shuffle(edits)
    found = []
    for file, edit in filter(None, itertools.chain(*itertools.zip_longest(*by_kind.values()))):
        source = file.read_text()
        file.write_text(edit.apply(source))
        try:
            if file.suffix == ".py":
                ast.parse(file.read_text())
            if failing := sorted(passing - project.passing()):
                found.append(
                    {
                        "file": str(file),
                        "edit": vars(edit),
                        "failing": failing,
                        "loads": len(failing) < len(passing),
                    }
                )
        except (SyntaxError, subprocess.SubprocessError):
            pass
        finally:
            file.write_text(source)
        if len(found) == EDITS:
            break
    return found


def prepare(original: Path, work: Path) -> tuple[Project, list[Any]]:
    folder, data = work / original.name, work / f"{original.name}.data"
    project = (Inih if (original / "ini.c").exists() else PythonProject)(folder, data)
    if not (data / "edits.json").exists():
        shutil.copytree(original, folder)
        data.mkdir()
        for command in ["init", "add -A", "-c user.name=- -c user.email=- commit -m original"]:
            call(folder, "git", *command.split()).check_returncode()
        project.measure()
        (data / "edits.json").write_text(json.dumps(find_breaking_edits(project)))
    return project, json.loads((data / "edits.json").read_text())


def select(binary: Path, project: Project, *options: str) -> tuple[Any, float]:
    start = time.perf_counter()
    result = call(
        project.folder, binary, "select", *project.inputs, "--since", "HEAD", "--json", *options
    )
    seconds = time.perf_counter() - start
    if result.returncode:
        raise SystemExit(result.stderr)
    return json.loads(result.stdout), seconds


def evaluate(binary: Path, project: Project, case: Any, totals: defaultdict[str, float]) -> None:
    failing = set(case["failing"])
    report, seconds = select(binary, project)
    if isinstance(project, Inih):
        for method in ["safe", "srts", "files", "all"]:
            plan = select(binary, project, "--method", method)[0].get("plan", {})
            runs = {f"{test} on {product}" for product, tests in plan.items() for test in tests}
            seen = {run.split()[0] for run in runs & failing}
            totals[f"executions of {method}"] += len(runs)
            totals[f"edits with a failing test that {method} misses"] += any(
                run.split()[0] not in seen for run in failing
            )
        return
    theirs, their_seconds = project.testmon()
    missed = failing & set(report["unaffected"])
    if not case["loads"]:
        totals["edits that keep it from loading"] += 1
        totals["of those, with no test selected"] += not report["tests"]
    elif missed:
        print(f"missed {min(missed)}: {case['file']} {case['edit']}")
    totals["edits missed"] += bool(missed) and case["loads"]
    totals["edits that testmon misses"] += not failing <= set(theirs) and case["loads"]
    if failing <= set(theirs):
        totals["tests where testmon is safe"] += len(report["tests"])
        totals["testmon's tests there"] += len(theirs)
    totals["seconds"] += seconds
    totals["testmon's seconds"] += their_seconds


def main() -> None:
    parser = arguments(__doc__, "a folder to work in")
    parser.add_argument("projects", type=Path, nargs="+")
    options = parser.parse_args()
    for original in options.projects:
        project, cases = prepare(original.resolve(), options.folder.resolve())
        totals: defaultdict[str, float] = defaultdict(float)
        for case in cases:
            file = Path(case["file"])
            source = file.read_text()
            file.write_text(Edit(**case["edit"]).apply(source))
            try:
                evaluate(options.binary.resolve(), project, case, totals)
            finally:
                file.write_text(source)
        kinds = Counter(case["edit"]["kind"] for case in cases)
        print(f"{original.name}: {len(cases)} edits, {dict(kinds)}")
        print(
            "".join(f"  {name}: {value:g}\n" for name, value in totals.items()), end="", flush=True
        )


if __name__ == "__main__":
    main()
