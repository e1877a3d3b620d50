"""The shape of the code: what uses what, by its includes and by the symbols of the built objects."""

import ctypes
import graphlib
import json
import re
import subprocess
import unittest
from collections import defaultdict
from pathlib import Path

from e2e.harness import BUILD, SOURCE


def unit_of(path):
    """src/base/log.c and include/base/log.h are both base/log."""
    return str(Path(*path.relative_to(SOURCE).parts[1:]).with_suffix(""))


def folder_of(unit):
    return unit.split("/")[0]


def folder_rows():
    """The row of each folder in the architecture's table."""
    page = (SOURCE / "docs/architecture.md").read_text()
    table = page[page.index("| Folder |") :].split("\n\n")[0].splitlines()[2:]
    return {folder: row for row, line in enumerate(table) for folder in re.findall(r"`(\w+)`", line.split("|")[1])}


def sources():
    return [path for top in ("src", "include") for path in sorted((SOURCE / top).rglob("*.[ch]"))]


def includes():
    """Pairs of a unit and one that it includes. Generated headers are in no folder."""
    return {
        (unit_of(path), header)
        for path in sources()
        for header in re.findall(r'^#\s*include "(\w+/[\w/]+)\.h"', path.read_text(), re.M)
    }


def symbols():
    """The units that define each global symbol, and those that need it."""
    defined, needed = defaultdict(set), defaultdict(set)
    built = {command["output"]: (BUILD / command["file"]).resolve() for command in json.loads((BUILD / "compile_commands.json").read_text())}
    units = {output: unit_of(source) for output, source in built.items() if source.is_relative_to(SOURCE / "src")}
    listing = subprocess.check_output(["nm", "--extern-only", "--portability", "--print-file-name", *units], cwd=BUILD, text=True)
    for output, name, kind, *_ in map(str.split, listing.splitlines()):
        (needed if kind == "U" else defined)[name].add(units[output.removesuffix(":")])
    return defined, needed


def calls():
    """Pairs of a unit and one whose function or data it uses."""
    defined, needed = symbols()
    # The worker has its own versions of some of the C library's functions, which their callers know nothing of.
    libc = ctypes.CDLL("libc.so.6")
    return {(user, owner) for name, owners in defined.items() if not hasattr(libc, name) for owner in owners for user in needed[name]}


def circles(uses):
    """Each as a line of text. One use is left out after each find, so that the others show too."""
    graph = defaultdict(set)
    for user, used in uses:
        if user != used:
            graph[used].add(user)
    found = []
    while True:
        try:
            graphlib.TopologicalSorter({unit: sorted(graph[unit]) for unit in sorted(graph)}).prepare()
        except graphlib.CycleError as error:
            circle = error.args[1]
            found.append(" -> ".join(circle))
            graph[circle[1]].remove(circle[0])
        else:
            return found


class Structure(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.includes, cls.calls = includes(), calls()

    def test_the_checks_see_includes_calls_and_circles(self):
        self.assertIn(("daemon/daemon", "base/log"), self.includes)
        self.assertIn(("daemon/daemon", "base/log"), self.calls)
        self.assertEqual(circles({("a", "a"), ("a", "b"), ("b", "c"), ("a", "c")}), [])
        self.assertEqual(len(circles({("a", "b"), ("b", "c"), ("c", "a"), ("d", "e"), ("e", "d")})), 2)

    def test_the_architecture_lists_every_folder(self):
        self.assertEqual({folder_of(unit_of(path)) for path in sources()}, set(folder_rows()))

    def test_a_folder_uses_only_those_above_it(self):
        rows = folder_rows()
        wrong = [
            f"{user} -> {used}"
            for user, used in sorted(self.includes | self.calls)
            if folder_of(user) != folder_of(used) and rows[folder_of(used)] >= rows[folder_of(user)]
        ]
        self.assertEqual(wrong, [])

    def test_no_files_use_each_other_in_a_circle(self):
        """Calls count too, so that a header that several files share cannot hide one."""
        self.assertEqual(circles(self.includes | self.calls), [])
