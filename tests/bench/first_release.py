"""The first release's source, which the benchmarks measure beside today's."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

COMMIT = "21e2409"
SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SWELTER_BUILD", SOURCE / "build")).resolve()
HOME = BUILD / "bench"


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


def ninja(folder):
    """Silent unless it fails."""
    result = subprocess.run(["ninja", "-C", folder, "--quiet"], stdout=subprocess.PIPE, text=True)
    if result.returncode:
        sys.exit(result.stdout)


def build():
    """Its build folder, with today's optimisation, and with bench_rounds where today's has it."""
    options = {option["name"]: str(option["value"]).lower() for option in json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())}
    shared = [f"-D{name}={options[name]}" for name in ("optimization", "debug")]
    tree, folder = source(), HOME / f"{COMMIT}-O{options['optimization']}"
    if not (folder / "build.ninja").exists():
        subprocess.run(["meson", "setup", folder, tree, "-Dtests=false", "-Dwerror=false", *shared], stdout=subprocess.DEVNULL, check=True)
    ninja(folder)
    (folder / "tests").mkdir(exist_ok=True)
    libraries = subprocess.check_output(["pkg-config", "--cflags", "--libs", "glib-2.0", "cairo"], text=True).split()
    sources = [SOURCE / "tests/bench/bench_rounds.c", SOURCE / "tests/bench/scenario.c", tree / "tests/render/fixtures.c"]
    flags = ["-O2", "-ffp-contract=off", "-D_GNU_SOURCE", "-DFIRST_RELEASE", f"-I{tree}/include", f"-I{tree}/tests", f"-I{SOURCE}/tests"]
    subprocess.run(["cc", *flags, *sources, folder / "src/render/librender.a", folder / "src/base/libbase.a", *libraries, "-lm", "-o", folder / "tests/bench_rounds"], check=True)
    return folder
