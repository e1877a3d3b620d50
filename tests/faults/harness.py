"""Storage that hangs and fails, killed workers and exhausted descriptors, under a stand-in card."""

import contextlib
import io
import os
import resource
import signal
import subprocess

from PIL import Image

from e2e.harness import BUILD, read_each, wait_for
from e2e.standin import StandIn

HAS_VIDEO = (BUILD / "src/media/worker/video.so").exists()
CUTS = "defaults: {transition: cut, duration: 0.3s, fit: stretch}\n"


def svg(colour, inside=""):
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="320" height="180">'
        f'<rect width="320" height="180" fill="rgb{colour}"/>{inside}</svg>'
    )


def pdf(*colours):
    data = io.BytesIO()
    first, *rest = (Image.new("RGB", (320, 180), colour) for colour in colours)
    first.save(data, "PDF", save_all=True, append_images=rest)
    return data.getvalue()


def clip(path, *colours):
    """Half a second of each colour."""
    encode = "ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s 64x36 -r 10 -i - -c:v libx264 -pix_fmt yuv420p"
    frames = b"".join(bytes(colour) * 64 * 36 * 5 for colour in colours)
    subprocess.run([*encode.split(), path], input=frames, check=True)


class Mount:
    """`name` in the folder shows `name`.real, which the test itself uses and which never fails."""

    def __init__(self, folder, name):
        self.path, self.real = folder / name, folder / f"{name}.real"
        self.control = folder / f"{name}.control"
        self.path.mkdir()
        self.real.mkdir(exist_ok=True)
        command = [BUILD / "tests/faultfs", self.real, self.control, self.path, "-f", "-o", "max_threads=200,max_idle_threads=200"]
        self.process = subprocess.Popen(command)
        wait_for(lambda: self.process.poll() is not None or self.path.is_mount(), "the mount")
        assert self.process.poll() is None, "faultfs cannot mount"

    def set(self, fault, operations="all", *part):
        """See faultfs.c."""
        new = self.control.with_suffix(".new")
        new.symlink_to(" ".join([fault, operations, *part]))
        new.replace(self.control)

    def recover(self):
        self.set("none")

    def close(self):
        self.recover()
        self.process.terminate()
        self.process.wait()


def children(daemon):
    """Those that are stuck or dead too."""
    by_thread = read_each(f"/proc/{daemon.process.pid}/task", "*/children")
    # The children of a thread that ends go to another, and so may be read twice.
    return sorted({int(pid) for text in by_thread.values() for pid in text.split()})


def kill_children(daemon):
    for child in children(daemon):
        with contextlib.suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)


def count(daemon, what):
    """Its threads for "task", and its descriptors for "fd"."""
    return len(os.listdir(f"/proc/{daemon.process.pid}/{what}"))


def exhaust_descriptors(daemon, exhausted=True):
    """Those that are open go on working."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (8 if exhausted else soft, hard))


class FaultCase(StandIn):
    def setUp(self):
        super().setUp()
        self.plug()

    def mount(self, name="share"):
        if not os.access("/dev/fuse", os.W_OK):
            self.skipTest("needs /dev/fuse")
        mount = Mount(self.folder, name)
        self.addCleanup(mount.close)
        return mount

    def play(self, config, *arguments, env=None):
        # Nothing may pass just because a worker's time ran out.
        usual = {"SWELTER_LOAD_SECONDS": "3600"}
        # ThreadSanitizer's own thread keeps running, so a worker that has it never seems stalled.
        if "SWELTER_PLAIN_BUILD" in os.environ:
            usual["SWELTER_BUILD"] = os.environ["SWELTER_PLAIN_BUILD"]
        return super().play(config, *arguments, env={**usual, **(env or {})})

    def expect_in_turn(self, *pictures, tolerance=0):
        for picture in pictures:
            self.expect(picture, tolerance)

    def expect_words(self):
        """A card or an alert: light letters on a plain ground."""

        def has_words():
            shot = self.scanned_out()
            return shot is not None and 0.002 < (shot.min(axis=2) > 180).mean() < 0.5 and shot[-1, -1].max() > 0

        wait_for(has_words, "words")

    def expect_problem(self, daemon, words):
        wait_for(lambda: words in str(daemon.status()["problems"]), f"a problem with {words}")

    def expect_no_problem(self, daemon):
        wait_for(lambda: not daemon.status()["problems"], "the problems to clear")
