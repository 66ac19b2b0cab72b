"""Projects to edit: how each is measured, and which of its tests pass."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from edits import Edit, PythonEdits, c_edits

TIMEOUT = 25


def call(
    folder: Path, *command: object, timeout: float | None = None
) -> subprocess.CompletedProcess[str]:
    path = os.pathsep.join([str(folder / "src"), str(folder)])
    environment = os.environ | {
        "PYTHONPATH": path,
        "PYTHONDONTWRITEBYTECODE": "1",
        "COVERAGE_CORE": "ctrace",
    }
    words = [str(word) for word in command]
    return subprocess.run(
        words,
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
    )


class PythonProject:
    """An unpacked source distribution, named `package-version`."""

    def __init__(self, folder: Path, data: Path) -> None:
        self.folder, self.data = folder, data
        self.package = folder.name.split("-")[0]
        self.inputs: list[object] = [data / "coverage.sqlite"]

    def pytest(self, *options: object, timeout: float | None = None) -> list[str]:
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            "-o",
            "addopts=",
            "-W",
            "ignore",
            *options,
        ]
        return call(self.folder, *command, timeout=timeout).stdout.splitlines()

    def measure(self) -> None:
        self.pytest(
            f"--cov={self.package}",
            "--cov-context=test",
            "--cov-report=",
            f"--cov-config={os.devnull}",
        )
        shutil.move(self.folder / ".coverage", self.data / "coverage.sqlite")
        self.pytest("--testmon")
        for file in self.folder.glob(".testmondata*"):
            shutil.move(file, self.data)

    def passing(self) -> set[str]:
        lines = self.pytest("-rp", "--tb=no", "--continue-on-collection-errors", timeout=TIMEOUT)
        return {line.removeprefix("PASSED ") for line in lines if line.startswith("PASSED ")}

    def testmon(self) -> tuple[list[str], float]:
        """What pytest-testmon selects, and how long that takes."""
        for file in self.data.glob(".testmondata*"):
            shutil.copy(file, self.folder)
        start = time.perf_counter()
        lines = self.pytest("--testmon", "--collect-only")
        seconds = time.perf_counter() - start
        for file in self.folder.glob(".testmondata*"):
            file.unlink()
        return [line for line in lines if "::" in line], seconds

    def edits(self) -> Iterator[tuple[Path, Edit]]:
        query = """select path, numbits from line_bits join file on file.id = file_id
            join context on context.id = context_id where context = ''"""
        early = {
            Path(path).resolve(): {
                line for line in range(8 * len(bits)) if bits[line // 8] >> line % 8 & 1
            }
            for path, bits in sqlite3.connect(self.data / "coverage.sqlite").execute(query)
        }
        for file in sorted(self.folder.rglob("*.py")):
            is_test = "tests" in file.relative_to(self.folder).parts
            if is_test or file.resolve() in early:
                for edit in PythonEdits(
                    file.read_text(), early.get(file.resolve(), set()), is_test
                ):
                    yield file, edit


DRIVER = """
#include "ini.h"
static int show(void* user, const char* section, const char* name, const char* value) {
    return printf("[%s] %s=%s\\n", section, name ? name : "-", value ? value : "-") < 120;
}
int main(int count, char** words) { printf("%d\\n", ini_parse(words[1], show, 0)); }
"""

FEATURES = {
    "INI_ALLOW_MULTILINE": "10101010",
    "INI_ALLOW_BOM": "11001100",
    "INI_ALLOW_INLINE_COMMENTS": "11110000",
    "INI_USE_STACK": "10010110",
    "INI_ALLOW_REALLOC": "01100001",
    "INI_STOP_ON_FIRST_ERROR": "00111100",
    "INI_ALLOW_NO_VALUE": "01011010",
    "INI_CALL_HANDLER_ON_NEW_SECTION": "00100101",
}


class Inih:
    """inih in eight configurations. A test parses an example file, and must print the same."""

    def __init__(self, folder: Path, data: Path) -> None:
        self.folder, self.data = folder, data
        self.inputs: list[object] = [data / "coverage", "--products", data / "products.csv"]
        self.outputs: dict[str, str] = {}

    def runs(self, *options: str) -> Iterator[tuple[str, str, str]]:
        """Each product and test, with its output. Nothing runs unless all products compile."""
        (self.data / "driver.c").write_text(DRIVER)
        for product in range(8):
            flags = [f"-D{name}={values[product]}" for name, values in FEATURES.items()]
            sources = ["driver.c", self.folder / "ini.c", f"-I{self.folder}"]
            if call(
                self.data, "cc", "-w", *options, *flags, *sources, "-o", f"p{product}"
            ).returncode:
                raise subprocess.SubprocessError
        for product in range(8):
            for test in sorted(self.folder.glob("tests/*.ini")):
                result = call(self.data, f"./p{product}", test, timeout=1)
                yield f"p{product}", test.stem, f"{result.returncode} {result.stdout}"

    def measure(self) -> None:
        rows = [
            ",".join([f"p{own}", *(values[own] for values in FEATURES.values())])
            for own in range(8)
        ]
        (self.data / "products.csv").write_text(
            "\n".join([",".join(["product", *FEATURES]), *rows])
        )
        (self.data / "coverage").mkdir()
        for product, test, _ in self.runs("--coverage"):
            counts = self.data / f"{product}-ini.gcda"
            lines = json.loads(call(self.data, "gcov", "-tj", counts).stdout)["files"][0]["lines"]
            counts.unlink()
            record = "".join(f"DA:{line['line_number']},{line['count']}\n" for line in lines)
            with (self.data / f"coverage/{product}.info").open("a") as file:
                file.write(f"TN:{test}\nSF:ini.c\n{record}end_of_record\n")

    def passing(self) -> set[str]:
        outputs = {f"{test} on {product}": output for product, test, output in self.runs()}
        self.outputs = self.outputs or outputs
        return {name for name, output in outputs.items() if output == self.outputs[name]}

    def edits(self) -> Iterator[tuple[Path, Edit]]:
        for file in [self.folder / "ini.c", self.folder / "ini.h"]:
            for edit in c_edits(file.read_text()):
                yield file, edit
