#!/usr/bin/env python3
"""Time suitecut beside HiGHS, CP-SAT and SCIP on OR-Library's sets 4 to E, a thread each.

suitecut is charged the CPU time of its whole process, and a peer only that of its solve call.
Once one peer has proved an instance, the others get no more time than it took, with a margin:
only the best peer counts.

    pip install -r benchmarks/requirements.txt
    cargo build --release
    python benchmarks/set_cover.py FOLDER
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

from timing import arguments, run, run_repeatedly

PEERS = {"cpsat": "CP-SAT", "highs": "HiGHS", "scip": "SCIP"}


def ours(binary: Path, path: Path) -> tuple[int, float]:
    output, seconds = run_repeatedly(
        binary, "minimize", path, "--format", "orlib", "--threads", 1, "--json"
    )
    report = json.loads(output)
    if report["status"] != "optimal":
        sys.exit(f"suitecut did not prove {path.name}")
    return report["objective"], seconds


def best_peer(path: Path, optimum: int) -> tuple[str, float]:
    times: dict[str, float] = {}
    for peer, name in PEERS.items():
        limit = 1.1 * min(times.values(), default=120) + 0.2
        script = [sys.executable, Path(__file__).with_name("peers.py"), path, "--format", "orlib"]
        report = json.loads(run(*script, "--solver", peer, "--time-limit", limit)[0])
        if report["proven"]:
            if report["objective"] != optimum:
                sys.exit(f"{path.name}: {name} proves {report['objective']}, suitecut {optimum}")
            times[name] = report["solve_s"]
    if not times:
        sys.exit(f"no peer proved {path.name}")
    return min(times.items(), key=lambda item: item[1])


def main() -> None:
    parser = arguments(__doc__, "holds scp41.txt and so on, or their .gz")
    args = parser.parse_args()
    paths = sorted(args.folder.glob("scp[456a-e][0-9]*"))
    if not paths:
        parser.error(f"{args.folder} holds no instance of sets 4 to E")

    print("| Instance | Optimum | suitecut | Best peer | Its time | Ratio |")
    print("|---|--:|--:|---|--:|--:|")
    own_total = peer_total = 0.0
    for path in paths:
        optimum, own = ours(args.binary, path)
        name, peer = best_peer(path, optimum)
        own_total, peer_total = own_total + own, peer_total + peer
        cells = f"{optimum} | {own:.4f} s | {name} | {peer:.3f} s | {peer / own:.0f}"
        print(f"| {path.name.split('.')[0]} | {cells} |", flush=True)
    print(f"| total | | {own_total:.3f} s | | {peer_total:.1f} s | {peer_total / own_total:.0f} |")


if __name__ == "__main__":
    main()
