"""Usage: python3 -m bench.fleet [BOXES]

Measures a fleet of 1,000 boxes, or BOXES, on Mosquitto with the shipped config and TLS. Three are a
real daemon and a real agent. The others are the real agent code, many to a process, before a stand-in
that answers as a daemon does. Their state is in memory, since real boxes do not share one disk.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from bench.service import megabytes, processor_seconds, report
from e2e.fleet import FleetCase
from e2e.harness import BUILD, photograph, wait_for

BOXES = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
REAL, PER_PROCESS, ROUNDS = 3, 250, 5


def written(pid):
    """Bytes that a process has given to write(), which for the broker are those of its connections, with TLS."""
    return int(Path(f"/proc/{pid}/io").read_text().split("wchar:")[1].split()[0])


class Fleet(FleetCase):
    def start_simulated(self, names, status):
        memory = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="swelter-", dir="/dev/shm")))
        configs = []
        for index, name in enumerate(names):
            (memory / name).mkdir()
            configs.append(memory / name / "fleet.yaml")
            configs[-1].write_text(json.dumps({**self.broker.login(name), "name": name, "groups": ["windows", f"region-{index % 10}"]}))
        for first in range(0, len(names), PER_PROCESS):
            command = [BUILD / "tests/fleet_boxes", memory / f"{first}.socket", json.dumps(status) + "\n", *configs[first : first + PER_PROCESS]]
            process = self.enterContext(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            self.addCleanup(process.kill)

    def timed(self, *words):
        start = time.monotonic()
        output = self.fleet(*words, status=0).stdout
        return time.monotonic() - start, output

    def test_fleet(self):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 65536), most))
        names = [f"shop-{index:05}-window" for index in range(BOXES)]
        broker = self.start_broker(names).process.pid
        real = [self.start_box(name, groups=["windows", "region-0"]) for name in names[:REAL]]
        real[0].daemon.wait_for_slide("red")
        empty, busy, start = megabytes(broker), processor_seconds([broker]), time.monotonic()
        self.start_simulated(names[REAL:], real[0].daemon.status())
        wait_for(lambda: sum(box["online"] for box in self.boxes().values()) == BOXES, "all boxes", patience=300, pause=1)
        report(f"{BOXES} boxes start together, until all are listed", time.monotonic() - start, "s")
        report("broker's processor time for each box that connects", (processor_seconds([broker]) - busy) * 1000 / (BOXES - REAL), "ms")

        report("list, the slowest of five", max(self.timed("list", "--check")[0] for _ in range(ROUNDS)), "s", 2)
        before = written(broker)
        self.timed("list")
        listed = written(broker) - before
        report("list, bytes for each box", listed / BOXES, "B")

        times, busy, before = [], processor_seconds([broker]), written(broker)
        for index in range(ROUNDS):
            seconds, output = self.timed("send", "@all", "alert", f"Please leave by exit {index}", "--for", "10m")
            self.assertIn(f"{BOXES} answered", output)
            self.assertEqual({box.daemon.status()["alert"]["text"] for box in real}, {f"Please leave by exit {index}"})
            times.append(seconds)
        report("alert acknowledged by all, the median of five", statistics.median(times), "s")
        report("alert acknowledged by all, the slowest of five", max(times), "s", 2)
        report("alert, broker's processor time for each box", (processor_seconds([broker]) - busy) * 1000 / ROUNDS / BOXES, "ms")
        report("alert, bytes for each box, out and back, beyond the list", ((written(broker) - before) / ROUNDS - listed) / BOXES, "B")
        report("one command message", len(self.broker.retained("swelter/to/all/alert/0")["swelter/to/all/alert/0"]), "B")
        self.timed("send", "@all", "dismiss")
        self.wait_for_box(names[0], alert=None)
        report("one status message", sum(map(len, self.broker.retained(f"swelter/box/{names[0]}/status").values())), "B")
        report("broker's memory for each box", (megabytes(broker) - empty) * 1000 / (BOXES - REAL), "kB")

        photograph(1920, 1080).save(self.folder / "photo.png")
        real[0].daemon.stop()
        daemon = self.start(self.show({"defaults": {"transition": "cut"}, "slides": [{"image": "photo.png"}]}), name=names[0], size="1920x1080")
        daemon.wait_for_slide("photo.png")
        self.wait_for_box(names[0], problems=[], slide="photo.png")
        self.timed("send", names[0], "screenshot")
        report("a 1080p screenshot", (self.folder / f"{names[0]}.png").stat().st_size / 1e6, "MB")
        report("agent's memory, the peak of three, with that screenshot", max(megabytes(box.agent.process.pid, "VmHWM") for box in real), "MB", 12)
        report("agent's memory, not counting shared libraries", max(megabytes(box.agent.process.pid, "RssAnon") for box in real), "MB")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
