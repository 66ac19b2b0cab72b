"""Seeded inputs of any size for every reader. A size is a number of tests, or of like things."""

from __future__ import annotations

import json
import random
import sqlite3
from collections.abc import Iterable
from pathlib import Path

LINES_PER_FILE = 400
Place = tuple[str, int]


def write(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines))


def coverage(size: int, rng: random.Random) -> list[list[Place]]:
    """Each test runs about 20 functions of four lines. A few are popular, and most are rare."""
    weights = [1 / (rank + 1) for rank in range(size)]
    calls = rng.choices(range(size), weights, k=20 * size)
    functions = (sorted(set(calls[test::size])) for test in range(size))
    lines = ([4 * own + line for own in called for line in range(4)] for called in functions)
    return [[(f"m{n // LINES_PER_FILE}.c", n % LINES_PER_FILE + 1) for n in own] for own in lines]


def by_file(places: list[Place]) -> dict[str, list[int]]:
    files: dict[str, list[int]] = {}
    for path, line in places:
        files.setdefault(path, []).append(line)
    return files


def write_measured(folder: Path, tests: list[list[Place]]) -> None:
    tracefile, recording = [], []
    database = sqlite3.connect(folder / "coverage.db")
    database.executescript(
        "create table coverage_schema(version); insert into coverage_schema values (7);"
        "create table file(id, path); create table context(id, context);"
        "create table arc(file_id, context_id, fromno, tono);"
    )
    paths = {path: int(path[1:-2]) for places in tests for path, _ in places}
    database.executemany("insert into file values (?, ?)", ((n, path) for path, n in paths.items()))
    for test, places in enumerate(tests):
        files, classes = by_file(places), []
        database.execute("insert into context values (?, ?)", (test, f"t{test}|run"))
        arcs = ((paths[path], test, line, line + 1) for path, line in places)
        database.executemany("insert into arc values (?, ?, ?, ?)", arcs)
        for path, lines in files.items():
            tracefile += [
                f"TN:t{test}",
                f"SF:{path}",
                *(f"DA:{n},1" for n in lines),
                "end_of_record",
            ]
            hits = "".join(f'<line number="{n}" hits="1"/>' for n in lines)
            classes.append(f'<class filename="{path}">{hits}</class>')
        write(
            folder / f"xml/t{test}.xml",
            ["<coverage><packages>", *classes, "</packages></coverage>"],
        )
        write(
            folder / f"go/t{test}.out", ["mode: set", *(f"{p}:{n}.1,{n}.9 1 1" for p, n in places)]
        )
        reached = {path: {"lines": " ".join(map(str, lines))} for path, lines in files.items()}
        run = {
            "test": f"t{test}",
            "outcome": "passed",
            "microseconds": test % 97,
            "reached": reached,
        }
        recording.append(json.dumps({"run": run}))
    database.commit()
    write(folder / "coverage.info", tracefile)
    header = '{"suitecut_recording":1,"runner":"","settings":"","goals":["line"],'
    header += '"uncommitted":{},"features":[],"products":{}}'
    end = json.dumps({"end": {"runs": len(tests), "files": {}}})
    write(folder / "coverage.suitecut", [header, *recording, end])


def write_sources(folder: Path, size: int) -> None:
    """The functions that `coverage` has lines of, and a change to a constant that some use."""
    per_file = LINES_PER_FILE // 4
    for first in range(0, size, per_file):
        functions = range(first, min(first + per_file, size))
        text = (f"int f{n}(int x) {{\n  x += K{n % 50};\n  return x;\n}}" for n in functions)
        write(folder / f"src/m{first // per_file}.c", text)
    write(folder / "src/k.h", (f"#define K{n} {n}" for n in range(50)))
    write(
        folder / "change.diff",
        ["--- a/k.h", "+++ b/k.h", "@@ -8 +8 @@", "-#define K7 7", "+#define K7 8"],
    )


def write_models(folder: Path, size: int, rng: random.Random) -> None:
    groups = max(size // 20, 2)
    tree = ["features", " Root", "  optional"]
    for group in range(groups):
        tree += [f"   G{group}", "    alternative", *(f"     F{3 * group + n}" for n in range(3))]
    near = (rng.randrange(3 * groups - 3) for _ in range(groups // 2))
    write(folder / "model.uvl", [*tree, "constraints", *(f" F{n} => !F{n + 3}" for n in near)])
    states = max(size // 5, 2)
    steps = [f"S{rng.randrange(state)} -> S{state}" for state in range(1, states)]
    steps += [
        f"S{state} -> S{end}" for state in range(1, states) for end in (0, rng.randrange(states))
    ]
    write(folder / "machine.fsm", ["start S0", *(f"t{n}: {step}" for n, step in enumerate(steps))])
    counter = f"environment U\nsystem S\nvar S.n: 0..{size * 10} = 0\nevent U -> S: up"
    chart = f"chart Up when {{\nU -> S: up\nS.n < {size * 10}\n}} then {{\nS.n := S.n + 1\n}}"
    write(folder / "spec.lsc", [counter, chart, "grammar {\nA -> up A | empty\n}"])


def write_all(folder: Path, size: int) -> None:
    rng = random.Random(size)
    tests = coverage(size, rng)
    goals = [" ".join(f"{path}:{line}" for path, line in places) for places in tests]
    write(
        folder / "suite.csv",
        ["test,cost,covers", *(f"t{n},{1 + n % 97},{own}" for n, own in enumerate(goals))],
    )
    conditions = (rng.choice(["", f"G{n % max(size // 20, 2)}"]) for n in range(size))
    rows = (
        f"t{n},{when},{own}" for n, (when, own) in enumerate(zip(conditions, goals, strict=True))
    )
    write(folder / "line.csv", ["test,condition,covers", *rows])
    write(folder / "all.txt", (f"t{test}" for test in range(size)))
    cases = (f'<testcase name="t{test}" time="0.{1 + test % 97:03}"/>' for test in range(size))
    write(folder / "junit.xml", ["<testsuite>", *cases, "</testsuite>"])
    write_measured(folder, tests)
    write_sources(folder, size)
    write_models(folder, size, rng)
