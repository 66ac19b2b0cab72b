#!/usr/bin/env python3
"""Time `suitecut model` beside flamapy and pyganak, and check its samples with python-sat.

A peer that passes --patience is stopped, and charged that long.

    python benchmarks/feature_models.py FOLDER analyze products count sample
"""

from __future__ import annotations

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from pysat.solvers import Solver
from timing import arguments, parse_dimacs, read_text, run, run_repeatedly

# eCos is left out: flamapy takes its XML for a void model.
ANALYZED = [
    "financialservices01",
    "busybox_1_18_0",
    "automotive01",
    "linux_2_6_33_3",
    "automotive02_v4",
]


def table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def ask_peer(args: argparse.Namespace, question: str, name: str, text: str) -> tuple[Any, float]:
    """The peer's answer, or None if it took too long, and its seconds."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / name
        path.write_text(text)
        script = Path(__file__).with_name("model_peers.py")
        try:
            output, _ = run(sys.executable, script, question, path, timeout=args.patience + 2)
        except subprocess.TimeoutExpired:
            return None, args.patience
    answer, seconds = json.loads(output.splitlines()[-1])
    return answer, seconds


def compare(name: str, own: tuple[object, float], peer: tuple[object, float]) -> None:
    if peer[0] is not None and peer[0] != own[0]:
        sys.exit(f"{name}: suitecut says {own[0]}, and the peer {peer[0]}")
    over = "> " if peer[0] is None else ""
    print(
        f"| {name} | {own[1]:.3f} s | {over}{peer[1]:.2f} s | {over}{peer[1] / own[1]:.0f} |",
        flush=True,
    )


def analyze(args: argparse.Namespace) -> None:
    print("| Model | suitecut | flamapy | Ratio |\n|---|--:|--:|--:|")
    for name in ANALYZED:
        path = next(args.folder.glob(f"featureide/{name}.xml*"))
        # flamapy cannot read a model that has descriptions, so both get it without.
        text = re.sub(r"<description>.*?</description>", "", read_text(path), flags=re.DOTALL)
        with tempfile.NamedTemporaryFile("w") as file:
            print(text, file=file, flush=True)
            output, seconds = run_repeatedly(args.binary, "model", "analyze", file.name, "--json")
        own = [len(json.loads(output)[key]) for key in ("core", "dead")]
        answer, peer = ask_peer(args, "analyze", "model.xml", text)
        compare(name, (own, seconds), (answer and answer[:2], peer))


def products(args: argparse.Namespace) -> None:
    print("| Model | suitecut | flamapy's BDD | Ratio |\n|---|--:|--:|--:|")
    path = args.folder / "featureide/tankwar.xml"
    output, seconds = run_repeatedly(args.binary, "model", "products", path)
    compare(
        "tankwar",
        (output.count("\n") - 1, seconds),
        ask_peer(args, "products", path.name, read_text(path)),
    )


def count(args: argparse.Namespace) -> None:
    print("| Model | suitecut | pyganak | Ratio |\n|---|--:|--:|--:|")
    own_total = peer_total = 0.0
    for name in (row["file"] for row in table(args.folder / "expected.csv") if row["products"]):
        output, own = run(args.binary, "model", "count", args.folder / name)
        cnf, _ = run(args.binary, "model", "cnf", args.folder / name)
        peer = ask_peer(args, "count", "model.dimacs", cnf)
        compare(name, (output.strip(), own), peer)
        own_total, peer_total = own_total + own, peer_total + peer[1]
    print(f"| total | {own_total:.2f} s | {peer_total:.1f} s | {peer_total / own_total:.0f} |")


def check_pairwise(cnf: str, sample_table: str) -> int:
    """The sample's size, once every product is valid and every absent pair impossible."""
    solver = Solver(name="minisat22", bootstrap_with=parse_dimacs(cnf)[2])
    header, *rows = csv.reader(sample_table.splitlines())
    holders = {sign * feature: 0 for feature in range(1, len(header)) for sign in (1, -1)}
    for index, row in enumerate(rows):
        literals = [feature if row[feature] == "1" else -feature for feature in range(1, len(row))]
        if not solver.solve(literals):
            sys.exit(f"the product {row[0]} is not valid")
        for literal in literals:
            holders[literal] |= 1 << index
    possible = [literal for literal in holders if solver.solve([literal])]
    for first in possible:
        implied = set(solver.propagate([first])[1])
        for second in possible:
            absent = not holders[first] & holders[second] and -second not in implied
            if absent and first <= second and solver.solve([first, second]):
                sys.exit(f"no product has the pair {first}, {second}")
    return len(rows)


def sample(args: argparse.Namespace) -> None:
    print("| Model | Size | Time | YASA, 15 min | SamplingCA | Best known |")
    print("|---|--:|--:|--:|--:|--:|")
    for row in table(args.folder / "pairwise-published.csv"):
        published = [row["yasa_15min_best_of_5"], row["samplingca_min"]]
        if any(published):
            path = args.folder / row["file"]
            output, seconds = run(args.binary, "model", "sample", path)
            size = check_pairwise(run(args.binary, "model", "cnf", path)[0], output)
            best = min(
                (int(row[key]) for key in ("samplns_3h_best", "sammy_best") if row[key]), default=""
            )
            print(
                f"| {row['file']} | {size} | {seconds:.1f} s | {' | '.join(published)} | {best} |",
                flush=True,
            )


def main() -> None:
    parts = {"analyze": analyze, "products": products, "count": count, "sample": sample}
    parser = arguments(__doc__, "holds the models, expected.csv and pairwise-published.csv")
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--patience", type=float, default=20, metavar="SECONDS")
    args = parser.parse_args()
    for part in args.parts:
        parts[part](args)
        print()


if __name__ == "__main__":
    main()
