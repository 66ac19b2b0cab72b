#!/usr/bin/env python3
"""Time `minimize --model` beside a plain loop of python-sat and HiGHS, a thread each.

The loop solves the rows known so far, asks SAT for each goal for a product on which the chosen
tests lose it, adds those rows, and repeats. It reads conditions that are conjunctions of literals.
It is charged its loop alone, and suitecut its whole process.

    python benchmarks/product_lines.py FOLDER
"""

from __future__ import annotations

import csv
import json
import sys
import time
from pathlib import Path

from peers import Instance, build_highs
from pysat.solvers import Solver
from timing import arguments, parse_dimacs, read_text, run_repeatedly


def baseline(suite: Path, model: Path, objective: str) -> tuple[int, float]:
    names, variables, clauses = parse_dimacs(read_text(model))
    tests = list(csv.DictReader(read_text(suite).splitlines()))
    costs = [int(test["cost"]) if objective == "cost" else 1 for test in tests]
    started = time.process_time()
    solver = Solver(name="cadical153", bootstrap_with=clauses)
    # Test i runs on a product exactly when the variable `runs + i` is true there.
    runs = variables + 1
    goals: dict[str, list[int]] = {}
    for index, test in enumerate(tests):
        words = test["condition"].replace("&", " ").split()
        literals = [-names[word[1:]] if word[0] == "!" else names[word] for word in words]
        solver.append_formula([[-(runs + index), literal] for literal in literals])
        solver.add_clause([runs + index, *(-literal for literal in literals)])
        for goal in set(test["covers"].split()):
            goals.setdefault(goal, []).append(index)
    coverers = sorted({tuple(indices) for indices in goals.values()})
    switches = runs + len(tests)
    for number, indices in enumerate(coverers):
        solver.add_clause([-(switches + number), *(runs + index for index in indices)])

    rows: set[tuple[int, ...]] = set()
    chosen: set[int] = set()
    while True:
        known = len(rows)
        for number, indices in enumerate(coverers):
            absent = [-(runs + index) for index in indices if index in chosen]
            if solver.solve([switches + number, *absent]):
                values = solver.get_model()
                rows.add(tuple(index for index in indices if values[runs + index - 1] > 0))
        if len(rows) == known:
            return sum(costs[index] for index in chosen), time.process_time() - started
        answer = build_highs(Instance(costs, [list(row) for row in sorted(rows)]), 1, 3600)()
        chosen = set(answer.chosen or [])


def main() -> None:
    args = arguments(__doc__, "holds datasets.csv, with input, model and objective").parse_args()
    print(
        "| Suite | Objective | Optimum | suitecut | Plain loop | Ratio |\n|---|---|--:|--:|--:|--:|"
    )
    own_total = peer_total = 0.0
    for row in csv.DictReader(read_text(args.folder / "datasets.csv").splitlines()):
        suite, model, objective = (
            args.folder / row["input"],
            args.folder / row["model"],
            row["objective"],
        )
        options = ["--model", model, "--objective", objective, "--threads", 1, "--json"]
        output, own = run_repeatedly(args.binary, "minimize", suite, *options)
        report, (optimum, peer) = json.loads(output), baseline(suite, model, objective)
        if (report["status"], report["objective"]) != ("optimal", optimum):
            sys.exit(f"{suite.name}: the loop proves {optimum}, and suitecut does not")
        own_total, peer_total = own_total + own, peer_total + peer
        cells = f"{objective} | {optimum} | {own:.3f} s | {peer:.2f} s | {peer / own:.0f}"
        print(f"| {suite.name.split('.')[0]} | {cells} |", flush=True)
    print(f"| total | | | {own_total:.2f} s | {peer_total:.0f} s | {peer_total / own_total:.0f} |")


if __name__ == "__main__":
    main()
