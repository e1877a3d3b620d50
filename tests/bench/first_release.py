"""The first release's source, which the benchmarks measure beside today's."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

COMMIT = "21e2409"
SOURCE = Path(__file__).resolve().parents[2]
HOME = Path(os.environ.get("SWELTER_BUILD", SOURCE / "build")).resolve() / "bench"


def source():
    """Exported into the build folder, once."""
    folder, partial = HOME / COMMIT, HOME / "partial"
    if not folder.exists():
        archive = subprocess.run(["git", "-C", SOURCE, "archive", COMMIT], stdout=subprocess.PIPE)
        if archive.returncode:
            sys.exit(f"The comparison needs a Git checkout with the history back to {COMMIT}.")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        subprocess.run(["tar", "-x", "-C", partial], input=archive.stdout, check=True)
        partial.rename(folder)
    return folder
