"""`swelter-fleet deploy` and `rollback`, with real boxes, Mosquitto and rclone."""

import contextlib
import hashlib
import json
import os
import re
import select
import shutil
import socket
import socketserver
import subprocess
import threading
import time
from datetime import UTC, datetime, timedelta

from e2e.fleet import FleetCase
from e2e.harness import BLUE, BUILD, GREEN, RED, WHITE, centre, listed, wait_for

COLOURS = {"red": RED, "green": GREEN, "blue": BLUE, "white": WHITE}
MEGABYTE = 1 << 20


def sha256(data):
    return hashlib.sha256(data).hexdigest()


class Line(socketserver.ThreadingTCPServer):
    """A box's way to the store. Past `allowance` bytes, it breaks or else hangs."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.port, self.requests, self.carried, self.allowance, self.breaks = port, b"", 0, float("inf"), True

    def finish_request(self, request, client_address):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as store:
            while self.carried < self.allowance or not self.breaks:
                for source in select.select([request, store] if self.carried < self.allowance else [request], [], [])[0]:
                    if not (data := source.recv(65536)):
                        return
                    if source is store:
                        self.carried += len(data)
                    else:
                        self.requests += data
                    (request if source is store else store).sendall(data)


class ReleaseCase(FleetCase):
    def setUp(self):
        super().setUp()
        self.store = self.folder / "store"
        self.shared = {"store": str(self.store)}
        self.start_broker()

    def releases(self, name="one"):
        return self.folder / f"{name}.fleet/releases"

    def start_screen(self, name="one", **keys):
        show = self.show({"include": str(self.releases(name) / "show.yaml")}, f"{name}.yaml")
        return self.start_box(name, show=show, **keys)

    def make(self, colour, files=None):
        """A folder with one slide of that colour."""
        self.picture(f"{colour}/{colour}.png", COLOURS[colour], (32, 18))
        self.show({"defaults": {"transition": "cut"}, "slides": [f"{colour}.png"]}, f"{colour}/swelter.yaml")
        for name, content in (files or {}).items():
            self.write(f"{colour}/{name}", content)
        return colour

    def deploy(self, target, folder, *options, status=0, env=None):
        """Returns the release's short id. What was printed is in `self.said`."""
        self.said = self.fleet("deploy", target, folder, "--wait", "2m", *options, status=status, env=env).stdout
        return re.findall(r"Stored release (\w{12})", self.said)[0]

    def order(self, target, folder):
        """Without waiting for the boxes."""
        return self.deploy(target, folder, "--wait", "0")

    def wait_for_problem(self, part, name="one"):
        return self.wait_for_box(name, lambda box: any(part in problem for problem in box["problems"]))

    def assertPlays(self, box, colour):
        box.daemon.wait_for_colour(COLOURS[colour])
        self.assertEqual(box.daemon.status()["slide"], f"{colour}.png")

    def installed(self, release, name="one"):
        (folder,) = listed(self.releases(name), f"{release}*")
        return folder / "files"


