#!/usr/bin/env python3
"""Check `generate` on VIBeS's transition systems, and set it beside a path for each goal.

python benchmarks/behaviour_models.py FOLDER [--check-only]
"""

from __future__ import annotations

import csv
import json
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from timing import arguments, run
from transition_systems import Product, System, holds

MOST_LISTED = 5000
SAMPLED = 1000


def check(system: System, table: Path, products: list[Product]) -> None:
    """Each test's condition is exact, and each product's tests take all that it reaches."""
    with table.open() as file:
        rows = list(csv.DictReader(file))
    tests = [(row["condition"], row["path"].split()) for row in rows]
    needs = [system.conditions_of(path) for _, path in tests]
    for product in products:
        true = {condition for condition in system.conditions if holds(condition, product)}
        stated = {condition: holds(condition, product) for condition in dict(tests)}
        covered: set[str] = set()
        for (condition, path), needed in zip(tests, needs, strict=True):
            if stated[condition] != (needed <= true):
                sys.exit(f"the condition `{condition}` is wrong on {sorted(product)}")
            covered.update(path if stated[condition] else [])
        if missed := system.shortest_paths(product).keys() - covered:
            sys.exit(f"{sorted(missed)} are missed on {sorted(product)}")


def write_baseline(system: System, products: list[Product], table: Path) -> None:
    """For each product and goal that no earlier path covers there, a shortest path."""
    needs_by_goal: dict[str, list[set[str]]] = {goal: [] for goal in system.transitions}
    lines = ["test,path"]
    for product in sorted(products, key=lambda product: (len(product), sorted(product))):
        true = {condition for condition in system.conditions if holds(condition, product)}
        for goal, path in system.shortest_paths(product).items():
            if not any(needed <= true for needed in needs_by_goal[goal]):
                needs_by_goal[goal].append(system.conditions_of(list(path)))
                lines.append(f"p{len(lines)},{' '.join(path)}")
    table.write_text("\n".join(lines))


def main() -> None:
    parser = arguments(__doc__, "holds NAME.fts, NAME.splot.xml and NAME.splot.dimacs")
    parser.add_argument("--check-only", action="store_true")
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*.fts"), key=lambda path: path.stat().st_size)
    if not paths:
        sys.exit(f"there are no .fts files in {options.folder}")

    def report(*command: object) -> tuple[Any, float]:
        output, seconds = run(options.binary, *command, "--json")
        return json.loads(output), seconds

    ratios: dict[str, list[float]] = {}
    print("| System | Checked on | Tests | Time | Steps | Time | Removal | Then replace | Time |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for path in paths:
        system, model = System(path), ["--model", path.with_suffix(".splot.xml")]
        products, is_all = system.products(MOST_LISTED, SAMPLED)
        cells, ours = [path.stem, f"{'all ' * is_all}{len(products)}"], []
        with tempfile.TemporaryDirectory() as scratch:
            table = Path(scratch) / "suite.csv"
            for objective in ["tests", "cost"]:
                made, seconds = report(
                    "generate", path, *model, "--objective", objective, "-o", table
                )
                check(system, table, products)
                bound = "" if made["status"] == "optimal" else f" (≥ {made['lower_bound']})"
                cells += [f"{made['objective']}{bound}", f"{seconds:.3f} s"]
                ours.append(made["objective"])
            if not options.check_only:
                write_baseline(system, products, table)
                for name, limit in [("removal", 0), ("replace", "inf")]:
                    command = ["replace", table, "--machine", path, *model, "--time-limit", limit]
                    theirs, seconds = report(*command)
                    cells.append(f"{theirs['objective']} / {theirs['steps']}")
                    ratios.setdefault(f"tests after {name}", []).append(
                        ours[0] / theirs["objective"]
                    )
                    ratios.setdefault(f"steps after {name}", []).append(ours[1] / theirs["steps"])
                cells.append(f"{seconds:.3f} s")
        print(f"| {' | '.join(cells)} |", flush=True)
    for name, values in ratios.items():
        print(f"{name}: {statistics.geometric_mean(values):.2f}, at most {max(values):.2f}")


if __name__ == "__main__":
    main()
