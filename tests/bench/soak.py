"""Usage: python3 -m bench.soak [CHANGES]

Changes slide that many times (50,000), with reloads, `set`s and broken files mixed in, and fails
unless the memory and descriptors of the daemon and of its warm worker stay flat after the first
fifth. Each sample is printed as it is taken.
"""

import statistics
import sys
import unittest
from pathlib import Path

from PIL import Image

from e2e.harness import Case, photograph, wait_for

CHANGES = int(sys.argv.pop()) if len(sys.argv) > 1 else 50000
SAMPLES = 50
# How far each figure may rise, since a sample can fall in the middle of a load.
SLACK = {"heap KiB": 400, "mappings": 16, "descriptors": 6, "worker heap KiB": 400, "worker mappings": 16, "worker descriptors": 6, "workers": 2}
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 9"><text y="6" font-size="4" fill="red">{} ${{n}}</text></svg>'
SHOW = """\
# {}
defaults: {{duration: 1h, transition: {{type: doom, duration: 20ms}}}}
slides:
  - {{folder: in, background: blur}}
  - {{image: in/turned.jpg, haze: on, zoom: on, overlays: [{{text: "${{slide}} ${{n}}"}}]}}
overlays: [{{text: "Count ${{n}}", anchor: bottom, scroll: 100}}, {{svg: badge.svg}}]
"""


def usage(pid):
    """Heap and stacks in KiB, mappings, and descriptors. Pixels come and go, and are mappings."""
    process = Path(f"/proc/{pid}")
    fields = dict(line.split(":") for line in (process / "status").read_text().splitlines())
    mappings = len((process / "maps").read_text().splitlines())
    return int(fields["RssAnon"].split()[0]), mappings, len(list((process / "fd").iterdir()))


def start_time(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19])


def measure(daemon):
    """The oldest worker is the warm one, which is replaced now and then. None if one ends meanwhile."""
    workers = daemon.children()
    try:
        warm = usage(min(workers, key=start_time))
    except (OSError, KeyError, ValueError):
        return None
    return *usage(daemon.process.pid), *warm, len(workers)


def report(label, sample):
    print(f"{label}:", ", ".join(f"{name} {value:g}" for name, value in zip(SLACK, sample)), file=sys.stderr)


class Soak(Case):
    def stir(self, daemon, control, change):
        if change % 5 == 0:
            control.send("set", variables={"n": change})
        if change % 50 == 0:
            (self.folder / f"in/broken-{change - 50}.jpg").unlink(missing_ok=True)
            self.write(f"in/broken-{change}.jpg", b"\xff\xd8\xff" + bytes(change % 99))
        if change % 20 == 0:
            self.show("slides: [" if change % 100 == 20 else SHOW.format(change))
            control.send("reload")
            daemon.status()

    def test_memory_and_descriptors_stay_flat(self):
        for index in range(6):
            self.write(f"in/{index}.svg", SVG.format(index))
        self.write("badge.svg", SVG.format("badge"))
        on_its_side = Image.Exif()
        on_its_side[0x112] = 6
        photograph(320, 240).save(self.folder / "in/turned.jpg", exif=on_its_side)
        daemon = self.start(self.show(SHOW.format(0)))
        watch, control = (self.enterContext(daemon.connect()) for _ in range(2))
        daemon.wait_for_slide("0.svg")
        watch.send("watch")
        samples = []
        for change in range(1, CHANGES + 1):
            self.stir(daemon, control, change)
            control.send("next")
            while watch.read()["event"] != "slide":
                pass
            if change % (CHANGES // SAMPLES) == 0:
                samples.append(wait_for(lambda: measure(daemon), "a warm worker"))
                report(f"after {change} changes", samples[-1])
        fifth = SAMPLES // 5
        early, late = ([statistics.median(column) for column in zip(*part)] for part in (samples[fifth : 2 * fifth], samples[-fifth:]))
        report("median of the second fifth", early)
        report("median of the last fifth", late)
        for (name, slack), before, after in zip(SLACK.items(), early, late):
            self.assertLessEqual(after, before + slack, name)


if __name__ == "__main__":
    if CHANGES < SAMPLES:
        sys.exit(f"the soak needs at least {SAMPLES} changes")
    unittest.main()
