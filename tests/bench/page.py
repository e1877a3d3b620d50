"""Usage: python3 -m bench.page [SHARE]

Measures swelter-web beside a live slide at 1080p, on a stand-in card that flips at 60 Hz. A SHARE
such as 0.01 makes the upload, the playlist and the waits that much smaller.
"""

import os
import statistics
import sys
import time
import unittest

from bench.service import HD, LIVE, counter, megabytes, processor_seconds, report
from e2e.harness import photograph, wait_for
from e2e.page import PageCase
from e2e.standin import StandIn

SHARE = float(sys.argv[1]) if len(sys.argv) > 1 else 1
UPLOAD_MB, SLIDES = round(1000 * SHARE), round(2000 * SHARE)


def forget_peak(pid):
    with open(f"/proc/{pid}/clear_refs", "w") as file:
        file.write("5")


class Page(StandIn, PageCase):
    def setUp(self):
        super().setUp()
        for seed, name in enumerate(("a.jpg", "maps.png")):
            photograph(1920, 1080, seed).save(self.folder / name, quality=90, compress_level=1)
        (self.folder / "many").mkdir()
        for index in range(SLIDES):
            os.link(self.folder / "a.jpg", self.folder / f"many/IMG_{index}.jpg")
        self.write("many/playlist.yaml", "slides:\n" + "".join(f"  - {{image: IMG_{index}.jpg, duration: 8s}}\n" for index in range(SLIDES)))
        (self.folder / "uploads").mkdir()
        self.web = self.start_web(None)
        self.owner, self.pid = self.web.pair(), self.web.process.pid
        self.plug(modes=f"{HD}@60*")
        self.daemon = self.play(f"slides: [{{<<: {LIVE}, image: a.jpg, duration: 1h}}, {{folder: many}}, {{folder: uploads}}]")

    def idle(self, name):
        time.sleep(3)
        used = processor_seconds([self.pid])
        time.sleep(10 * SHARE)
        report(name, megabytes(self.pid), "MB", 15)
        report("  share of a core", (processor_seconds([self.pid]) - used) * 10 / SHARE, "%")

    def upload(self, playlist):
        """A photograph with padding after its end, so that it is one that plays."""
        picture, padding = (self.folder / "a.jpg").read_bytes(), bytes(1_000_000)
        length = {"Content-Length": str(len(picture) + UPLOAD_MB * len(padding))}
        forget_peak(self.pid)
        before, start = megabytes(self.pid), time.monotonic()
        self.owner.ok("PUT", f"{playlist}/files/large.jpg", data=iter([picture, *[padding] * UPLOAD_MB]), headers=length)
        report(f"an upload of {UPLOAD_MB} MB", time.monotonic() - start, "s")
        report("  growth, at its peak", megabytes(self.pid, "VmHWM") - before, "MB", 2)

    def listing(self, playlist):
        times = []
        for _ in range(5):
            connection, start = self.owner.connect(), time.monotonic()
            connection.request("GET", playlist, headers=self.owner.headers())
            body = connection.getresponse().read()
            times.append((time.monotonic() - start) * 1000)
            connection.close()
            self.assertEqual(body.count(b'"stamp"'), SLIDES)
        report(f"listing {SLIDES} slides, median of 5", statistics.median(times), "ms", 1000)
        report(f"listing {SLIDES} slides, slowest", max(times), "ms", 1000)

    def test_beside_a_live_slide(self):
        with self.daemon.connect() as connection:
            wait_for(lambda: counter(connection))
            self.idle("resident, idle")
            paths = {playlist["name"]: f"/api/playlists/{playlist['id']}" for playlist in self.owner.get("/api/playlists")["playlists"]}
            for name, work in (("uploads", self.upload), ("many", self.listing)):
                frames, dropped = counter(connection), counter(connection, "dropped")
                work(paths[name])
                report(f"  dropped of {counter(connection) - frames} frames meanwhile", counter(connection, "dropped") - dropped, "", 0)
            self.idle("resident, idle again")


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], "-q"])
