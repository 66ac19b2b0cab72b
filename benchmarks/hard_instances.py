#!/usr/bin/env python3
"""Run the hard set-cover instances: NRE to NRH and rail alone, and Steiner and PACE beside peers.

Alone, suitecut has two threads. Beside RC2, CP-SAT, HiGHS and SCIP, everything has one and 60 s.
Once a peer has proved an instance, the others are not run. The peers take about an hour, so their
answers are kept in --peers, and are run only where that file has none.
"""

from __future__ import annotations

import csv
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from timing import BINARY, arguments, run

PEERS = {"rc2": "RC2", "cpsat": "CP-SAT", "highs": "HiGHS", "scip": "SCIP"}
LIMIT = 60


def minimize(binary: Path, row: dict[str, str], threads: int, limit: int) -> tuple[Any, float]:
    """The report, and the time on the clock."""
    options = ["--format", row["format"], "--threads", threads, "--time-limit", limit]
    start = time.perf_counter()
    output, _ = run(binary, "minimize", row["path"], *options, "--json")
    return json.loads(output), time.perf_counter() - start


def outcome(report: Any, seconds: float) -> str:
    proved = f"proved in {seconds:.2f} s"
    return f"{report['objective']} | " + (
        proved if report["status"] == "optimal" else f"≥ {report['lower_bound']}"
    )


def peer_answers(row: dict[str, str], kept: Path) -> list[Any]:
    earlier = map(json.loads, kept.read_text().splitlines() if kept.exists() else [])
    answers = {own["peer"]: own for own in earlier if own["input"] == row["input"]}
    for peer in PEERS:
        if peer in answers or any(own["proven"] for own in answers.values()):
            continue
        script = [sys.executable, Path(__file__).with_name("peers.py"), row["path"]]
        options = ["--format", "hgr", "--solver", peer, "--time-limit", LIMIT]
        try:
            answer = json.loads(
                run(*script, *options, timeout=LIMIT + (2 if peer == "rc2" else 30))[0]
            )
        except subprocess.TimeoutExpired:
            answer = {"proven": False, "objective": None}
        answers[peer] = {**answer, "peer": peer, "input": row["input"]}
        with kept.open("a") as out:
            print(json.dumps(answers[peer]), file=out)
    return [own for own in answers.values() if own["objective"] is not None]


def alone(binary: Path, rows: list[dict[str, str]]) -> None:
    print("| Instance | Limit | Best known | suitecut | Its bound |\n|---|--:|--:|--:|---|")
    for row in rows:
        limit = LIMIT if row["format"] == "rail" else LIMIT // 2
        result = outcome(*minimize(binary, row, 2, limit))
        print(f"| {row['name']} | {limit} s | {row['best_known']} | {result} |", flush=True)


def beside_peers(binary: Path, rows: list[dict[str, str]], kept: Path) -> None:
    print("| Instance | suitecut | Its bound | Best peer | Its cover | Its bound |")
    print("|---|--:|---|---|--:|---|")
    for row in rows:
        best = min(peer_answers(row, kept), key=lambda own: (not own["proven"], own["objective"]))
        bound = f"proved in {best['solve_s']:.2f} s" if best["proven"] else "not proved"
        cells = [outcome(*minimize(binary, row, 1, LIMIT)), PEERS[best["peer"]], best["objective"]]
        print(f"| {row['name']} | {' | '.join(map(str, cells))} | {bound} |", flush=True)


def threads(binary: Path, rows: list[dict[str, str]]) -> None:
    print("| Instance | One thread | Two | Ratio |\n|---|--:|--:|--:|")
    for row in rows:
        (first, one), (second, two) = (minimize(binary, row, count, 600) for count in (1, 2))
        if first != second:
            sys.exit(f"{row['name']}: the result depends on the threads")
        if one > 1:
            print(f"| {row['name']} | {one:.2f} s | {two:.2f} s | {one / two:.2f} |", flush=True)


def main() -> None:
    parser = arguments(__doc__, "holds datasets.csv")
    parser.add_argument("part", choices=["alone", "peers", "threads"])
    parser.add_argument("--peers", type=Path, default=BINARY.parent.parent / "peers.jsonl")
    args = parser.parse_args()
    with (args.folder / "datasets.csv").open() as table:
        rows = list(csv.DictReader(table))
    for row in rows:
        row.update(path=args.folder / row["input"], name=Path(row["input"]).name.split(".")[0])

    def named(*starts: str) -> list[dict[str, str]]:
        return [row for row in rows if row["name"].startswith(starts)]

    if args.part == "alone":
        alone(args.binary, named("scpnr", "rail"))
    elif args.part == "threads":
        threads(args.binary, named("scpnre", "scpnrf", "exact_005", "exact_084", "rail516"))
    else:
        beside_peers(args.binary, named("stn", "exact_"), args.peers)


if __name__ == "__main__":
    main()
