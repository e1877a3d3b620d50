"""Usage: analyse.py BUILD FILE...

Runs clang-tidy on each C file, and GCC's analyser on those under src/, with the build's own flags.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def compiler_flags(build: Path) -> dict[Path, list[str]]:
    flags: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        first = next(i for i, word in enumerate(words) if word.startswith("-"))
        kept = [word for word in words[first : words.index("-MD")] if "diagnostics-color" not in word]
        flags.setdefault((build / entry["file"]).resolve(), kept)
    return flags


def commands(source: Path, flags: list[str]) -> list[list[str]]:
    # Left alone, both analysers spend minutes on the paths through a few long loops.
    limit = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=30000"]
    found = [["clang-tidy-19", "--quiet", str(source), "--", *flags, "-w", *limit]]
    if source.is_relative_to(Path("src").resolve()):
        analyse = ["-O0", "-g0", "-fanalyzer", "-fdiagnostics-plain-output", "-S", "-o", os.devnull]
        analyse += ["--param=analyzer-bb-explosion-factor=2", "-Dalways_inline=unused"]
        found.append(["gcc", *flags, *analyse, str(source)])
    return found


def passes(command: list[str], build: Path) -> bool:
    result = subprocess.run(command, cwd=build, text=True, capture_output=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, file=sys.stderr)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    flags = compiler_flags(build)
    sources = [Path(name).resolve() for name in sys.argv[2:]]
    for source in sources:
        if source not in flags:
            print(f"not analysed, since this build leaves it out: {source.name}")
    jobs = [job for source in sources if source in flags for job in commands(source, flags[source])]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda job: passes(job, build), jobs))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
