"""What the benchmarks share: their arguments, their inputs, and CPU time."""

from __future__ import annotations

import argparse
import gzip
import resource
import statistics
import subprocess
from pathlib import Path

REPEATS = 5
BINARY = Path(__file__).parent.parent / "target/release/suitecut"


def arguments(description: str | None, folder: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, help=folder)
    parser.add_argument("--binary", type=Path, default=BINARY)
    return parser


def run(*command: object, timeout: float | None = None) -> tuple[str, float]:
    """What a command prints, and the CPU seconds of its whole process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(
        [str(word) for word in command], check=True, capture_output=True, text=True, timeout=timeout
    ).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run_repeatedly(*command: object) -> tuple[str, float]:
    """Like `run`, with the median time of several runs."""
    runs = [run(*command) for _ in range(REPEATS)]
    return runs[0][0], statistics.median(seconds for _, seconds in runs)


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


def parse_dimacs(text: str) -> tuple[dict[str, int], int, list[list[int]]]:
    """The named variables, the number of all variables, and the clauses, which have a line each."""
    lines = [line.split() for line in text.splitlines() if line.strip()]
    names = {words[2]: int(words[1]) for words in lines if words[0] == "c" and words[1].isdigit()}
    variables = next(int(words[2]) for words in lines if words[0] == "p")
    return names, variables, [list(map(int, words[:-1])) for words in lines if words[0] not in "cp"]
