"""The other end of tests/output/standin.c."""

import os
import subprocess
from pathlib import Path

import numpy

from e2e.harness import BUILD, Case, wait_for


class StandIn(Case):
    def setUp(self):
        super().setUp()
        self.devices = self.write("devices/events", "").parent
        os.mkfifo(self.devices / "udev")
        self.udev = self.enterContext(open(self.devices / "udev", "r+b", buffering=0))

    def plug(self, device="card0", announce=True, **quirks):
        """Adds the device, or changes it."""
        if device.startswith("card"):
            quirks.setdefault("modes", "320x180@60*")
        self.write(f"devices/quirks/{device}.ini", "[quirks]\n" + "".join(f"{key}={value}\n" for key, value in quirks.items()))
        path = self.devices / device
        if not path.exists():
            os.mkfifo(path) if device.startswith("card") else path.touch()
        if announce:
            self.udev.write(b".")

    def preload(self):
        assert (BUILD / "tests/standin.so").exists(), "without it, the daemon would take the real display"
        return {"STANDIN": str(self.devices), "LD_PRELOAD": str(BUILD / "tests/standin.so"), "ASAN_OPTIONS": "verify_asan_link_order=0"}

    def configure(self, config, name="show.yaml"):
        return self.show(f"input: off\nproof_of_play: off\n{config}", name)

    def play(self, config, *arguments, env=None):
        """Takes a config's text, or the path of one that `configure` wrote."""
        env = {**self.preload(), **(env or {})}
        show = config if isinstance(config, Path) else self.configure(config)
        return self.start(show, "--backend", "auto", *arguments, env=env, stdin=subprocess.DEVNULL)

    def events(self, *kinds):
        return [line for line in (self.devices / "events").read_text().split("\n")[:-1] if line.startswith(kinds)]

    def modesets(self):
        return self.events("atomic", "legacy")

    def scanned_out(self, connector=""):
        """What that connector shows, or else the one that last changed."""
        last = [line for line in self.events("show", "off", "blank") if line.endswith(connector)][-1:]
        return self.frame_of(last[0]) if last and last[0].startswith("show") else None

    def frame_of(self, event):
        _, name, *numbers, _ = event.split()
        width, height, pitch, bits, top = map(int, numbers)
        rows = numpy.fromfile(self.devices / name, numpy.uint8).reshape(-1, pitch)[top : top + height, : width * bits // 8]
        if bits == 16:
            words = rows.copy().view("<u2")
            return numpy.dstack([(words >> 11) / 31, (words >> 5 & 63) / 63, (words & 31) / 31]) * 255
        return rows.reshape(height, width, -1)[:, :, 2::-1].astype(int)

    def expect(self, picture, tolerance=0, connector=""):
        """Takes a colour too."""

        def matches():
            shot = self.scanned_out(connector)
            fits = shot is not None and (numpy.ndim(picture) == 1 or shot.shape == picture.shape)
            return fits and numpy.abs(shot - picture).max() <= tolerance

        wait_for(matches, "the picture")
