#!/usr/bin/env python3
"""Take projects through record, minimize, emit, a real run and `verify --rerun`, and time `record`.

The projects come from PyPI, crates.io and Debian's source packages. `record` is timed on its second
run, with --fresh, beside the second run of a plain loop, so that neither is charged for compiling.
It needs pytest-cov, cargo-nextest, LLVM's tools for this Rust, CMake, GCC and Go.
"""

from __future__ import annotations

import argparse
import csv
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path

from runners import RUNNERS, Features, Project
from timing import BINARY

DATA = Path(__file__).resolve().parent.parent / "data"


def fetch_pypi(shell: Project, name: str) -> Path:
    shell.call(sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", "toolz", name)
    shell.call("tar", "xf", next(shell.folder.glob("*.tar.gz")))
    return shell.folder / name.replace("==", "-")


def fetch_crate(shell: Project, name: str) -> Path:
    shell.call("cargo", "init", "--name=fetch", "--vcs=none")
    shell.call("cargo", "add", name.replace("@", "@="))
    shell.call("cargo", "vendor")
    return Path(shutil.move(shell.folder / "vendor" / name.split("@")[0], shell.scratch / "crate"))


def fetch_debian(shell: Project, name: str) -> Path:
    shell.call("apt-get", "source", name)
    return next(path for path in shell.folder.iterdir() if path.is_dir())


def copy_example(shell: Project, name: str) -> Path:
    folder = Path(shutil.copytree(DATA / name, shell.folder / name))
    for manifest in folder.glob("Cargo.toml.in"):
        manifest.rename(folder / "Cargo.toml")
    return folder


Subject = tuple[str, Callable[[Project, str], Path], str, list[str]]
REAL: list[Subject] = [
    ("pytest", fetch_pypi, "toolz==1.0.0", []),
    ("cargo", fetch_crate, "semver@1.0.26", []),
    ("ctest", fetch_debian, "cjson", ["ENABLE_CJSON_UTILS", "ENABLE_LOCALES", "BUILD_SHARED_LIBS"]),
    ("go", fetch_debian, "golang-github-spf13-pflag", []),
]
EXAMPLES: list[Subject] = [
    ("pytest", copy_example, "pytest-example", []),
    ("cargo", copy_example, "cargo-example", ["child"]),
    ("ctest", copy_example, "c-example", ["CHILD", "NIGHT", "CAP"]),
    ("go", copy_example, "go-example", []),
]


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{what}: found {found}, wanted {wanted}")


def write_products(path: Path, features: list[str]) -> dict[str, Features | None]:
    """Every combination of the features, or one product without a name."""
    rows = {f"p{number}": own for number, own in enumerate(product((0, 1), repeat=len(features)))}
    with path.open("w") as out:
        csv.writer(out).writerows([["product", *features], *([name, *rows[name]] for name in rows)])
    named = {name: dict(zip(features, map(bool, own), strict=True)) for name, own in rows.items()}
    return {**named} if features else {"": None}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Trip:
    def __init__(self, binary: Path, subject: Subject, scratch: Path) -> None:
        preset, fetch, self.name, features = subject
        (scratch / "download").mkdir()
        folder = fetch(Project(scratch / "download", scratch, None), self.name)
        self.binary, self.scratch, self.shell = binary, scratch, Project(folder, scratch, None)
        products = write_products(scratch / "products.csv", features)
        self.record = [
            "record",
            preset,
            *(["--products", scratch / "products.csv"] * bool(features)),
        ]
        self.runners = {
            name: RUNNERS[preset](folder, Path(tempfile.mkdtemp(dir=scratch)), own)
            for name, own in products.items()
        }
        self.emit = ["--emit", RUNNERS[preset].emit]

    def suitecut(self, *arguments: object) -> str:
        return self.shell.call(self.binary, *arguments)

    def run(self, file: Path, expected: Callable[[str], int]) -> Path:
        """Runs each product's own file, which must select that many tests."""
        coverage = Path(tempfile.mkdtemp(dir=self.scratch))
        for name, runner in self.runners.items():
            own = file.with_suffix(f".{name}{file.suffix}") if name else file
            ran = runner.run(own, coverage / f"{name or 'all'}.cov")
            expect(f"{self.name}: the tests that {own.name} runs", ran, expected(name))
        return coverage

    def round_trip(self, file: str) -> str:
        recorded = json.loads(self.suitecut(*self.record, "--json"))
        expect(f"{self.name}: failures", recorded["failed"], [])
        keep = self.scratch / file
        minimize = ["minimize", "coverage.suitecut", *self.emit, "-o", keep, "--json"]
        report = json.loads(self.suitecut(*minimize))
        coverage = self.run(
            keep, lambda name: len(report.get("plan", {}).get(name, report["tests"]))
        )
        verdict = self.suitecut("verify", "coverage.suitecut", "--rerun", coverage, "--json")
        expect(f"{self.name}: lost", json.loads(verdict)["lost"], [])
        expect(f"{self.name}: fewer tests", len(report["tests"]) < recorded["tests"], True)
        cells = [self.name, len(self.runners), recorded["tests"], len(report["tests"])]
        return " | ".join(map(str, [*cells, report["full_suite"]["pairs"], 0]))

    def timed(self) -> str:
        def loop() -> None:
            for runner in self.runners.values():
                runner.loop()

        loop()
        own, plain = seconds(lambda: self.suitecut(*self.record, "--fresh")), seconds(loop)
        return f"{own:.2f} s | {plain:.2f} s | {own / plain:.2f}"

    def check_edges(self, file: str) -> None:
        """No test, a stale name, and `select` with a test that the recording does not know."""
        runner, keep = next(iter(self.runners.values())), self.scratch / file
        header, *lines = (self.shell.folder / "coverage.suitecut").read_text().splitlines()
        report = json.loads(self.suitecut("minimize", "coverage.suitecut", "--json"))
        first = json.dumps(max(report["tests"], key=lambda name: len(name.split()[-1])))
        stale = self.scratch / "stale.suitecut"
        stale.write_text("\n".join([header, *lines]).replace(first, first[:-1] + 'Gone"'))

        def ran(*arguments: object) -> int:
            self.suitecut(*arguments, *self.emit, "-o", keep)
            return runner.run(keep, self.scratch / "unused")

        expect(f"{self.name}: no test", ran("minimize", stale, "--budget", 0), 0)
        expect(f"{self.name}: a stale name", ran("minimize", stale), len(report["tests"]) - 1)
        (self.scratch / "empty.diff").touch()
        select = ["select", stale, "--diff", self.scratch / "empty.diff"]
        expect(f"{self.name}: an unknown test", ran(*select), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=list(RUNNERS))
    parser.add_argument("--binary", type=Path, default=BINARY)
    parser.add_argument("--examples", action="store_true", help="use our own, and time nothing")
    args = parser.parse_args()
    print("| Runner | Project | Products | Tests | Kept | Pairs | Lost | `record` | Loop | Ratio |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for subject in EXAMPLES if args.examples else REAL:
        if subject[0] not in args.presets:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            trip = Trip(args.binary.resolve(), subject, Path(scratch))
            cells = trip.round_trip("keep.txt")
            if args.examples:
                trip.check_edges("keep.py" if subject[0] == "pytest" else "keep.txt")
            if args.examples and subject[0] == "cargo":
                trip.round_trip("keep.toml")
            print(
                f"| {subject[0]} | {cells} | {'| |' if args.examples else trip.timed()} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
