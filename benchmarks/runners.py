"""For each preset of `record`: a real run of an emitted selection, and a plain loop over all tests.

Nothing here uses suitecut, so a run's coverage and a loop's time are independent of it.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

Features = dict[str, bool]


@dataclass
class Project:
    """A project in one configuration, with a scratch folder outside it."""

    folder: Path
    scratch: Path
    features: Features | None

    def call(self, *command: object, cwd: Path | None = None, **variables: object) -> str:
        environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
        words = [str(word) for word in command]
        done = subprocess.run(
            words, cwd=cwd or self.folder, env=environment, capture_output=True, text=True
        )
        if done.returncode != 0:
            sys.exit(f"{shlex.join(words)[:300]} failed:\n{(done.stdout + done.stderr)[-2000:]}")
        return done.stdout


class Pytest(Project):
    emit = "pytest"

    def run(self, selection: Path, coverage: Path) -> int:
        """Runs the selection, leaves its coverage in that file, and says how many tests ran."""
        pytest = [sys.executable, "-m", "pytest", "--cov=.", "--cov-report="]
        plugin = selection.suffix == ".py"
        chosen = ["-p", selection.stem] if plugin else [f"@{selection}"]
        report = self.scratch / "junit.xml"
        variables = {"COVERAGE_FILE": coverage, "PYTHONPATH": selection.parent}
        self.call(*pytest, *chosen, f"--junitxml={report}", cwd=None, **variables)
        return report.read_text().count("<testcase ")

    def loop(self) -> None:
        listing = self.call(sys.executable, "-m", "pytest", "--collect-only", "--verbosity=-1")
        for number, test in enumerate(line for line in listing.splitlines() if "::" in line):
            command = [sys.executable, "-m", "coverage", "run", "-m", "pytest", test]
            self.call(*command, COVERAGE_FILE=self.scratch / f"{number}.coverage")


class Nextest(Project):
    emit = "nextest"

    def cargo(self, *command: object) -> str:
        chosen = ",".join(name for name, is_on in (self.features or {}).items() if is_on)
        options = ["--no-default-features", f"--features={chosen}"] if self.features else []
        return self.call(
            *("cargo", *command, *options),
            RUSTFLAGS="-Cinstrument-coverage",
            CARGO_TARGET_DIR=self.scratch.parent / "target",
            LLVM_PROFILE_FILE=self.scratch / "raw/%m.profraw",
        )

    def binaries(self) -> list[str]:
        messages = self.cargo("test", "--no-run", "--message-format=json").splitlines()
        return [path for line in messages if (path := json.loads(line).get("executable"))]

    def export(self, binaries: list[str], coverage: Path) -> None:
        raw, merged = list((self.scratch / "raw").iterdir()), self.scratch / "all.profdata"
        profdata, cov = (
            os.environ.get(name.upper().replace("-", "_"), name)
            for name in ("llvm-profdata", "llvm-cov")
        )
        self.call(profdata, "merge", "-sparse", "-o", merged, *raw)
        objects = [f"-object={binary}" for binary in binaries]
        coverage.write_text(
            self.call(cov, "export", "-format=lcov", "-instr-profile", merged, *objects)
        )
        for path in raw:
            path.unlink()

    def run(self, selection: Path, coverage: Path) -> int:
        profile = ["--profile=suitecut", f"--tool-config-file=suitecut:{selection}"]
        chosen = profile if selection.suffix == ".toml" else ["-E", selection.read_text().strip()]
        self.cargo("nextest", "run", "--no-tests=pass", *chosen)
        listing = json.loads(self.cargo("nextest", "list", "--message-format=json", *chosen))
        if any(self.scratch.glob("raw/*")):
            self.export(self.binaries(), coverage)
        cases = (
            case for own in listing["rust-suites"].values() for case in own["testcases"].values()
        )
        return sum(case["filter-match"]["status"] == "matches" for case in cases)

    def loop(self) -> None:
        raw = self.scratch / "raw/%m.profraw"
        for binary in self.binaries():
            listing = self.call(binary, "--list", "--format=terse", LLVM_PROFILE_FILE=raw)
            for test in re.findall("(.*): test$", listing, re.MULTILINE):
                self.call(binary, "--exact", test, LLVM_PROFILE_FILE=raw)
                self.export([binary], self.scratch / "test.info")


class Ctest(Project):
    emit = "ctest"

    def build(self) -> Path:
        build, features = self.scratch / "build", (self.features or {}).items()
        options = [f"-D{name}={'ON' if is_on else 'OFF'}" for name, is_on in features]
        self.call("cmake", "-B", build, "-DCMAKE_BUILD_TYPE=Debug", *options, CFLAGS="--coverage")
        self.call("cmake", "--build", build, "--parallel", os.cpu_count())
        return build

    def export(self, build: Path, coverage: Path) -> None:
        counters = list(build.rglob("*.gcda"))
        coverage.write_text(self.call("gcov", "-j", "-t", *counters) if counters else "")
        for path in counters:
            path.unlink()

    def run(self, selection: Path, coverage: Path) -> int:
        build = self.build()
        output = self.call("xargs", "-a", selection, "-L1", "ctest", cwd=build)
        self.export(build, coverage)
        return len(re.findall(r"Test +#\d+:", output))

    def loop(self) -> None:
        build = self.build()
        tests = json.loads(self.call("ctest", "--show-only=json-v1", cwd=build))["tests"]
        for number in range(1, len(tests) + 1):
            self.call("ctest", "-I", f"{number},{number}", cwd=build)
            self.export(build, self.scratch / f"{number}.json")


class Go(Project):
    emit = "go"

    def run(self, selection: Path, coverage: Path) -> int:
        test = 'go test -v -vet=off -count=1 -coverpkg=./... -coverprofile="$0.$$" "$@"'
        profile = self.scratch / "profile"
        output = self.call("xargs", "-a", selection, "-L1", "sh", "-c", test, profile)
        profiles = list(self.scratch.glob("profile.*"))
        coverage.write_text("".join(path.read_text() for path in profiles))
        for path in profiles:
            path.unlink()
        return len(re.findall(r"^=== RUN +[^/\n]+$", output, re.MULTILINE))

    def loop(self) -> None:
        binary, template = (
            self.scratch / "package.test",
            "{{if or .TestGoFiles .XTestGoFiles}}{{.Dir}}{{end}}",
        )
        for folder in map(Path, self.call("go", "list", "-f", template, "./...").split()):
            self.call(
                "go", "test", "-c", "-vet=off", "-cover", "-coverpkg=./...", "-o", binary, folder
            )
            for test in self.call(binary, "-test.list=^(Test|Example|Fuzz)", cwd=folder).split():
                profile = f"-test.coverprofile={self.scratch / test}.out"
                self.call(binary, f"-test.run=^{test}$", profile, cwd=folder)


RUNNERS: dict[str, type[Pytest | Nextest | Ctest | Go]] = {
    "pytest": Pytest,
    "cargo": Nextest,
    "ctest": Ctest,
    "go": Go,
}
