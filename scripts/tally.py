"""Usage: tally.py LOG...

Counts the single tests in meson's JSON logs, where each entry is a whole program.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def count(entry: dict[str, str]) -> Counter[str]:
    if entry["result"] == "SKIP":
        return Counter(skipped=1)
    output = entry.get("stdout", "") + entry.get("stderr", "")
    ran = re.search(r"^Ran (\d+) tests? in|\] (?:\w+: )?(\d+) test\(s\) run", output, re.M)
    total = int(ran[1] or ran[2]) if ran else 1
    skipped = sum(map(int, re.findall(r"^(?:OK|FAILED) \(.*skipped=(\d+)", output, re.M)))
    named = set(re.findall(r"^(?:FAIL:|ERROR:|\[  FAILED  \]) ([a-z]\w+)(?: \(|$)", output, re.M))
    failed = 0 if entry["result"] == "OK" else max(1, len(named))
    return Counter(passed=max(0, total - skipped - failed), failed=failed, skipped=skipped)


def main() -> None:
    logs = [Path(name) for name in sys.argv[1:] if Path(name).exists()]
    lines = [line for log in logs for line in log.read_text().splitlines()]
    counts = sum((count(json.loads(line)) for line in lines), Counter[str]())
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")


if __name__ == "__main__":
    main()
