"""Data flows one way through the folders, and each heavy library stays behind one of them."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# A folder may include itself, these, and whatever these may.
BUILDS_ON: dict[str, list[str]] = {
    "support": [],
    "logic": ["support"],
    "mpi-models": ["support"],
    "protocol-lang": ["mpi-models"],
    "program": ["logic", "mpi-models"],
    "frontend": ["program"],
    "simulator": ["program"],
    "typechecker": ["simulator", "protocol-lang"],
    "runtime": ["mpi-models"],
    "driver": ["typechecker", "frontend", "runtime"],
}

# By the start of a header's name: the only places that may include it.
LIBRARIES = {
    "z3": ("logic/",),
    "boost/spirit/": ("protocol-lang/",),
    "clang/": ("frontend/",),
    "llvm/": ("support/", "logic/", "frontend/", "driver/"),
    "CLI/": ("driver/main.cpp",),
    "httplib.h": ("driver/serve/server/",),
    "mpi.h": ("runtime/",),
}


def visible_from(folder: str) -> set[str]:
    return {folder}.union(*(visible_from(lower) for lower in BUILDS_ON[folder]))


def may_include(file: str, header: str) -> bool:
    if header.split("/")[0] in [*BUILDS_ON, "tests", ".."]:
        return header.split("/")[0] in visible_from(file.split("/")[0])
    return all(file.startswith(places) for start, places in LIBRARIES.items() if header.startswith(start))


class Includes(unittest.TestCase):
    def test_rule(self) -> None:
        self.assertTrue(may_include("simulator/run.cpp", "logic/term.h"))
        self.assertFalse(may_include("simulator/run.cpp", "typechecker/proof.h"))
        self.assertFalse(may_include("program/ir.h", "clang/AST/Decl.h"))

    def test_tree(self) -> None:
        includes = [(str(path.relative_to(ROOT)), header)
                    for folder in BUILDS_ON for path in (ROOT / folder).rglob("*")
                    if path.suffix in (".c", ".cpp", ".h")
                    for header in re.findall(r'(?m)^#include [<"](.*)[>"]', path.read_text())]
        self.assertGreater(len(includes), 100)
        self.assertEqual([pair for pair in includes if not may_include(*pair)], [])
