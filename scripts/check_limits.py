#!/usr/bin/env python3
"""Check that outsized input is refused under caps on memory and time, and failed writes are safe.

python scripts/check_limits.py target/release/suitecut
"""

from __future__ import annotations

import gzip
import resource
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

MEMORY = 2 << 30
SECONDS = 10
DEEP = 200_000


def bomb(start: str, filler: str) -> bytes:
    """Four gigabytes in a few megabytes."""
    return gzip.compress(start.encode()) + gzip.compress(filler.encode() * (1 << 22)) * 1024


def nested(opening: str, closing: str, inner: str = "") -> str:
    return opening * DEEP + inner + closing * DEEP


FEATURES = "features\n R\n  optional\n   A\n"
MODEL, MACHINE = "model analyze in", "machine draw in"
XML_MODEL = '<featureModel><struct><feature name="A"/></struct>'
XML_MODEL += "<constraints><rule>{}</rule></constraints></featureModel>"

# Each has a name, a call, its input, and whether an answer is as good as a refusal.
CASES: list[tuple[str, str, str | bytes, bool]] = [
    ("orlib header", "minimize in --format orlib", "19000000 19000000\n1\n", False),
    ("rail header", "minimize in --format rail", "4000000000 4000000000\n", False),
    ("hgr header", "minimize in", "p hs 19000000 19000000\n1\n", False),
    ("DIMACS header", MODEL, "p cnf 2000000000 1\n1 0\n", False),
    ("DIMACS variable", MODEL, "p cnf 1 1\n2000000000 0\n", False),
    ("cardinality", MODEL, "features\n R\n  [4000000000..*]\n   A\n", True),
    ("domain", MACHINE, "var n: 0..4000000000000 = 0\nstart A\na: A -> A\n", True),
    (
        "import cycle",
        "model analyze in.uvl",
        f"imports\n in as again\n{FEATURES}   again.R\n",
        False,
    ),
    ("table bomb", "minimize in", bomb("test,covers\n", "\n"), False),
    ("line bomb", "minimize in", bomb("TN:a\nSF:", "a"), False),
    ("JSON bomb", "minimize in", bomb('{"files":', " "), False),
    ("model bomb", MODEL, bomb("features\n", " "), False),
    ("chart bomb", "simulate in", bomb("", "\n"), False),
    (
        "entities",
        MODEL,
        '<!DOCTYPE a [<!ENTITY b "&b;&b;">]>' + XML_MODEL.format("<var>&b;</var>"),
        False,
    ),
    ("deep JSON", "minimize in", '{"files":' + nested("[", "]") + "}", False),
    ("deep GraphWalker", MACHINE, '{"models":' + nested("[", "]") + "}", False),
    ("deep XML rule", MODEL, XML_MODEL.format(nested("<not>", "</not>", "<var>A</var>")), True),
    ("deep constraint", MODEL, f"{FEATURES}constraints\n {nested('!(', ')', 'A')}\n", True),
    ("deep attribute", MODEL, f"features\n R {nested('{a ', '}', '1')}\n", False),
    ("deep guard", MACHINE, f"start A\na: A -> A when {nested('!(', ')', 'true')}\n", True),
    (
        "deep chart",
        "simulate in",
        f"chart C when {{ true }} then {{ {nested('loop { ', '}')} }}",
        False,
    ),
]


def run(
    binary: Path, folder: Path, call: str, file_size: int = -1
) -> subprocess.CompletedProcess[str]:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)

    command = [str(binary), *call.split(), "--threads=2"]
    return subprocess.run(command, cwd=folder, preexec_fn=cap, capture_output=True, text=True)


def failed_writes(binary: Path, folder: Path) -> list[str]:
    """A limit on the size of files stands for a full disk."""
    rows = "".join(f"test number {test},goal{test}\n" for test in range(20_000))
    (folder / "in").write_text(f"test,covers\n{rows}")
    faults = []
    for option in ["-o old.txt", "-o old.json", "--html old.html", "--export-lp old.lp"]:
        earlier = folder / option.split()[1]
        earlier.write_text("earlier")
        done = run(binary, folder, f"minimize in {option}", file_size=4096)
        if (
            done.returncode != 2
            or earlier.read_text() != "earlier"
            or any(folder.glob(".suitecut*"))
        ):
            faults.append(f"a full disk, with {option}: {done.stderr}")
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [binary, "minimize", "in"], cwd=folder, stdout=pipe, stderr=pipe
    ) as child:
        assert child.stdout and child.stderr
        child.stdout.close()
        if child.stderr.read() or child.wait() != 0:
            faults.append("a closed pipe is not passed over quietly")
    return faults


def main() -> None:
    binary = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        faults = failed_writes(binary, folder)
        for name, call, content, may_answer in CASES:
            for file in ("in", "in.uvl"):
                (folder / file).write_bytes(
                    content.encode() if isinstance(content, str) else content
                )
            done = run(binary, folder, call)
            print(f"{name}: {done.returncode} {done.stderr[:110]!r}")
            is_refused = done.returncode == 2 and "help:" in done.stderr and not done.stdout
            if not is_refused and not (may_answer and done.returncode in (0, 1)):
                faults.append(f"{name}: exit {done.returncode}")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