class Deploy(ReleaseCase):
    def test_releases_play_roll_back_and_outlast_broker_and_store(self):
        box = self.start_screen()
        box.daemon.wait_for_slide("no release")
        shared = {"notes/é 'a' $b.txt": "same", ".git/config": "private", ".DS_Store": "junk", "Thumbs.db": "junk"}
        red = self.deploy("one", self.make("red", shared))
        self.assertIn(f"one plays {red}", self.said)
        self.wait_for_box("one", release=red, slide="red.png", problems=[])
        self.assertPlays(box, "red")
        self.assertEqual(sorted(path.name for path in self.installed(red).iterdir()), ["notes", "red.png", "swelter.yaml"])
        self.assertEqual(len(list((self.store / "files").iterdir())), 3)
        self.assertIn("no earlier release", self.fleet("rollback", "one", status=1).stdout)
        self.fleet("list", "--check", status=0)

        shutil.copytree(self.folder / "red/notes", self.folder / "green/notes")
        (self.folder / self.make("green") / "green.png").chmod(0o4700)
        green = self.deploy("@all", "green")
        self.wait_for_box("one", release=green, slide="green.png")
        self.assertPlays(box, "green")
        self.assertTrue((self.installed(green) / "notes/é 'a' $b.txt").samefile(self.installed(red) / "notes/é 'a' $b.txt"))
        self.assertEqual((self.installed(green) / "green.png").stat().st_mode & 0o7777, 0o644)
        box.daemon.do("power", state="off")
        blue = self.deploy("one", self.make("blue"))
        self.wait_for_box("one", release=blue, slide=None)
        self.assertIn(f"{blue}  (display off)", self.fleet("list").stdout)
        box.daemon.do("power", state="auto")
        self.wait_for_box("one", slide="blue.png")
        self.deploy("one", self.make("white"))
        self.assertEqual((len(listed(self.releases(), "*/files")), listed(self.releases(), f"{red}*")), (3, []))

        shutil.rmtree(self.store)
        self.fleet("rollback", "@all", status=0)
        self.assertPlays(box, "blue")
        # The order comes again after each of these, and must not go back again.
        box.agent.stop()
        self.broker.stop()
        self.broker.start()
        box.agent.start()
        self.wait_for_box("one", lambda row: row.get("update", {}).get("state") == "done", online=True)
        self.assertIn(f"one plays {green}", self.fleet("rollback", "one", "--wait", "2m", status=0).stdout)

        box.agent.stop()
        self.broker.stop()
        box.daemon.kill()
        box.daemon = self.start(self.folder / "one.yaml", name="one")
        self.assertPlays(box, "green")

    def test_a_box_that_was_off_catches_up_with_orders_and_rollbacks(self):
        one = self.start_screen("one", groups=["north"])
        self.deploy("@all", self.make("red"))
        one.agent.stop()
        self.wait_for_box("one", online=False)
        green = self.deploy("@north", self.make("green"), status=3)
        self.assertIn("one is offline", self.said)
        # By a clock that is behind, this one would be the older.
        standing = json.loads(self.broker.retained("swelter/to/group/north/release")["swelter/to/group/north/release"])
        standing["orders"][0]["sequence"] += 10**12
        self.broker.publish("swelter/to/group/north/release", standing, "-r")
        self.deploy("@all", self.make("blue"), status=3)
        self.deploy("@all", "blue", status=3)
        self.fleet("rollback", "@all", status=3)
        one.agent.start()
        self.wait_for_box("one", release=green, slide="green.png")
        two = self.start_screen("two")
        self.assertPlays(two, "red")

    def test_a_bare_folder_keeps_its_dates_and_its_playlist(self):
        box = self.start_screen()
        for name, colour, date in ("a", RED, 1_500_000_000), ("b", GREEN, 1_700_000_000), ("c", RED, 1_600_000_000):
            os.utime(self.picture(f"shop/photos/{name}.png", colour, (32, 18)), (date, date))
        self.show({"slides": [{"folder": "photos", "order": "newest"}], "include": "shops/${hostname}.yaml"}, "shop/show.yml")
        for name in "one", socket.gethostname():
            self.show({"variables": {"town": "York"}}, f"shop/shops/{name}.yaml")
        self.deploy("one", "shop")
        wait_for(lambda: [slide["name"] for slide in box.daemon.send("list").get("slides", [])] == ["b.png", "c.png", "a.png"], "the order")
        self.show({"format": 1, "slides": ["c.png"]}, "shop/photos/playlist.yaml")
        # The box has all these pictures, so it has no need to ask for them.
        box.agent.stop()
        self.order("one", "shop/photos")
        (self.store / "files" / sha256((self.folder / "shop/photos/a.png").read_bytes())).unlink()
        box.agent.start()
        wait_for(lambda: [slide["name"] for slide in box.daemon.slides()] == ["c.png", "a.png", "b.png"], "the playlist")

    def test_a_timed_release_is_fetched_ahead_and_swapped_with_no_broker(self):
        box = self.start_screen()
        red = self.deploy("one", self.make("red"))
        tomorrow = (datetime.now(UTC) + timedelta(days=2)).date()
        green = self.deploy("one", self.make("green"), "--at", f"{tomorrow}T06:00", env={"TZ": "JST-9"})
        self.assertIn(f"one is ready to play {green} at {tomorrow} 06:00 JST", self.said)
        self.assertIn(f"update: {green} plays from {tomorrow} 06:00 JST", self.fleet("list", env={"TZ": "JST-9"}).stdout)
        row = self.boxes()["one"]
        self.assertEqual((row["release"], row["update"]["at"]), (red, datetime.fromisoformat(f"{tomorrow}T06:00+09:00").timestamp()))
        self.assertIn(f"one plays {red}", self.fleet("rollback", "one", "--wait", "2m", status=0).stdout)
        self.assertNotIn("at", self.boxes()["one"]["update"])

        shutil.rmtree(self.store)
        at = int(time.time()) + 3
        order = {"sequence": time.time_ns() // 1000, "target": "one", "action": "deploy", "release": self.installed(green).parent.name, "at": at}
        self.broker.publish("swelter/to/box/one/release", {"format": 1, "id": "a", "orders": [order]})
        wait_for(lambda: str(at) in (self.releases() / "orders.json").read_text(), "the order to be saved")
        box.agent.kill()
        self.broker.stop()
        box.agent.start()
        self.assertPlays(box, "green")
        # The kernel dates files by a clock that is up to a tick behind.
        self.assertGreater((self.releases() / "show.yaml").stat().st_mtime, at - 0.5)

    def test_an_order_for_no_box_is_asked_for_and_can_be_removed(self):
        self.assertIn("add --new", self.fleet("deploy", "@nort", self.make("red"), status=1).stderr)
        self.assertFalse(self.store.exists())
        self.deploy("@nort", "red", "--new", status=3)
        self.assertIn("removed", self.fleet("rollback", "@nort", status=0).stdout)
        self.assertEqual(self.broker.retained("swelter/to/group/nort/release"), {})
        self.fleet("rollback", "@nort", status=1)

    def test_the_config_of_a_box_replaces_a_source_and_is_checked_with_no_daemon(self):
        own = {"include": str(self.releases() / "show.yaml"), "sources": {"menu": {"file": "own.csv"}}}
        box = self.start_box("one", show=self.show(own, "one.yaml"))
        self.write("menu/sample.csv", "name\nsample\n")
        self.show({"sources": {"menu": {"file": "sample.csv"}}, "slides": [{"table": {"source": "menu"}}]}, "menu/swelter.yaml")
        menu = self.deploy("one", "menu")
        wait_for(lambda: box.daemon.status()["sources"][0]["error"], "the box's own file to be missed")
        self.write("own.csv", "name\nsoup\n")
        wait_for(lambda: not box.daemon.status()["sources"][0]["error"], "the box's own file to be read")
        box.daemon.stop()
        self.show({**own, "no_such_key": 1}, "one.yaml")
        self.order("one", self.make("red"))
        self.assertEqual(self.wait_for_problem("does not load with it")["release"], menu)

    def test_a_box_whose_config_would_not_play_it_says_so(self):
        box = self.start_box("one")
        self.order("one", self.make("red"))
        self.assertIsNone(self.wait_for_problem(f'"include: {self.releases()}/show.yaml"')["release"])
        self.show({"include": str(self.releases() / "show.yaml"), "slides": []}, "one.yaml")
        self.wait_for_problem("outrank")
        self.show({"include": str(self.releases() / "show.yaml")}, "one.yaml")
        self.assertPlays(box, "red")
        self.wait_for_box("one", problems=[])

    def test_a_bad_folder_is_not_stored(self):
        outside = self.picture("outside.png", RED)
        self.show("slides: [missing.png]", "missing/swelter.yaml")
        self.show("slides: [../outside.png]", "leaves/swelter.yaml")
        self.show("slides: [.a.png]", "hidden/swelter.yaml")
        self.picture("hidden/.a.png", RED)
        self.write("empty/.keep", "")
        self.write("odd/a\nb.png", "")
        for name in "a.yaml", "b.yaml":
            self.show("slides: []", f"two/{name}")
        (self.folder / self.make("red") / "link.png").symlink_to(outside)
        os.mkfifo(self.folder / self.make("blue") / "pipe")
        reasons = {"missing": "missing.png", "leaves": "outside the folder", "hidden": "left out", "empty": "no files", "odd": "control character"}
        self.picture("parent/spring/a.png", RED)
        self.write("parent/notes.txt", "for spring")
        self.show("slides: [a.png, {folder: fotos}]", "typo/swelter.yaml")
        self.picture("typo/a.png", RED)
        reasons |= {"parent": "no slide to play", "typo": '"fotos", which is not there', "outside.png": "give the folder"}
        self.write("half/b.png", self.picture("half/a.png", RED).read_bytes()[:80])
        reasons |= {"half": "b.png"}
        self.write("notepad/swelter.yaml.txt", "slides: []")
        reasons |= {"notepad": "would not be read", "two": "name it swelter.yaml", "red": "is a link", "blue": "not a file", "absent": "No such file"}
        for folder, reason in reasons.items():
            self.assertIn(reason, self.fleet("deploy", "@all", folder, status=1).stderr)
        self.assertIn("has passed", self.fleet("deploy", "@all", "red", "--at", "2020-01-01", status=2).stderr)
        self.assertFalse(self.store.exists())
        self.assertEqual(self.broker.retained("swelter/to/all/release"), {})


class Faults(ReleaseCase):
    def forge(self, files, config="swelter.yaml"):
        """Stores and orders a release that `deploy` would not."""
        entries = [{"path": path, "sha256": sha256(data), "size": len(data), "changed": 0} for path, data in files.items()]
        for data in files.values():
            self.write(f"store/files/{sha256(data)}", data)
        self.forge_manifest(json.dumps({"format": 1, "config": config, "folders": [], "files": entries}).encode())

    def forge_manifest(self, text):
        self.write(f"store/releases/{sha256(text)}.json", text)
        order = {"sequence": time.time_ns() // 1000, "target": "one", "action": "deploy", "release": sha256(text)}
        self.broker.publish("swelter/to/box/one/release", {"format": 1, "id": "a", "orders": [order]}, "-r")

    def test_bad_releases_are_refused_and_the_old_one_plays_on(self):
        box = self.start_screen()
        red = self.deploy("one", self.make("red"))
        box.agent.stop()
        self.order("one", self.make("green"))
        stored = self.store / "files" / sha256((self.folder / "green/green.png").read_bytes())
        stored.write_bytes(stored.read_bytes()[::-1])
        box.agent.start()
        self.wait_for_problem("green.png is damaged in the store")
        self.assertIn("green.png is damaged", self.fleet("list", "--check", status=1).stdout)

        self.forge({"swelter.yaml": b"slides: []", "../../../../escaped": b"text"})
        self.wait_for_problem("not a plain path")
        self.assertEqual(listed(self.folder, "**/escaped"), [])
        self.forge({"swelter.yaml": f"slides: [{self.folder}/green/green.png]".encode()})
        self.wait_for_problem("outside the folder")
        self.forge({"swelter.yaml": b"slides: [broken.png]", "broken.png": b"no picture"})
        self.wait_for_problem("broken.png")
        self.forge_manifest(b" " * (8 * MEGABYTE + 1))
        self.wait_for_problem("larger than")
        self.broker.publish("swelter/to/all/release", {"format": 1, "id": "a", "orders": [{"release": "../a"}]})
        wait_for(lambda: "ignored a message" in box.agent.log(), "the malformed order")
        self.assertEqual(self.boxes()["one"]["release"], red)
        self.assertPlays(box, "red")

        # Only the box finds that it has no file of its own.
        self.show({"include": "${hostname}.yaml"}, "lacking/swelter.yaml")
        self.show({"slides": [{"background": "red"}]}, "lacking/elsewhere.yaml")
        self.deploy("one", "lacking", "--hostname", "elsewhere", status=1)
        self.assertRegex(self.said, "one refused release .*cannot include")

        green = self.deploy("one", "green", "--repair")
        self.wait_for_box("one", release=green, problems=[])
        (self.installed(red) / "red.png").write_bytes(b"rot")
        self.assertIn("damaged on this box", self.fleet("rollback", "one", status=1).stdout)
        (self.installed(green) / "green.png").write_bytes(b"rot")
        self.deploy("one", "green")
        self.assertEqual((self.installed(green) / "green.png").read_bytes(), (self.folder / "green/green.png").read_bytes())
        self.assertPlays(box, "green")

    def test_a_new_box_falls_back_on_the_last_good_release(self):
        self.order("@all", self.make("red"))
        self.order("@all", self.make("green"))
        self.order("@all", "green")
        stored = self.store / "files" / sha256((self.folder / "green/green.png").read_bytes())
        stored.write_bytes(stored.read_bytes()[::-1])
        box = self.start_screen()
        self.wait_for_problem("green.png is damaged in the store")
        self.assertPlays(box, "red")
        self.fleet("rollback", "@all", "--wait", "2m", status=0)
        self.wait_for_box("one", slide="red.png", problems=[])

    def test_only_the_newest_refused_release_is_fetched_again(self):
        line = self.enterContext(Line(self.serve_store()))
        threading.Thread(target=line.serve_forever).start()
        self.addCleanup(line.shutdown)
        older, newest = (self.order("@all", self.make(colour)) for colour in ("green", "blue"))
        for stored in (self.store / "files" / sha256((self.folder / name).read_bytes()) for name in ("green/green.png", "blue/blue.png")):
            stored.write_bytes(stored.read_bytes()[::-1])
        agent = self.start_screen(store=f":webdav,url='http://127.0.0.1:{line.server_address[1]}':").agent
        wait_for(lambda: "blue.png is damaged" in agent.log(), "the refusal")
        self.assertIn(f"GET /releases/{older}", line.requests.decode())
        # The next try would be hours away, but a restart makes one too.
        agent.stop()
        line.requests, refusals = b"", agent.log().count("blue.png is damaged")
        agent.start()
        wait_for(lambda: agent.log().count("blue.png is damaged") > refusals, "the second refusal")
        self.assertEqual(set(re.findall(r"GET /releases/(\w{12})", line.requests.decode())), {newest})

    def test_a_begun_download_outlasts_that_of_another_release(self):
        large = os.urandom(MEGABYTE)
        green = self.order("@all", self.make("green", {"large.bin": large}))
        (self.store / "files" / sha256(large)).write_bytes(large[:1000])
        self.deploy("@all", self.make("blue"), "--at", "2099-01-01", "--wait", "0")
        self.start_screen()
        self.wait_for_box("one", lambda row: row.get("update", {}).get("state") == "waiting")
        # Only a box that has kept the start can make the file from this.
        (self.folder / "rest").write_bytes(bytes(1000) + large[1000:])
        (self.folder / "rest").replace(self.store / "files" / sha256(large))
        self.wait_for_box("one", release=green, problems=[])

    def serve_store(self):
        """Returns its port."""
        self.store.mkdir()
        log = self.folder / "serve.log"
        server = subprocess.Popen(["rclone", "serve", "webdav", "--addr", "127.0.0.1:0", "--log-file", log, self.store])
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        return int(wait_for(lambda: log.exists() and re.findall(r"127\.0\.0\.1:([1-9]\d*)", log.read_text()), "rclone serve")[0])

    def test_a_download_resumes_inside_a_file(self):
        port = self.serve_store()
        line = self.enterContext(Line(port))
        threading.Thread(target=line.serve_forever).start()
        self.addCleanup(line.shutdown)
        self.shared = {"store": f":webdav,url='http://127.0.0.1:{port}':"}
        box = self.start_screen(store=f":webdav,url='http://127.0.0.1:{line.server_address[1]}':")
        self.deploy("one", self.make("red"))

        large = os.urandom(12 * MEGABYTE)
        line.allowance = 4 * MEGABYTE
        green = self.order("one", self.make("green", {"large.bin": large}))
        self.wait_for_problem("rclone: ")
        (begun,) = listed(self.releases(), f"downloads/{green}*/{sha256(large)}")
        first = begun.stat().st_size
        self.assertTrue(0 < first < len(large))
        line.allowance, line.breaks = 9 * MEGABYTE, False
        wait_for(lambda: begun.stat().st_size > first, "the retry")
        box.agent.kill()
        self.assertPlays(box, "red")

        line.allowance = float("inf")
        box.agent.start()
        self.wait_for_box("one", release=green, slide="green.png", problems=[])
        self.assertEqual(sha256((self.installed(green) / "large.bin").read_bytes()), sha256(large))
        asked = re.findall(rf"GET /files/{sha256(large)} (.*?)\r\n\r\n", line.requests.decode(), re.S)
        self.assertEqual(["Range: bytes=" in request for request in asked], [False] + [True] * (len(asked) - 1))
        self.assertGreaterEqual(len(asked), 3)

    def test_a_kill_at_any_step_leaves_a_whole_release(self):
        box = self.start_screen()
        self.deploy("one", self.make("red"))
        self.assertPlays(box, "red")
        box.agent.stop()
        green = self.order("one", self.make("green"))
        (manifest,) = (self.store / "releases").glob(f"{green}*")
        # What a power cut may leave of a download.
        self.write(f"one.fleet/releases/downloads/{manifest.stem}/{sha256((self.folder / 'green/green.png').read_bytes())}", bytes(20))
        calls = self.folder / "calls"
        preload = {"LD_PRELOAD": str(BUILD / "tests/sudden_end.so"), "ASAN_OPTIONS": "verify_asan_link_order=0", "DISK_CALLS": str(calls)}
        for step in "orders.json", "manifest.json", manifest.stem, "show.yaml":
            if step == manifest.stem:
                self.broker.stop()  # The order is saved by now. Coming again, it would restart the update at some other step.
            box.agent.env = {**preload, "END_BEFORE": step}
            box.agent.start()
            wait_for(lambda: box.agent.process.poll() is not None, f"the kill before {step}")
            box.daemon.do("reload")
            self.assertEqual((centre(box.daemon.screenshot()), box.daemon.status()["problems"]), (RED, []))
        box.agent.env = {**preload, "END_BEFORE": "spare"}
        box.agent.start()
        wait_for(lambda: box.agent.process.poll() is not None, "the kill after the swap")
        self.assertPlays(box, "green")

        order = [r"fsync .*/files/green.png", r"fsync .*/files/swelter.yaml", r"fsync .*/files", r"fsync .*/manifest.json.*", r"fsync .*/new/release"]
        order += [f"rename .*/{manifest.stem}", "fsync .*/releases", "fsync .*/show.yaml.*", "rename .*/show.yaml", "fsync .*/releases"]
        self.assertRegex(calls.read_text(), r"\n(?:.*\n)*?".join(order) + "\n")
        self.broker.start()
        box.agent.env = {}
        box.agent.start()
        self.wait_for_box("one", release=green, online=True, problems=[])
        self.fleet("rollback", "one", "--wait", "2m", status=0)
        self.assertPlays(box, "red")

    def mount_small_disk(self):
        disk = self.folder / "one.fleet"
        disk.mkdir()
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=19m", "tmpfs", disk], capture_output=True).returncode:
            self.skipTest("a tmpfs cannot be mounted")
        self.addCleanup(subprocess.run, ["umount", "--lazy", disk])
        return disk

    def test_a_timed_release_makes_no_room_for_a_later_one(self):
        self.mount_small_disk()
        self.start_screen()
        green = self.deploy("one", self.make("green", {"large.bin": os.urandom(2 * MEGABYTE)}), "--at", "2099-01-01")
        self.deploy("one", self.make("blue", {"large.bin": os.urandom(2 * MEGABYTE)}), "--at", "2099-02-01", "--wait", "0")
        self.wait_for_problem("the disk is too full")
        self.assertTrue(self.installed(green).exists())

        red = self.deploy("@all", self.make("red"), "--at", "2099-01-15")
        self.assertRegex(self.said, r"This cancels \w{12} on one, which was to play from 2099-02-01")
        self.assertEqual(self.said.count("This cancels"), 1)
        self.assertRegex(self.fleet("list").stdout, f"{green} plays from 2099-01-01.*{red}, from 2099-01-15")

    def test_a_full_disk_loses_old_releases_but_never_the_one_that_plays(self):
        disk = self.mount_small_disk()
        box = self.start_screen()
        red = self.deploy("one", self.make("red", {"large.bin": os.urandom(2 * MEGABYTE)}))
        self.deploy("one", self.make("green"))
        (disk / "other").write_bytes(bytes(4 * MEGABYTE))
        blue = self.order("one", self.make("blue", {"large.bin": os.urandom(2 * MEGABYTE)}))
        self.wait_for_problem("the disk is too full")
        self.assertPlays(box, "green")
        self.assertTrue(self.installed(red).exists())
        (disk / "other").unlink()
        self.wait_for_box("one", release=blue, problems=[])
        self.assertEqual(listed(self.releases(), f"{red}*"), [])

        def fill():
            """A file that the agent replaces meanwhile gives its room back."""
            with contextlib.suppress(OSError), (disk / "other").open("ab") as other:
                other.write(bytes(19 * MEGABYTE))
            return shutil.disk_usage(disk).free == 0

        wait_for(fill, "a full disk")
        self.fleet("rollback", "one", "--wait", "2m", status=0)
        self.assertPlays(box, "green")
