#!/usr/bin/env python3
"""Run `simulate` beside SPIN on two-phase commit and Kanban, each written both ways.

python benchmarks/state_spaces.py [--check-only]
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from timing import BINARY, run

REPEATS = 3


@dataclass
class System:
    """Variables `Object.name` from 0 to a maximum, with a first value; and guarded actions."""

    name: str
    states: int
    variables: dict[str, tuple[int, int]]
    actions: list[tuple[str, dict[str, str]]]


def two_phase_commit(managers: int, states: int) -> System:
    """States are 0 for working or undecided, 1 prepared, 2 committed and 3 aborted."""
    variables = {"Tm.state": (3, 0), "Net.commit": (1, 0), "Net.abort": (1, 0)}
    all_noted = " && ".join(f"Tm.noted{i} == 1" for i in range(managers))
    actions = [
        (f"Tm.state == 0 && {all_noted}", {"Tm.state": "2", "Net.commit": "1"}),
        ("Tm.state == 0", {"Tm.state": "3", "Net.abort": "1"}),
    ]
    for i in range(managers):
        own, sent, noted = f"Rm.state{i}", f"Net.prepared{i}", f"Tm.noted{i}"
        variables |= {own: (3, 0), sent: (1, 0), noted: (1, 0)}
        actions += [
            (f"{own} == 0", {own: "1", sent: "1"}),
            (f"{own} == 0", {own: "3"}),
            (f"Tm.state == 0 && {sent} == 1", {noted: "1"}),
            ("Net.commit == 1", {own: "2"}),
            ("Net.abort == 1", {own: "3"}),
        ]
    return System(f"two-phase commit, {managers}", states, variables, actions)


def kanban(cards: int, states: int) -> System:
    moves = [f"{own[0]}{cell}>{own[1]}{cell}" for cell in "1234" for own in ["mb", "bm", "mo"]]
    moves += ["k1>m1", "o4>k4", "o1 k2 k3>k1 m2 m3", "o2 o3 k4>k2 k3 m4"]
    actions = []
    for move in moves:
        taken, given = ([f"Cell{p[1]}.{p[0]}" for p in side.split()] for side in move.split(">"))
        writes = {p: f"{p} - 1" for p in taken} | {p: f"{p} + 1" for p in given}
        actions.append((" && ".join(f"{p} > 0" for p in taken), writes))
    variables = {f"Cell{c}.{p}": (cards, cards * (p == "k")) for c in "1234" for p in "kmbo"}
    return System(f"Kanban, {cards}", states, variables, actions)


def as_charts(system: System) -> str:
    objects = sorted({name.split(".")[0] for name in system.variables})
    lines = ["environment User", f"system {', '.join(objects)}"]
    lines += [
        f"var {name}: 0..{most} = {first}" for name, (most, first) in system.variables.items()
    ]
    for number, (guard, writes) in enumerate(system.actions):
        message = f"User -> {objects[0]}: a{number}"
        body = "; ".join(f"{name} := {value}" for name, value in writes.items())
        lines += [
            f"event {message}",
            f"chart A{number} when {{ {message}; {guard} }} then {{ {body} }}",
        ]
    events = " | ".join(f"a{number}" for number in range(len(system.actions)))
    return "\n".join([*lines, "grammar {", "Run -> Move Run | empty", f"Move -> {events}", "}"])


def as_promela(system: System) -> str:
    lines = [
        f"{'bit' if most == 1 else 'byte'} {name} = {first};"
        for name, (most, first) in system.variables.items()
    ]
    lines.append("active proctype run_() { do")
    for guard, writes in system.actions:
        body = "; ".join(f"{name} = {value}" for name, value in writes.items())
        lines.append(f":: d_step {{ {guard} -> {body} }}")
    return "\n".join([*lines, "od }"]).replace(".", "_")


def measure(folder: str, *command: object) -> tuple[str, float, float]:
    """The output, and the least wall-clock seconds and peak megabytes of a few runs."""
    timed = ["/usr/bin/time", "-f", "%e %M", *map(str, command)]
    runs = [
        subprocess.run(timed, cwd=folder, check=True, capture_output=True, text=True)
        for _ in range(REPEATS)
    ]
    seconds, kilobytes = zip(*(map(float, own.stderr.split()[-2:]) for own in runs), strict=True)
    return runs[0].stdout, max(min(seconds), 0.01), min(kilobytes) / 1024


def run_spin(folder: str, system: System, order: str) -> tuple[float, float, float]:
    """The seconds of the whole run and of the search, and the search's megabytes."""
    (Path(folder) / "model.pml").write_text(as_promela(system))
    # With -o2, variables that are never read stay in the state.
    generating = measure(folder, "spin", "-o2", "-a", "model.pml")[1]
    options = ["-O2", "-w", "-DSAFETY", "-DNOREDUCE", *order.split()]
    compiling = measure(folder, "gcc", *options, "-o", "pan", "pan.c")[1]
    depth = 100 if order else system.states
    table = max(system.states.bit_length() + 1, 16)
    output, verifying, memory = measure(
        folder, "./pan", "-E", "-n", f"-m{depth + 1000}", f"-w{table}"
    )
    if re.findall(r"(\d+) states, stored", output) != [str(system.states)]:
        sys.exit(f"SPIN's count is not {system.states} on {system.name}:\n{output}")
    return generating + compiling + verifying, verifying, memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=BINARY)
    parser.add_argument("--check-only", action="store_true", help="all published counts, no SPIN")
    options = parser.parse_args()
    commits = [two_phase_commit(*own) for own in [(3, 288), (5, 8832), (8, 1745408)]]
    kanbans = [kanban(*own) for own in enumerate([160, 4600, 58400, 454475, 2546432], 1)]
    print("| System | States | suitecut | Memory | SPIN | Its search | Its memory | Ratios |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for system in commits + kanbans if options.check_only else [commits[-1], kanbans[-1]]:
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "spec.lsc").write_text(as_charts(system))
            command = [options.binary.resolve(), "simulate", Path(folder) / "spec.lsc", "--json"]
            output, seconds, memory = (
                (*run(*command), 0) if options.check_only else measure(folder, *command)
            )
            if (json.loads(output)["consistent"], json.loads(output)["states"]) != (
                True,
                system.states,
            ):
                sys.exit(f"{system.name} has {system.states} states, but: {output}")
            row = f"| {system.name} | {system.states} | {seconds:.2f} s |"
            if not options.check_only:
                runs = [run_spin(folder, system, order) for order in ["", "-DBFS"]]
                whole, search, least = map(min, zip(*runs, strict=True))
                row += f" {memory:.0f} MB | {whole:.2f} s | {search:.2f} s | {least:.0f} MB |"
                row += f" {seconds / whole:.2f}, {seconds / search:.2f} |"
        print(row, flush=True)


if __name__ == "__main__":
    main()
