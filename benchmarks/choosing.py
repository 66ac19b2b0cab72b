#!/usr/bin/env python3
"""Time --budget, --target and --redundancy beside HiGHS, a thread each, and compare the answers.

The budget is half the least suite, the target 95%, and the redundancy 2. suitecut is charged its
whole process, and HiGHS only its solve call, on a model whose equal rows are merged.
"""

from __future__ import annotations

import json
import math
import sys
import time
from collections import Counter
from pathlib import Path

import highspy
from peers import Instance, guess_format, read
from timing import arguments, run

AIMS = ("budget", "target", "redundancy")
QUICK = ("nemo-sed-cov", "nemo-make-cov", "fastr-gzip-branch", "scp41")


def highs(instance: Instance, aim: str, value: int, limit: float) -> tuple[int | None, float]:
    """The pairs within a budget or else the least cost, if it is proved, and the CPU time."""
    model = highspy.Highs()
    options = {"output_flag": False, "threads": 1, "time_limit": limit, "mip_rel_gap": 0.0}
    for name, setting in options.items():
        model.setOptionValue(name, setting)
    chosen = [model.addBinary() for _ in instance.costs]
    cost = model.qsum(own * test for own, test in zip(instance.costs, chosen, strict=True))
    pairs = []
    for row, weight in Counter(map(tuple, instance.rows)).items():
        times = model.qsum(chosen[test] for test in row)
        if aim == "redundancy":
            model.addConstr(times >= min(value, len(row)))
        else:
            is_covered = model.addVariable(0, 1)
            model.addConstr(times >= is_covered)
            pairs.append(weight * is_covered)
    if aim == "budget":
        model.addConstr(cost <= value)
    elif aim == "target":
        model.addConstr(model.qsum(pairs) >= math.ceil(len(instance.rows) * value / 100))
    start = time.process_time()
    model.minimize(-model.qsum(pairs) if aim == "budget" else cost)
    is_proved = model.getModelStatus() == highspy.HighsModelStatus.kOptimal
    optimum = abs(round(model.getInfo().objective_function_value)) if is_proved else None
    return optimum, time.process_time() - start


def compare(binary: Path, path: Path, aim: str, limit: float) -> tuple[bool, float, bool, float]:
    """For suitecut and then HiGHS: whether it proved the optimum, and its time."""
    kind = guess_format(path) or ""
    command = [binary, "minimize", path, "--format", "orlib" if kind == "orlib" else "lists"]
    command += ["--threads", 1, "--time-limit", limit, "--json"]
    value = {"target": 95, "redundancy": 2}.get(aim)
    value = value or json.loads(run(*command)[0])["objective"] // 2
    output, seconds = run(*command, f"--{aim}", value)
    report = json.loads(output)
    keys = ("covered", "covered_upper_bound") if aim == "budget" else ("lower_bound", "objective")
    low, high = (report[key] for key in keys)
    optimum, peer_seconds = highs(read(path, kind), aim, value, limit)
    if optimum is not None and not low <= optimum <= high:
        sys.exit(f"{path.name}, {aim}: HiGHS proves {optimum}, suitecut {low} to {high}")
    line = (
        f"{path.name} {aim}: {low} to {high} in {seconds:.3f} s; {optimum} in {peer_seconds:.3f} s"
    )
    print(line, file=sys.stderr)
    return report["status"] == "optimal", seconds, optimum is not None, peer_seconds


def main() -> None:
    parser = arguments(__doc__, "holds suites/ and orlib/")
    parser.add_argument("--time-limit", type=float, default=10)
    parser.add_argument("--quick", action="store_true", help="only a few, which must be proved")
    args = parser.parse_args()
    groups = {
        "real suites": sorted((args.folder / "suites").glob("*.gz")),
        "OR-Library 4 to 6": sorted((args.folder / "orlib").glob("scp[456][0-9]*")),
    }
    print("| Inputs | Aim | Proved | suitecut | HiGHS proved | Its time | Median ratio |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for group, found in groups.items():
        paths = [path for path in found if not args.quick or path.name.startswith(QUICK)]
        if not paths:
            parser.error(f"{args.folder} holds no {group}")
        for aim in AIMS:
            runs = [compare(args.binary, path, aim, args.time_limit) for path in paths]
            proved, own, peer_proved, peer = map(sum, zip(*runs, strict=True))
            ratio = sorted(theirs / ours for _, ours, _, theirs in runs)[len(runs) // 2]
            cells = f"{proved} of {len(runs)} | {own:.1f} s | {peer_proved} | {peer:.1f} s"
            print(f"| {group} | {aim} | {cells} | {ratio:.1f} |", flush=True)
            if args.quick and proved < len(runs):
                sys.exit(f"{group}, {aim}: not all were proved")


if __name__ == "__main__":
    main()
