"""What a worker is kept from, and that files still play."""

import ctypes
import errno
import os
import re
import shutil
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from e2e.harness import BLUE, BUILD, GREEN, RED, SOURCE, child_states, read_each, wait_for
from e2e.loading import LOAD_FILES, WORKER, LoadingCase, linking, svg

LANDLOCK_CREATE_RULESET = 444
ABI = max(0, ctypes.CDLL(None).syscall(LANDLOCK_CREATE_RULESET, None, ctypes.c_size_t(0), 1))
LANDLOCK = "landlock_create_ruleset landlock_add_rule landlock_restrict_self"
SECCOMP = "seccomp prctl"
needs_landlock = unittest.skipUnless(ABI, "this kernel has no Landlock")


def without(calls, program=LOAD_FILES, number=errno.ENOSYS):
    return [BUILD / "tests/media/without_calls", str(number), calls, program]


def live(colour):
    return svg(f'<rect width="64" height="64" fill="{colour}"/><text>${{price}}</text>')


def svg_uses_gdk_pixbuf():
    """librsvg 2.54 does; 2.60 has decoders of its own, and none for XPM."""
    return ctypes.c_uint.in_dll(ctypes.CDLL("librsvg-2.so.2"), "rsvg_minor_version").value <= 54


def workers_of(load):
    """Those that are alive."""
    return {pid for pid, state in child_states(load.process.pid).items() if state not in "ZX"}


