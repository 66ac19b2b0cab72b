"""Random edits of Python and C sources, of every kind that `select` must follow."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Edit:
    """Puts `text` in place of the characters from `start` to `end`."""

    kind: str
    start: int
    end: int
    text: str

    def apply(self, source: str) -> str:
        return source[: self.start] + self.text + source[self.end :]


def other_constant(node: ast.AST) -> str | None:
    value = node.value if isinstance(node, ast.Constant) else None
    if isinstance(value, bool):
        return repr(not value)
    return (
        repr(value + 1)
        if isinstance(value, int)
        else repr(value + "x")
        if isinstance(value, str)
        else None
    )


class PythonEdits:
    """`early` has the lines that ran at import time."""

    def __init__(self, source: str, early: set[int], is_test: bool) -> None:
        self.source, self.early, self.is_test = source, early, is_test
        self.lines = source.splitlines(keepends=True)
        self.tree = ast.parse(source)

    def offset(self, line: int, column: int) -> int:
        return sum(map(len, self.lines[: line - 1])) + len(
            self.lines[line - 1].encode()[:column].decode()
        )

    def replace(self, kind: str, node: ast.expr | ast.stmt | ast.arg, text: str) -> Edit:
        end = self.offset(node.end_lineno or 0, node.end_col_offset or 0)
        return Edit(kind, self.offset(node.lineno, node.col_offset), end, text)

    def constants(self, kind: str, root: ast.AST) -> Iterator[Edit]:
        if not any(isinstance(node, ast.JoinedStr) for node in ast.walk(root)):
            for node in ast.walk(root):
                if isinstance(node, ast.Constant) and (text := other_constant(node)):
                    yield self.replace(kind, node, text)

    def __iter__(self) -> Iterator[Edit]:
        for node in ast.walk(self.tree):
            if isinstance(node, ast.FunctionDef):
                yield from self.of_function(node)
            elif isinstance(node, ast.Module | ast.ClassDef):
                kind = "constant" if isinstance(node, ast.Module) else "class attribute"
                for inner in node.body:
                    if isinstance(inner, ast.Assign | ast.AnnAssign) and inner.value:
                        yield from self.constants(kind, inner.value)
            if isinstance(node, ast.ClassDef) and not self.is_test:
                yield from self.overrides(node)

    def overrides(self, node: ast.ClassDef) -> Iterator[Edit]:
        bases = {ast.unparse(base) for base in node.bases}
        classes = [own for own in self.tree.body if isinstance(own, ast.ClassDef)]
        inherited = [own for base in classes if base.name in bases for own in base.body]
        names = [own.name for own in inherited if isinstance(own, ast.FunctionDef)]
        end, indent = self.offset(node.end_lineno or 0, 10**6), " " * node.body[0].col_offset
        for name in [*names, "__bool__"]:
            yield Edit("override", end, end, f"{indent}def {name}(*_, **__): return False\n")

    def of_function(self, function: ast.FunctionDef) -> Iterator[Edit]:
        if self.is_test:
            kind = "test" if function.name.startswith("test") else "fixture or helper"
            for statement in function.body:
                if not isinstance(statement, ast.Expr):
                    yield from self.constants(kind, statement)
            return
        for default in function.args.defaults:
            yield from self.constants("default argument", default)
        if len(arguments := function.args.args) > 2:
            first, second = (self.replace("", own, "") for own in arguments[1:3])
            parts = [
                (second.start, second.end),
                (first.end, second.start),
                (first.start, first.end),
            ]
            yield Edit(
                "signature", first.start, second.end, "".join(self.source[a:b] for a, b in parts)
            )
        start = self.offset(function.lineno, function.col_offset) + len("def ")
        yield Edit("rename", start, start, "other_")
        is_cached = any("cache" in ast.unparse(own) for own in function.decorator_list)
        for node in [inner for own in function.body for inner in ast.walk(own)]:
            runs_once = is_cached or getattr(node, "lineno", 0) in self.early
            body, deletion, insertion = (
                ["run once"] * 3 if runs_once else ["body", "deletion", "insertion"]
            )
            if isinstance(node, ast.If):
                yield self.replace(body, node.test, f"not ({ast.unparse(node.test)})")
            elif isinstance(node, ast.Return | ast.Assign) and node.value:
                yield from self.constants(body, node.value)
            if isinstance(node, ast.Assign | ast.AugAssign | ast.Raise):
                yield Edit(
                    deletion,
                    self.offset(node.lineno, 0),
                    self.offset(node.end_lineno or 0, 10**6),
                    "",
                )
            if isinstance(node, ast.Assign):
                end = self.offset(node.end_lineno or 0, 10**6)
                yield Edit(
                    insertion,
                    end,
                    end,
                    f"{' ' * node.col_offset}{ast.unparse(node.targets[0])} = None\n",
                )


C_EDITS = [
    ("body", r"(?<=[\w)\]] )==(?= )", "!="),
    ("body", r"&&", "||"),
    ("body", r"(?<=[+-] )1\b", "2"),
    ("deletion", r"(?m)^ +[*\w\[\]]+( = .*|\+\+|--|\(.*\));\n", ""),
    ("insertion", r"(?m)^ +(\w+) = .*;\n", r"\g<0>\1 = 0;\n"),
    ("macro", r"(?m)^(#define \w+) \d\d+", r"\1 4"),
    ("macro", r'(?m)^(#define \w+) ".*"', r'\1 "n"'),
    ("#if", r"(?m)^#if (.*)", r"#if !(\1)"),
    ("signature", r"\(char\* (\w+), const char\* (\w+),", r"(char* \2, const char* \1,"),
]


def c_edits(source: str) -> Iterator[Edit]:
    for kind, pattern, text in C_EDITS:
        for match in re.finditer(pattern, source):
            yield Edit(kind, match.start(), match.end(), match.expand(text))
