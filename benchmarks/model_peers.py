#!/usr/bin/env python3
"""Ask a peer one question about a model. The last line has its answer and CPU seconds, as JSON.

Imports are not timed. flamapy reads the model itself; pyganak gets DIMACS, already parsed.

    python benchmarks/model_peers.py analyze|products|count MODEL
"""

from __future__ import annotations

import json
import sys
import time
from pathlib import Path
from typing import Any

from flamapy.metamodels.bdd_metamodel.operations import BDDConfigurations
from flamapy.metamodels.bdd_metamodel.transformations import FmToBDD
from flamapy.metamodels.fm_metamodel.transformations import FeatureIDEReader
from flamapy.metamodels.pysat_metamodel import operations
from flamapy.metamodels.pysat_metamodel.transformations import FmToPysat
from pyganak import Counter
from timing import parse_dimacs


def read(path: Path) -> Any:
    return FeatureIDEReader(str(path)).transform()


def answer(question: str, path: Path) -> tuple[object, float]:
    started = time.process_time()
    if question == "analyze":
        model = FmToPysat(read(path)).transform()
        steps = [
            operations.PySATCoreFeatures,
            operations.PySATDeadFeatures,
            operations.PySATFalseOptionalFeatures,
        ]
        return [len(step().execute(model).get_result()) for step in steps], started
    if question == "products":
        return len(
            BDDConfigurations().execute(FmToBDD(read(path)).transform()).get_result()
        ), started
    _, variables, clauses = parse_dimacs(path.read_text())
    started = time.process_time()
    counter = Counter()
    counter.new_vars(variables)
    counter.add_clauses(clauses)
    return str(counter.count()), started


if __name__ == "__main__":
    sys.setrecursionlimit(100_000)
    result, start = answer(sys.argv[1], Path(sys.argv[2]))
    print("\n" + json.dumps([result, time.process_time() - start]))
