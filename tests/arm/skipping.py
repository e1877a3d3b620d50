"""Meson's wrapper for each test under emulation: runs it, but skips the cases that cannot-run.txt names."""

import re
import subprocess
import sys
import unittest
from fnmatch import fnmatchcase
from pathlib import Path


def reasons():
    """By pattern. A comment gives the reason for the lines below it."""
    found, reason = {}, ""
    for line in Path(__file__).with_name("cannot-run.txt").read_text().splitlines():
        if line.startswith("#"):
            reason = line.lstrip("# ")
        elif line:
            found[line] = reason
    return found


class Loader(unittest.TestLoader):
    def getTestCaseNames(self, case):
        names = super().getTestCaseNames(case)
        for pattern, reason in reasons().items():
            for name in names:
                if fnmatchcase(f"{case.__module__}.{case.__name__}.{name}", f"e2e.{pattern}"):
                    setattr(case, name, unittest.skip(reason)(getattr(case, name)))
        return names


def run_unit(command):
    """Debian 12's cmocka cannot be told to skip, so listed cases run and their failures are forgiven."""
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, errors="replace")
    print(result.stdout)
    failed = {f"{Path(command[-1]).name}.{name}" for name in re.findall(r"^\[  FAILED  \] (\w+)$", result.stdout, re.MULTILINE)}
    # Its exit status is the number of failures.
    return 0 if result.returncode == len(failed) and failed <= reasons().keys() else 1


command = sys.argv[1:]
if command[1:3] != ["-m", "unittest"]:
    sys.exit(run_unit(command))
unittest.main(module=None, argv=["unittest", "--verbose", *command[3:]], testLoader=Loader())
