"""Runs the real programs in a scratch folder."""

import base64
import contextlib
import glob
import io
import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import numpy
from PIL import Image

BUILD = Path(os.environ["SWELTER_BUILD"])
SOURCE = Path(os.environ["SWELTER_SOURCE"])
SWELTER = BUILD / "src/cli/swelter"
SWELTERCTL = BUILD / "src/ctl/swelterctl"
PATIENCE = 60
# Swelter warns of a locale that is not installed.
os.environ.pop("LC_ALL", None)
os.environ["LC_TIME"] = "C"

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
WHITE, BLACK = (255, 255, 255), (0, 0, 0)


def pixels(source):
    """A picture file as an array of rows, columns and RGB."""
    with Image.open(source) as image:
        return numpy.asarray(image.convert("RGB")).astype(int)


def centre(picture):
    return tuple(picture[picture.shape[0] // 2, picture.shape[1] // 2])


def photograph(width, height, seed=0):
    """Detail at every scale, weaker the finer it is, as in a photograph."""
    random = numpy.random.default_rng(seed)
    total = numpy.zeros((height, width, 3))
    for cell in (128, 32, 8, 3):
        noise = random.integers(0, 256, (height // cell + 2, width // cell + 2, 3), numpy.uint8)
        layer = Image.fromarray(noise).resize((width, height), Image.BICUBIC)
        total += (numpy.asarray(layer) - 128.0) * (cell / 128) ** 0.5 * 0.6
    return Image.fromarray((total + 128).clip(0, 255).astype(numpy.uint8))


def long_menu(count):
    return "section,name,description,price\n" + "".join(f"Part {i // 10},Dish {i},With a few words about it,{i}.50\n" for i in range(count))


def wait_for(condition, what="a condition", patience=PATIENCE, pause=0.02):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(pause)
    return value


def listed(folder, pattern="*"):
    """For a folder that a running program writes to. Path.glob raises if a folder or a process goes meanwhile,
    and would give GLib's temporary files, such as a.png.6RI003."""
    names = glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=True)
    return sorted(Path(folder, name) for name in names if not re.search(r"\.[0-9A-Z]{6}$", name))


def read_each(folder, pattern="*", read=Path.read_bytes):
    """What `read` gives, by path, for each that is listed and is still there."""
    found = {}
    for path in listed(folder, pattern):
        # /proc gives any of these for a process that has just ended.
        with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            found[path] = read(path)
    return found


def open_files(pid):
    return list(read_each(f"/proc/{pid}/fd", read=os.readlink).values())


def child_states(parent):
    """The state of each child, such as Z, by its process id."""
    fields = {int(path.parent.name): text.rpartition(b")")[2].split() for path, text in read_each("/proc", "[0-9]*/stat").items() if text}
    return {pid: state.decode() for pid, (state, its_parent, *_) in sorted(fields.items()) if int(its_parent) == parent}


def free_port():
    """It stays bound, so that the kernel gives it to nobody else. A server that sets SO_REUSEADDR can listen on it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    port = holder.getsockname()[1]
    holder.detach()
    return port


def never_idle(env=None):
    """An environment in which a busy machine cannot starve work that asks for idle priority."""
    env = {"ASAN_OPTIONS": "verify_asan_link_order=0", **(env or {})}
    return {**env, "LD_PRELOAD": f"{env.get('LD_PRELOAD', '')} {BUILD}/tests/media/never_idle.so"}


def stop_cleanly(process, log):
    """A clean exit is part of every test: it is where the sanitizers report."""
    if process.returncode is not None:
        return
    process.send_signal(signal.SIGTERM)
    try:
        status = process.wait(PATIENCE)
    finally:
        process.kill()
        process.wait()
    assert status == 0, f"exit status {status}:\n{log()}"


class Connection:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        try:
            self.socket.connect(str(path))
        except OSError:
            self.socket.close()
            raise
        self.lines = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.lines.close()
        self.socket.close()

    def read(self):
        return json.loads(self.lines.readline())

    def send(self, command, **fields):
        self.socket.sendall(json.dumps({"command": command, **fields}).encode() + b"\n")
        return self.read()


class Daemon:
    """`swelter run`, headless unless the arguments say otherwise."""

    def __init__(self, folder, show, *arguments, name="daemon", size="320x180", env=None, program=SWELTER, **popen):
        self.socket = folder / f"{name}.socket"
        self.state = folder / f"{name}.state"
        self.log_path = folder / f"{name}.log"
        command = [program, "run", show, "--backend", "headless", "--size", size]
        command += ["--socket", self.socket, "--state", self.state, *arguments]
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                command, stderr=log, cwd=folder, env={**os.environ, **(env or {})}, **popen
            )

    def log(self):
        return self.log_path.read_text(errors="replace")

    def connect(self):
        def attempt():
            assert self.process.poll() is None, f"the daemon has gone:\n{self.log()}"
            try:
                return Connection(self.socket)
            except (FileNotFoundError, ConnectionRefusedError):
                return None

        return wait_for(attempt, "the socket")

    def send(self, command, **fields):
        with self.connect() as connection:
            return connection.send(command, **fields)

    def do(self, command, **fields):
        reply = self.send(command, **fields)
        assert reply["ok"], reply
        return reply

    def status(self):
        return self.do("status")

    def slides(self):
        """What `list` gives. A daemon that has just started refuses that until a slow folder has been listed."""
        reply = wait_for(lambda: "still being listed" not in (reply := self.send("list")).get("error", "") and reply, "the list")
        assert reply["ok"], reply
        return reply["slides"]

    def ctl(self, *words):
        command = [SWELTERCTL, "--socket", self.socket, *words]
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)

    def screenshot(self, **fields):
        """Waits for the first frame, if need be."""
        reply = wait_for(lambda: self.send("screenshot", **fields).get("png"), "a screenshot")
        return pixels(io.BytesIO(base64.b64decode(reply)))

    def wait_for_slide(self, name):
        wait_for(lambda: self.status()["slide"] == name, f"the slide {name}")

    def wait_for_picture(self, condition, what="a picture"):
        return wait_for(lambda: condition(shot := self.screenshot()) and [shot], what)[0]

    def wait_for_colour(self, colour):
        self.wait_for_picture(lambda shot: centre(shot) == colour, f"the colour {colour}")

    def children(self, mapping=""):
        """The process ids of its workers, or of those that have mapped a file of that name."""

        def has_mapped(pid):
            try:
                # Until its exec, a child has all that the daemon has mapped. Under qemu-user, `exe` would not tell them apart.
                is_worker = Path(f"/proc/{pid}/cmdline").read_bytes() != Path(f"/proc/{self.process.pid}/cmdline").read_bytes()
                return is_worker and mapping.encode() in Path(f"/proc/{pid}/maps").read_bytes()
            except OSError:
                return False

        return [pid for pid in child_states(self.process.pid) if not mapping or has_mapped(pid)]

    def kill(self):
        """A worker caught before its exec holds the socket open a little longer than the daemon."""

        def closed():
            with socket.socket(socket.AF_UNIX) as probe:
                return probe.connect_ex(str(self.socket)) != 0

        self.process.kill()
        self.process.wait()
        wait_for(closed, "the socket to close")

    def stop(self):
        stop_cleanly(self.process, self.log)


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="swelter-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        """Renames into place, so that a running daemon never sees half of it."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(".partial")
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        return partial.replace(path)

    def picture(self, name, colour, size=(320, 180)):
        data = io.BytesIO()
        Image.new("RGB", size, colour).save(data, "PNG")
        return self.write(name, data.getvalue())

    def show(self, config, name="show.yaml"):
        """Takes YAML text, or data to be written as JSON."""
        return self.write(name, config if isinstance(config, str) else json.dumps(config, indent=1))

    def swelter(self, *arguments, env=None):
        return subprocess.run(
            [SWELTER, *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            timeout=5 * PATIENCE,
        )

    def render(self, show, *arguments, size="320x180", env=None):
        """One frame."""
        sized = ["--size", size] if size else []
        result = self.swelter("render", show, "-o", "frame.png", *sized, *arguments, env=env)
        self.assertEqual(result.returncode, 0, result.stderr)
        return pixels(self.folder / "frame.png")

    def start(self, show, *arguments, **options):
        daemon = Daemon(self.folder, show, *arguments, **options)
        self.addCleanup(daemon.stop)
        return daemon

    def assertSamePicture(self, first, second, tolerance=0):
        self.assertEqual(first.shape, second.shape)
        self.assertLessEqual(numpy.abs(first - second).max(), tolerance)
