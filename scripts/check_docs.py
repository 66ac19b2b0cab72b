#!/usr/bin/env python3
"""Run every `sh` block of the README and the manual, with a suitecut binary on the PATH.

A comment before a block says where it runs: `<!-- run in FOLDER -->`, or with `, after: COMMAND`.
It gets a copy of that folder under git. A line whose comment says `exits N` must do so.

python scripts/check_docs.py target/release/suitecut
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"(?:<!-- run in ([^ ,]+)(?:, after: (.*))? -->\n)?```sh\n((?s:.*?))```")
COMMIT = (
    "git init -q; git add .; git -c user.name=docs -c user.email=docs@example.test commit -qm start"
)


def run_block(binary: Path, folder: str, before: str, script: str) -> str | None:
    """What the block printed, if it failed."""
    script = re.sub(
        r"(?m)^(.*?) +# exits (\d).*", r"code=0; \1 || code=$?; test $code = \2", script
    )
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("data", "scripts"):
            shutil.copytree(ROOT / name, Path(scratch, name))
        for manifest in Path(scratch).rglob("Cargo.toml.in"):
            manifest.rename(manifest.with_suffix(""))
        done = subprocess.run(
            ["bash", "-euxo", "pipefail", "-c", "\n".join([COMMIT, before, script])],
            cwd=Path(scratch, folder),
            env={**os.environ, "PATH": f"{binary.parent}{os.pathsep}{os.environ['PATH']}"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    return done.stdout if done.returncode else None


def main() -> None:
    binary = Path(sys.argv[1]).resolve()
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        for folder, before, script in BLOCK.findall(page.read_text()):
            if not folder:
                sys.exit(f"{page.name}: no comment says where this runs:\n{script}")
            if output := run_block(binary, folder, before, script):
                sys.exit(f"{page.name}: this example fails:\n{output[-3000:]}")
            print(f"ok: {page.name}: {script.splitlines()[0]}", flush=True)


if __name__ == "__main__":
    main()
