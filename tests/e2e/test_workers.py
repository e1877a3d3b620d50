"""What a worker makes of storage that fails, and of a daemon of another version."""

import errno
import fcntl
import mmap
import os
import socket
import struct
import subprocess
import time

from e2e.harness import BUILD, PATIENCE, RED, Case, photograph
from e2e.loading import WORKER, LoadingCase, linking, svg

UPGRADED = "Swelter has been upgraded; restart it"
# The sizes of the first release's request and answer, by the size of a pointer.
FIRST_RELEASE = {8: (512, 448), 4: (464, 368)}[struct.calcsize("P")]


def vips_maps_jpeg():
    """libvips 8.14 calls read() for a JPEG; 8.16 does not."""
    version = subprocess.run(["vips", "--version"], capture_output=True, text=True, check=True).stdout
    return int(version.split(".")[1]) >= 16


class ReadFaults(LoadingCase):
    def failing(self, call, path, offset=0, number=errno.EIO):
        return self.loader(
            env={
                "LD_PRELOAD": str(BUILD / "tests/media/failing_reads.so"),
                "ASAN_OPTIONS": "verify_asan_link_order=0",
                "FAILING_READS": f"{call} {number} {offset} {path}",
            }
        )

    def photograph(self, name):
        photograph(640, 480).save(self.folder / name)
        return self.folder / name

    def test_a_picture_that_cannot_be_read_is_not_called_damaged(self):
        for name in ("a.jpg", "a.png", "a.tif", "a.pdf"):
            path = self.photograph(name)
            for call, offset, number in (("open", 0, errno.EMFILE), ("read", 0, errno.ESTALE), ("read", 20000, errno.EIO)):
                with self.subTest(name=name, call=call, offset=offset):
                    if (name, call) == ("a.jpg", "read") and vips_maps_jpeg():
                        page = offset - offset % mmap.PAGESIZE
                        self.assertRegex(self.failing("mmap", path, page)("picture", path), "^passing: cannot be read")
                    else:
                        self.assertEqual(self.failing(call, path, offset, number)("picture", path), f"passing: {os.strerror(number)}")

    def test_a_mapped_file_that_cannot_be_read(self):
        for name in ("a.webp", "a.gif", "a.jpg"):
            with self.subTest(name=name):
                path = self.photograph(name)
                self.assertRegex(self.failing("mmap", path)("picture", path), "^passing: cannot be read")

    def test_a_heic_that_cannot_be_read(self):
        path = self.folder / "a.heic"
        subprocess.run(["vips", "copy", self.photograph("a.png"), f"{path}[Q=90]"], check=True)
        self.assertRegex(self.failing("mmap", path)("picture", path), "^passing: ")

    def test_a_map_is_named(self):
        path, depth = self.picture("a.png", RED), self.photograph("depth.png")
        self.assertEqual(self.failing("read", depth, 20000)("picture", path, depth), f"passing: {depth}: {os.strerror(errno.EIO)}")

    def test_an_svg_is_never_drawn_without_what_it_links_to(self):
        square = svg('<rect id="a" width="64" height="64" fill="red"/>')
        links = {
            self.picture("red.png", RED): linking("red.png"),
            self.write("part.svg", square): svg('<use href="part.svg#a"/>'),
            self.write("red.css", "rect { fill: red }"): svg('<style>@import "red.css";</style><rect width="64" height="64"/>'),
        }
        for linked, text in links.items():
            path = self.write("a.svg", text)
            self.assertEqual(self.loader()("picture", path), "ok ff0000")
            for call, failing in (("read", path), ("realpath", linked), ("open", linked), ("read", linked)):
                with self.subTest(call=call, name=failing.name):
                    self.assertRegex(self.failing(call, failing, 10, errno.ENOTCONN)("picture", path), "^passing: ")

    def test_a_clip_that_cannot_be_read_has_not_broken_off(self):
        if not WORKER.with_name("video.so").exists():
            self.skipTest("built without video")
        for name in ("a.mp4", "a.mkv"):
            path = self.folder / name
            source = ["-f", "lavfi", "-i", "testsrc2=s=320x180:r=10:d=4"]
            subprocess.run(["ffmpeg", "-v", "error", *source, "-preset", "ultrafast", "-qp", "5", "-movflags", "faststart", path], check=True)
            self.assertEqual(self.loader()("clip", path), "ok")
            for offset in (100, path.stat().st_size * 2 // 3):
                with self.subTest(name=name, offset=offset):
                    self.assertEqual(self.failing("read", path, offset)("clip", path), f"passing: {os.strerror(errno.EIO)}")

    def test_a_damaged_or_missing_file_stays_so(self):
        load = self.loader()
        for name in ("a.jpg", "a.png", "a.webp"):
            path = self.photograph(name)
            os.truncate(path, path.stat().st_size // 2)
            self.assertRegex(load("picture", path), "^lasting: damaged")
        self.assertRegex(load("picture", self.folder / "absent.png"), "^lasting: ")
        self.assertEqual(load("picture", self.write("a.svg", linking("absent.png"))), "ok 000000")


class Upgrades(LoadingCase):
    def ask_worker(self, packet):
        """The answer's packet, and its texts."""
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        texts = os.memfd_create("texts", os.MFD_ALLOW_SEALING)
        self.addCleanup(os.close, texts)
        fcntl.fcntl(texts, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)
        with subprocess.Popen(["sh", "-c", 'exec "$0" 3<&0', WORKER], stdin=theirs), ours:
            theirs.close()
            ours.settimeout(PATIENCE)
            socket.send_fds(ours, [packet], [texts])
            answer, files, _, _ = socket.recv_fds(ours, 65536, 1)
        with open(files[0], "rb") as file:
            file.seek(0)
            return answer, file.read()

    def loader_with_worker(self, code):
        worker = self.write("src/media/worker/swelter-worker", f"#!/usr/bin/python3\nimport socket\ndaemon = socket.socket(fileno=3)\n{code}\n")
        worker.chmod(0o755)
        return self.loader(env={"SWELTER_BUILD": str(self.folder)})

    def test_the_first_release_is_told_in_an_answer_of_its_own_size(self):
        answer, texts = self.ask_worker(b"1.0.0".ljust(FIRST_RELEASE[0], b"\0"))
        self.assertEqual(len(answer), FIRST_RELEASE[1])
        self.assertTrue(texts.startswith(UPGRADED.encode()), texts)

    def test_a_request_of_another_version_is_answered_whatever_its_size(self):
        for size in (8, 300, 50000):
            answer, texts = self.ask_worker(b"99.0/7".ljust(size, b"\0"))
            self.assertRegex(answer, rb"^[0-9.]+/[0-9]+\0")
            self.assertTrue(texts.startswith(UPGRADED.encode()), texts)

    def test_an_answer_of_another_version_is_known_whatever_its_size(self):
        for size in (8, 300, 50000):
            load = self.loader_with_worker(f"daemon.recv(9999); daemon.send(b'99.0/7'.ljust({size}, bytes(1))); daemon.recv(1)")
            self.assertEqual(load("text", "a"), f"upgraded: {UPGRADED}")

    def test_the_first_releases_worker_leaves_without_a_word(self):
        self.assertEqual(self.loader_with_worker("daemon.recv(9999)")("text", "a"), f"upgraded: {UPGRADED}")

    def test_a_request_holds_no_address(self):
        """Two runs have their memory in different places, and must send the same bytes."""
        record = self.folder / "requests"
        for _ in range(2):
            load = self.loader_with_worker(f"print(daemon.recv(9999).hex(), file=open({str(record)!r}, 'a'), flush=True)")
            load("picture", "/a.png", "/depth.png")
            load("text", "a")
        requests = record.read_text().split()
        self.assertEqual(len(requests), 4)
        self.assertEqual(requests[:2], requests[2:])


class Limits(LoadingCase):
    def test_a_ticker_that_is_too_long_says_how_much_fits(self):
        text = ("Soup of the day is tomato and basil. " * 200)[:4096]
        show = self.show({"slides": [{"overlays": [{"text": text, "size": 200, "scroll": 100}]}]})
        self.assertRegex(self.swelter("check", show).stderr, r"ticker is too long for its size: about \d{4} of its 409. characters")


class Starved(Case):
    def test_a_worker_that_waits_for_the_processor_has_not_stalled(self):
        daemon = self.start(self.show("slides: [{overlays: [{text: '${words}', size: 300}]}]"))
        daemon.screenshot()
        daemon.do("set", variables={"words": "I"})
        daemon.wait_for_picture(lambda shot: shot.any())
        workers = daemon.children("libpango")
        self.assertTrue(workers)
        core = {min(os.sched_getaffinity(0))}
        hogs = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(3)]
        try:
            for process in hogs:
                os.sched_setaffinity(process.pid, core)
            for worker in workers:
                os.sched_setaffinity(worker, core)
                os.sched_setscheduler(worker, os.SCHED_IDLE, os.sched_param(0))
            daemon.do("set", variables={"words": "MMM " * 200})
            time.sleep(2.5)
            daemon.status()
        finally:
            for process in hogs:
                process.kill()
                process.wait()
        self.assertNotIn("does not answer", daemon.log())


class DebugLog(Case):
    def test_it_tells_of_loads_and_workers_only_when_asked(self):
        self.picture("a.png", RED, (16, 9))
        show = self.show("slides: [a.png]")
        for value in ("0", "1"):
            daemon = self.start(show, name=value, env={"SWELTER_DEBUG": value})
            daemon.wait_for_colour(RED)
            daemon.do("reload")
            daemon.stop()
            for line in (r"loading .*a\.png", r"started swelter-worker as process \d+", r"(stopping|collected) process \d+", "for changes"):
                (self.assertRegex if value == "1" else self.assertNotRegex)(daemon.log(), line)
