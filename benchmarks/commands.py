#!/usr/bin/env python3
"""Time each command, reader and report on generated inputs of 10, 2,000 and 20,000 tests.

Times are on the clock, and memory is the peak resident size. A search gets one second, so for
those that do not finish the time also shows how well the limit is kept. It needs GNU time.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from generated import write_all
from timing import BINARY

SIZES = (10, 2_000, 20_000)
CALLS = [
    "minimize suite.csv",
    "minimize coverage.info --costs junit.xml",
    "minimize coverage.db",
    "minimize coverage.suitecut --emit nextest",
    "minimize xml",
    "minimize go",
    "minimize suite.csv --html page.html --shards 8",
    "minimize suite.csv --proof proof",
    "minimize suite.csv --algorithm ilp",
    "minimize suite.csv --budget 2000",
    "minimize suite.csv --target 95",
    "minimize suite.csv --redundancy 2",
    "minimize line.csv --model model.uvl",
    "verify suite.csv --suite all.txt",
    "verify suite.csv --rerun coverage.info",
    "compare suite.csv -o /dev/null --algorithms greedy,hgs,gre,delayed-greedy",
    "select coverage.info --repo src --diff change.diff",
    "model analyze model.uvl",
    "model count model.uvl",
    "model sample model.uvl",
    "generate machine.fsm",
    "simulate spec.lsc",
]


def measure(binary: Path, folder: Path, call: str) -> tuple[float, float]:
    """Seconds and megabytes. Ending without a verdict is an answer too."""
    command = ["time", "-f", "%M", "-o", "memory", str(binary), *call.split(), "--time-limit=1"]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    seconds = time.perf_counter() - start
    if done.returncode not in (0, 3):
        sys.exit(f"{call}: {done.stderr.decode()}")
    return seconds, int((folder / "memory").read_text().split()[-1]) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=BINARY)
    binary = parser.parse_args().binary.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(size)) for size in SIZES]
        for folder, size in zip(folders, SIZES, strict=True):
            write_all(folder, size)
        print("| Call | 10 | 2,000 | 20,000 | Memory |\n|---|--:|--:|--:|--:|")
        for call in CALLS:
            small = min(measure(binary, folders[0], call)[0] for _ in range(3))
            (usual, less), (large, more) = (measure(binary, own, call) for own in folders[1:])
            cells = (
                f"{1000 * small:.0f} ms | {usual:.3f} s | {large:.2f} s | {less:.0f}, {more:.0f} MB"
            )
            print(f"| `{call}` | {cells} |", flush=True)


if __name__ == "__main__":
    main()
