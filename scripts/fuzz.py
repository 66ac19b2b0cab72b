#!/usr/bin/env python3
"""Fuzz every reader with cargo-fuzz, which must be installed: python scripts/fuzz.py SECONDS

What it finds is in target/fuzz/artifacts. Once it is fixed, copy it to tests/fuzz/corpus, which
`cargo test` replays. The first byte of an input chooses the reader: see tests/fuzz/readers.rs.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MANIFEST = """\
[package]
name = "fuzz"
edition = "2024"
metadata.cargo-fuzz = true

[dependencies]
libfuzzer-sys = "0.4"
suitecut.path = "../.."

[[bin]]
name = "readers"
path = "../../tests/fuzz/target.rs"

[profile.dev]
opt-level = 1
debug = "line-tables-only"

[workspace]
"""
EXAMPLES = {
    "c": ["ticket-machine/suite.csv", "heuristics/first.csv"],
    "p": ["ticket-machine/products.csv"],
    "m": ["ticket-machine/model.uvl"],
    "b": ["ticket-machine/machine.fsm"],
    "s": ["flights/flights.lsc"],
    "d": ["cart/cache.diff"],
    "t": ["ticket-machine/suite.csv"],
}


def main() -> None:
    folder = ROOT / "target/fuzz"
    corpus = shutil.copytree(
        ROOT / "tests/fuzz/corpus", folder / "corpus/readers", dirs_exist_ok=True
    )
    for reader, names in EXAMPLES.items():
        for name in names:
            seed = reader.encode() + (ROOT / "data" / name).read_bytes()
            (corpus / f"{reader}-{Path(name).name}").write_bytes(seed)
    (folder / "Cargo.toml").write_text(MANIFEST)
    shutil.copy(ROOT / "Cargo.lock", folder)
    command = [
        "cargo",
        "fuzz",
        "run",
        "--dev",
        "--sanitizer=none",
        f"--fuzz-dir={folder}",
        "readers",
        "--",
    ]
    limits = [f"-max_total_time={sys.argv[1]}", "-max_len=4096", "-timeout=5", "-rss_limit_mb=2048"]
    carry_on = ["-fork=1", "-ignore_crashes=1", "-ignore_timeouts=1", "-ignore_ooms=1"]
    with tempfile.TemporaryDirectory() as scratch:
        environment = {**os.environ, "TMPDIR": scratch, "RAYON_NUM_THREADS": "1"}
        subprocess.run([*command, *limits, *carry_on], cwd=ROOT, env=environment, check=True)
    sys.exit(any((folder / "artifacts/readers").iterdir()))


if __name__ == "__main__":
    main()
