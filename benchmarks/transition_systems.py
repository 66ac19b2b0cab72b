"""A featured transition system and its products, read without any of suitecut's code."""

from __future__ import annotations

import ast
import functools
import itertools
import random
import re
import xml.etree.ElementTree as ElementTree
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pysat.solvers import Solver
from timing import parse_dimacs, read_text

Product = frozenset[str]


@dataclass(frozen=True)
class Transition:
    id: str
    source: str
    target: str
    condition: str


class System:
    def __init__(self, path: Path) -> None:
        root = ElementTree.parse(path).getroot()
        self.start = root.findtext("{*}start", "").strip()
        self.exits: dict[str, list[Transition]] = defaultdict(list)
        self.transitions: dict[str, Transition] = {}
        for state in root.iterfind(".//{*}state"):
            for element in state:
                number = str(len(self.transitions) + 1)
                source, target = state.attrib["id"], element.attrib["target"]
                transition = Transition(number, source, target, element.get("fexpression", ""))
                self.transitions[number] = transition
                self.exits[source].append(transition)
        self.conditions = {transition.condition for transition in self.transitions.values()}
        self.names, _, self.clauses = parse_dimacs(read_text(path.with_suffix(".splot.dimacs")))

    def products(self, most: int, sample: int) -> tuple[list[Product], bool]:
        """All products if there are at most `most`, or else a sample; and whether they are all."""
        with Solver(name="minisat22", bootstrap_with=self.clauses) as solver:
            listed = list(itertools.islice(solver.enum_models(), most + 1))
        is_all = len(listed) <= most
        models = listed if is_all else itertools.islice(self.random_models(), sample)
        named = self.names.items()
        return [frozenset(name for name, v in named if v in model) for model in models], is_all

    def random_models(self) -> Iterator[list[int]]:
        """Distinct models, from those with nearly no optional feature to those with nearly all."""
        rng = random.Random(0)
        with Solver(name="minisat22", bootstrap_with=self.clauses) as solver:
            while True:
                density, chosen = rng.random(), list[int]()
                for variable in rng.sample(list(self.names.values()), len(self.names)):
                    literal = variable if rng.random() < density else -variable
                    chosen.append(literal if solver.solve([*chosen, literal]) else -literal)
                solver.add_clause([-literal for literal in chosen])
                yield chosen

    def shortest_paths(self, product: Product) -> dict[str, tuple[str, ...]]:
        """A shortest path to each transition that `product` reaches."""
        true = {condition for condition in self.conditions if holds(condition, product)}
        to_state: dict[str, tuple[str, ...]] = {self.start: ()}
        paths, queue = {}, [self.start]
        for state in queue:
            for transition in self.exits[state]:
                if transition.condition in true:
                    paths[transition.id] = (*to_state[state], transition.id)
                    if transition.target not in to_state:
                        to_state[transition.target] = paths[transition.id]
                        queue.append(transition.target)
        return paths

    def conditions_of(self, path: list[str]) -> set[str]:
        """The conditions of a path, which is checked to be one."""
        steps = [self.transitions[step] for step in path]
        if [step.source for step in steps] != [self.start] + [step.target for step in steps[:-1]]:
            raise ValueError(f"{path} is not a path from the start")
        return {step.condition for step in steps}


@functools.cache
def parse(condition: str) -> ast.expr:
    """Python's `+` and `-` bind equally, as VIBeS's `&&` and `||` do."""
    text = re.sub(r"\|+", "-", re.sub("&+", "+", condition)).replace("!", "~")
    return ast.parse(text.strip(), mode="eval").body


def holds(condition: str, product: Product) -> bool:
    def value(node: ast.expr) -> bool:
        if isinstance(node, ast.BinOp):
            sides = value(node.left), value(node.right)
            return all(sides) if isinstance(node.op, ast.Add) else any(sides)
        if isinstance(node, ast.UnaryOp):
            return not value(node.operand)
        return ast.unparse(node) in product or ast.unparse(node) == "true"

    return not condition or value(parse(condition))