class Forbidden(LoadingCase):
    def listen(self, family, kind, address):
        listener = socket.socket(family, kind)
        self.addCleanup(listener.close)
        listener.bind(address)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        return listener.getsockname()

    def attempt(self, lacking="", abi=99, content=b"a picture"):
        """The names of the attempts that succeeded, and of those that were refused."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        picture = self.write(folder / "show/picture", content)
        for name in ("secret", "show/beside", "show/program", "cache/fontconfig/old"):
            self.write(folder / name, "words").chmod(0o700)
        (folder / "show/link").symlink_to("../secret")
        terminal = os.openpty()
        for end in terminal:
            self.addCleanup(os.close, end)
        (folder / "device").symlink_to(os.ttyname(terminal[1]))
        self.listen(socket.AF_UNIX, socket.SOCK_STREAM, str(folder / "control"))
        env = {
            "FORBIDDEN_FOLDER": str(folder),
            "FORBIDDEN_ABI": str(abi),
            "FORBIDDEN_TCP": str(self.listen(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))[1]),
            "FORBIDDEN_UDP": str(self.listen(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))[1]),
            "XDG_CACHE_HOME": str(folder / "cache"),
            "SWELTER_BUILD": str(folder),
            # LeakSanitizer cannot work in a process that is still traced.
            "ASAN_OPTIONS": "detect_leaks=0",
        }
        shutil.copy(BUILD / "tests/media/forbidden_worker", self.write(folder / "src/media/worker/swelter-worker", ""))
        answer = self.loader(without(lacking, LOAD_FILES), env)("picture", picture)
        succeeded, refused = (set(re.findall(rf"(\S+)={outcome}", answer)) for outcome in (1, 0))
        self.assertIn("ptrace", succeeded | refused, answer)
        return succeeded, refused

    def test_unconfined_every_attempt_succeeds(self):
        yama = Path("/proc/sys/kernel/yama/ptrace_scope")
        guarded = {"ptrace", "peek", "read-daemon"} if yama.exists() and int(yama.read_text()) else set()
        self.assertEqual(self.attempt(f"{LANDLOCK} {SECCOMP}")[1] - guarded, set())

    @needs_landlock
    def test_confined_it_reads_its_own_file_and_nothing_else_succeeds(self):
        for abi in sorted({*range(1, min(ABI, 6) + 1), ABI}):
            with self.subTest(abi=abi):
                self.assertEqual(self.attempt(abi=abi)[0], {"read-own"})

    @needs_landlock
    def test_an_svg_reads_its_folder_too(self):
        self.assertEqual(self.attempt(content=svg(""))[0], {"read-own", "read-beside"})

    def test_seccomp_alone_leaves_only_reading(self):
        self.assertEqual({name for name in self.attempt(LANDLOCK)[0] if not name.startswith("read-")}, set())

    @needs_landlock
    def test_landlock_alone_guards_the_files(self):
        refused = self.attempt(SECCOMP)[1]
        self.assertLessEqual({"read-secret", "read-beside", "write-own", "create", "unlink", "exec", "ptrace"}, refused)

    def test_the_real_worker_has_none_of_this(self):
        self.assertNotIn(b"FORBIDDEN_FOLDER", WORKER.read_bytes())


class Confined(LoadingCase):
    def test_it_plays_on_any_kernel_and_says_how_it_is_confined(self):
        picture = self.picture("a.png", RED)
        landlock = int(ABI > 0)
        for lacking, expected in (("", f"{landlock} 1"), (LANDLOCK, "0 1"), (SECCOMP, f"{landlock} 0"), (f"{LANDLOCK} {SECCOMP}", "0 0")):
            for number in (errno.ENOSYS, errno.EPERM):
                with self.subTest(lacking=lacking, number=number):
                    load = self.loader(without(lacking, number=number))
                    self.assertEqual(load("confinement"), f"ok {expected}")
                    self.assertEqual(load("picture", picture), "ok ff0000")
                    self.assertEqual(load("confinement"), f"ok {expected}")

    @needs_landlock
    def test_the_worker_has_the_last_word_on_its_confinement(self):
        load = self.loader(without("landlock_restrict_self", number=errno.EPERM))
        self.assertEqual([load("confinement"), load("text", "a"), load("confinement")], ["ok 1 1", "ok", "ok 0 1"])

    @needs_landlock
    def test_a_shortage_is_no_way_out(self):
        load = self.loader(without("landlock_restrict_self", number=errno.ENOMEM))
        self.assertRegex(load("picture", self.picture("a.png", RED)), "^passing: cannot confine")

    @unittest.skipUnless(shutil.which("systemd-analyze"), "needs systemd-analyze")
    def test_the_services_filter_lets_a_worker_confine_itself(self):
        listing = subprocess.run(["systemd-analyze", "syscall-filter"], capture_output=True, text=True, check=True).stdout
        blocks = (re.sub("#.*", "", block).split() for block in listing.split("\n\n"))
        groups = {words[0]: words[1:] for words in blocks if words}

        def expand(names):
            return {call for name in names for call in (expand(groups[name]) if name[0] == "@" else [name])}

        allowed = set()
        for line in re.findall("^SystemCallFilter=(.*)", (SOURCE / "systemd/swelter.service.in").read_text(), re.MULTILINE):
            calls = expand(line.lstrip("~").split())
            allowed = allowed - calls if line[0] == "~" else allowed | calls
        load = self.loader(without(" ".join(expand(["@known"]) - allowed), number=errno.EPERM), {"ASAN_OPTIONS": "detect_leaks=0"})
        self.assertEqual(load("picture", self.picture("a.png", RED)), "ok ff0000")
        self.assertEqual(load("confinement"), f"ok {int(ABI > 0)} 1")

    def test_every_thread_is_filtered(self):
        if b"__tsan_init" in WORKER.read_bytes():
            self.skipTest("ThreadSanitizer starts a thread of its own")
        load = self.loader()
        load("text", "a")
        (worker,) = workers_of(load)

        def filters(status):
            return int(re.search(r"Seccomp_filters:\s*(\d+)", status.read_text())[1])

        ours = filters(Path("/proc/self/status"))
        threads = read_each(f"/proc/{worker}/task", "*/status", filters)
        # The main one, the one that watches the parent, and any that this version of pango keeps.
        self.assertGreaterEqual(len(threads), 2)
        self.assertEqual(set(threads.values()), {ours + 1})

    def test_one_worker_follows_links_and_replaced_files(self):
        load = self.loader()
        self.picture("far/red.png", RED)
        self.picture("show/below/blue.png", BLUE)
        self.write("far/a.svg", linking("below/blue.png"))
        self.write("show/a.xpm", '/* XPM */\nstatic char *a[] = {"1 1 1 1", "a c #00ff00", "a"};\n')
        for name in ("red.png", "a.svg"):
            (self.folder / "show" / name).symlink_to(f"../far/{name}")
        (self.folder / "alias").symlink_to("show")
        self.assertEqual(load("text", "a"), "ok")
        self.assertEqual(load("picture", self.folder / "show/red.png", self.picture("maps/depth.png", RED)), "ok ff0000")
        self.picture("far/red.png", GREEN)
        self.assertEqual(load("picture", self.folder / "show/red.png"), "ok 00ff00")
        self.assertEqual(load("picture", self.folder / "far/a.svg"), "ok 000000")
        # This process may read the same file, but not yet what its other name links to.
        self.assertEqual(load("picture", self.folder / "alias/a.svg"), "ok 0000ff")
        self.picture("show/a.gif", GREEN)
        for name in ("a.gif", "a.xpm") if svg_uses_gdk_pixbuf() else ("a.gif",):
            self.assertEqual(load("picture", self.write("show/b.svg", linking(name))), "ok 00ff00")
        (self.folder / "show").rename(self.folder / "old")
        self.picture("show/new.png", RED)
        self.assertEqual(load("picture", self.write("show/b.svg", linking("new.png"))), "ok ff0000")

    def test_fonts_of_fontconfigs_own_config_are_read_through_links(self):
        match = subprocess.run(["fc-match", "-f", "%{file}", "DejaVu Sans"], capture_output=True, text=True, check=True)
        font = self.write("far/font.ttf", Path(match.stdout).read_bytes())
        (self.folder / "fonts/below").mkdir(parents=True)
        (self.folder / "fonts/below/font.ttf").symlink_to(font)
        config = self.write("etc/fonts.conf", f"<fontconfig><dir>{self.folder}/fonts</dir><cachedir>{self.folder}/cache</cachedir></fontconfig>")
        path = self.write("show/a.svg", svg('<text y="60" font-size="70" fill="red">&#x2588;</text>'))
        self.assertEqual(self.loader(env={"FONTCONFIG_FILE": str(config)})("picture", path), "ok ff0000")
        self.assertTrue(list(self.folder.glob("cache/*.cache-*")))

    def test_live_text_from_several_folders_starts_no_more_processes(self):
        load = self.loader()

        def draw_all(colour):
            for name in ("a/1.svg", "b/1.svg", "a/2.svg", "c/1.svg"):
                self.assertEqual(load("picture", self.write(name, live(f"#{colour}"))), f"ok {colour}")
                self.assertEqual(load("text", "${price}"), "ok")
            return workers_of(load)

        warm = draw_all("ff0000")
        self.assertEqual(len(warm), 3 if ABI else 1)
        self.assertEqual(draw_all("0000ff"), warm)

    def test_the_processes_of_one_worker_are_bounded(self):
        load = self.loader()
        for number in range(7):
            self.assertEqual(load("picture", self.write(f"{number}/a.svg", live("red"))), "ok ff0000")
        wait_for(lambda: len(workers_of(load)) <= 4, "the oldest to end")
