#!/usr/bin/env python3
"""Have VeriPB check suitecut's proofs, and time writing and checking them.

python benchmarks/proofs.py FOLDER [--quick]

`veripb` must be on the path. With --quick the larger inputs are left out.
"""

from __future__ import annotations

import csv
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from timing import arguments, run

TICKETS = Path(__file__).parent.parent / "data/ticket-machine"

# A group, the inputs, and the options of the search.
Case = tuple[str, list[object], list[object]]


def rows(table: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(table.read_text().splitlines()))


def real_cases(data: Path, is_quick: bool) -> Iterator[Case]:
    tickets: list[object] = [TICKETS / "suite.csv", "--products", TICKETS / "products.csv"]
    for options in [
        "",
        "--objective executions",
        "--keep t1 --exclude t2",
        "--exclude t7 --accept-loss",
    ]:
        yield "ticket machine", tickets, [*options.split()]
    for folder in sorted(path for path in (data / "coverage").iterdir() if path.is_dir()):
        if (folder / "products.csv").exists():
            for objective in ["tests", "executions"]:
                yield (
                    "coverage",
                    [folder, "--products", folder / "products.csv"],
                    ["--objective", objective],
                )
        for file in folder.glob("coverage.sqlite.gz"):
            yield "coverage", [file], []
            yield "coverage", [file, "--costs", folder / "junit.xml.gz"], []
    for row in rows(data / "setcover/datasets.csv"):
        inputs: list[object] = [data / "setcover" / row["input"], "--format", row["format"]]
        if re.search(r"scp[46a]1\b|stn27|stn45" if is_quick else r"scp[4-6a-e]\d", row["input"]):
            yield "set cover" if is_quick else "OR-Library 4 to E", inputs, []
        elif "scpnrg1" in row["input"] and is_quick:
            yield "stopped early", inputs, ["--time-limit", 0.3]
        elif row["input"].startswith("suites") and not is_quick:
            yield "real suites", inputs, ["--time-limit", 1]
    for row in rows(data / "product-lines/datasets.csv"):
        if not is_quick or re.match("minepump|cpterminal|ageRR", row["input"]):
            inputs = [
                data / "product-lines" / row["input"],
                "--model",
                data / "product-lines" / row["model"],
            ]
            yield "product lines", inputs, ["--objective", row["objective"]]


def random_cases(scratch: Path) -> Iterator[Case]:
    """Zero, fine and huge costs, several components, and kept tests."""
    for seed in range(60):
        rng, lines = random.Random(seed), ["test,cost,covers"]
        most, goals, parts = rng.choice([1, 3, 100, 10**24]), rng.randint(6, 45), rng.randint(1, 3)
        for test in range(rng.randint(10, 70) * parts):
            covers = " ".join(
                f"g{test % parts}-{goal}" for goal in rng.sample(range(goals), rng.randint(2, 5))
            )
            lines.append(f"t{test},{rng.randint(seed % 4 > 0, most) * (1 + test % parts)},{covers}")
        (scratch / "random.csv").write_text("\n".join(lines))
        yield "random", [scratch / "random.csv"], [*["--keep", "t1"] * (seed % 3 == 0)]


def veripb(folder: Path) -> tuple[str | None, float]:
    """The bounds that it verifies, if it does, and its seconds."""
    start = time.perf_counter()
    result = subprocess.run(
        ["veripb", "problem.opb", "proof.pbp"], cwd=folder, capture_output=True, text=True
    )
    found = re.search(r"s VERIFIED BOUNDS (\d+ <= obj <= \d+)", result.stdout)
    return found[1] if found and result.returncode == 0 else None, time.perf_counter() - start


def check_tampering(binary: Path, data: Path, folder: Path) -> None:
    run(
        binary,
        "minimize",
        data / "setcover/orlib/scp61.txt.gz",
        "--format",
        "orlib",
        "--proof",
        folder,
    )
    if not veripb(folder)[0]:
        sys.exit("the proof fails before it is changed")
    for what, name, pattern, text in [
        (
            "a changed multiplier",
            "proof.pbp",
            r"(@k\d+ pol @budget \d+ \* @r\d+ )\d+",
            r"\g<1>99999999999",
        ),
        ("a dropped branch", "proof.pbp", r"(@c0 rup 1 ~b0 >= 1 : ~) @c\d+", r"\1"),
        ("a raised bound", "proof.pbp", r"BOUNDS 138 : @bound 138", "BOUNDS 139 : @bound 139"),
        ("a changed cost", "problem.opb", r"min: \d+ x1 ", "min: 0 x1 "),
    ]:
        original = (folder / name).read_text()
        changed, count = re.subn(pattern, text, original)
        (folder / name).write_text(changed)
        if not count or veripb(folder)[0]:
            sys.exit(f"{what} is not caught")
        (folder / name).write_text(original)


def main() -> None:
    parser = arguments(__doc__, "holds coverage, setcover and product-lines")
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    groups: defaultdict[str, list[tuple[float, ...]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "proof"
        check_tampering(options.binary, options.folder, folder)
        for cases in [real_cases(options.folder, options.quick), random_cases(Path(scratch))]:
            for group, inputs, search in cases:
                command = [options.binary, "minimize", *inputs, *search, "--json"]
                (plain, without), (output, logging) = (
                    run(*command),
                    run(*command, "--proof", folder),
                )
                report, (bounds, checking) = json.loads(output), veripb(folder)
                lower, upper = map(int, re.findall(r"\d+", bounds or "1 0"))
                is_optimal = report["status"] == "optimal"
                if lower > upper or (lower == upper) != (
                    report["lower_bound"] == report["objective"]
                ):
                    sys.exit(f"VeriPB finds {bounds} for {command}")
                if is_optimal and json.loads(plain)["lower_bound"] > report["objective"]:
                    sys.exit(f"the optimum differs with a proof for {command}")
                if not is_optimal and "--time-limit" not in search:
                    sys.exit(f"no optimum is proved for {command}")
                rechecking = run(options.binary, "verify", *inputs, "--proof", folder)[1]
                size = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
                groups[group].append((without, logging, size, checking, rechecking, is_optimal))
                print(
                    Path(str(inputs[0])).name,
                    *search,
                    *(f"{own:.3f}" for own in groups[group][-1]),
                    file=sys.stderr,
                )
    print("| Inputs | Proved | Without | With | Largest | VeriPB | Longest | Longest `verify` |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for group, results in groups.items():
        a, b, sizes, checks, rechecks, proved = zip(*results, strict=True)
        cells = [group, f"{sum(proved)} of {len(results)}", f"{sum(a):.2f} s", f"{sum(b):.2f} s"]
        cells += [f"{max(sizes):.1f} MB"]
        cells += [f"{own:.1f} s" for own in [sum(checks), max(checks), max(rechecks)]]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
