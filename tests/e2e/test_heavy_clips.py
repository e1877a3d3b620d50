"""Lighter copies of clips. Most tests ask for one with `lighter_copy: always`, so that their clips can be tiny."""

import json
import os
import shutil
import signal
import subprocess
import unittest
from contextlib import suppress
from pathlib import Path

import numpy

from e2e.depth import tiny_model
from e2e.harness import BLUE, BUILD, GREEN, RED, centre, never_idle, open_files, photograph, wait_for
from e2e.standin import StandIn

SIZE = "128x72"
H264 = ["-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p"]
# Frames that are all different.
MOVING = "testsrc2=size=256x144:rate=60:duration=1.25"


def is_near(picture, colour):
    return numpy.abs(numpy.subtract(centre(picture), colour)).max() <= 8


@unittest.skipUnless((BUILD / "src/media/worker/video.so").exists(), "built without video")
class HeavyClips(StandIn):
    def start(self, show, *arguments, env=None, **options):
        """The cache has room for an endless clip."""
        env = never_idle({"SWELTER_CACHE_MB": "2000", **(env or {})})
        return super().start(show, *arguments, env=env, **options)

    def ffmpeg(self, name, *arguments):
        subprocess.run(["ffmpeg", "-v", "error", "-y", *arguments, "-f", "mp4", ".partial"], cwd=self.folder, check=True)
        return (self.folder / ".partial").replace(self.folder / name)

    def clip(self, name, source=MOVING, *options):
        return self.ffmpeg(name, "-f", "lavfi", "-i", source, *H264, *options)

    def plain_clip(self, name, colour):
        return self.clip(name, f"color={colour}:size=256x144:rate=10:duration=1")

    def endless_clip(self, name):
        """Eight hours of red, whose copy no test sees the end of."""
        self.clip("part.mp4", "color=red:size=64x36:rate=10:duration=300")
        return self.ffmpeg(name, "-stream_loop", "95", "-i", "part.mp4", "-c", "copy")

    def uneven_clip(self, name, size, *parts):
        """Each part is a second of "quiet", with one frame, or of "burst", with more than any machine can decode."""
        self.clip("quiet.mp4", f"color=black:size={size}:rate=1:duration=1", "-video_track_timescale", "10000")
        self.clip("few.mp4", f"color=red:size={size}:rate=5000:duration=0.002", "-video_track_timescale", "10000")
        self.ffmpeg("burst.mp4", "-stream_loop", "499", "-i", "few.mp4", "-c", "copy")
        self.write("parts.txt", "".join(f"file {part}.mp4\n" for part in parts))
        return self.ffmpeg(name, "-f", "concat", "-auto_convert", "0", "-i", "parts.txt", "-c", "copy")

    def config(self, *slides, **keys):
        return self.show({"defaults": {"lighter_copy": "always", "transition": "cut"}, "slides": slides, **keys})

    def run_show(self, *slides, size=SIZE, env=None, **keys):
        return self.start(self.config(*slides, **keys), "--cache", self.folder / "cache", size=size, env=env)

    def cached(self):
        """A copy has no name until it is whole, so any other file here is a fault."""
        return sorted(self.folder.glob("cache/clips-1/*"))

    def wait_for_copies(self, daemon, **wanted):
        wait_for(lambda: wanted.items() <= daemon.status()["copies"].items(), f"the copies to be {wanted}")

    def wait_until_played(self, daemon, path):
        """By a process that has a clip's ring of frames."""
        wait_for(lambda: any(str(path) in open_files(pid) for pid in daemon.children("swelter-clip")), f"{path} to play")

    def play_copy(self, *slides, **options):
        daemon = self.run_show(*slides, **options)
        self.wait_for_copies(daemon, total=1, ready=1)
        self.wait_until_played(daemon, self.cached()[0])
        return daemon

    def maker(self, daemon):
        """The process that makes a copy, once that has written something. It has asked for idle priority."""
        wait_for(lambda: any("clips-1" in path for pid in daemon.children("swelter-disk") for path in open_files(pid)), "a copy to begin")
        for pid in daemon.children("video.so"):
            with suppress(OSError):
                if os.sched_getscheduler(pid) == os.SCHED_BATCH:
                    return pid
        return None

    def probe(self, path):
        command = ["ffprobe", "-v", "error", "-of", "json", "-show_streams", path]
        return json.loads(subprocess.check_output(command))["streams"][0]

    def problems(self, daemon):
        return " ".join(problem["error"] for problem in daemon.status()["problems"])

    def test_only_a_clip_that_costs_too_much_is_copied(self):
        heavy = self.clip("heavy.mp4", "color=red:size=1280x720:rate=5000:duration=0.02")
        measured = self.clip("measured.mp4", "color=blue:size=2048x1152:rate=0.25:duration=8")
        small = self.plain_clip("small.mp4", "lime")
        slides = {"heavy": heavy.name, "measured": measured.name, "small": small.name, "never": {"video": heavy.name, "lighter_copy": "never"}}
        zones = {name: {"x": f"{25 * index}%", "width": "25%", "slides": [slide]} for index, (name, slide) in enumerate(slides.items())}
        # The original would leave little time for the copy.
        daemon = self.start(self.show({"zones": {"heavy": zones["heavy"]}}), "--cache", self.folder / "cache", size=SIZE)
        self.wait_for_copies(daemon, ready=1)
        self.show({"zones": zones})
        for path in (*self.cached(), heavy, measured, small):
            self.wait_until_played(daemon, path)
        self.assertEqual(daemon.status()["copies"], {"total": 1, "ready": 1, "failed": 0, "working": None, "percent": None})
        self.assertEqual([self.probe(path)["width"] for path in self.cached()], [32])
        self.assertRegex(daemon.ctl("status").stdout, r"Clips +1 of 1 lighter copies ready\n")

    def test_a_quiet_start_does_not_hide_the_cost(self):
        self.uneven_clip("a.mp4", "2048x1152", *["quiet"] * 3, *["burst"] * 3)
        self.wait_for_copies(self.run_show({"video": "a.mp4", "lighter_copy": "auto"}), total=1)

    def test_ordinary_1080p_is_not_measured(self):
        clip = self.uneven_clip("a.mp4", "1920x1080", "burst", *["quiet"] * 170)
        daemon = self.run_show({"video": "a.mp4", "lighter_copy": "auto"})
        self.wait_until_played(daemon, clip)
        self.assertEqual(daemon.status()["copies"]["total"], 0)

    def test_frames_are_left_out_only_above_30_a_second_and_evenly(self):
        early = ["-vf", "settb=1/600,setpts=20*N+2*mod(N\\,2)", "-fps_mode", "passthrough", "-enc_time_base", "1/600"]
        # Without a whole last frame, FFmpeg 7 writes an edit list that cuts it off.
        whole = ["-bf", "0", "-video_track_timescale", "600", "-bsf:v", "setts=duration=20"]
        self.clip("phone.mp4", "testsrc2=size=64x36:rate=30:duration=1", *early, *whole)
        for rate in (40, 50):
            self.clip(f"{rate}.mp4", f"testsrc2=size=64x36:rate={rate}:duration=2")
        zones = {name: {"slides": [f"{name}.mp4"]} for name in ("phone", "40", "50")}
        self.wait_for_copies(self.run_show(zones=zones), ready=3)
        self.assertEqual(sorted(int(self.probe(path)["nb_frames"]) for path in self.cached()), [30, 50, 60])

    def test_the_copy_has_the_screens_size_and_the_clips_length_and_outlasts_a_restart(self):
        original = self.clip("a.mp4")
        before = (original.read_bytes(), original.stat().st_mtime_ns)
        daemon = self.play_copy("a.mp4")
        first = daemon.screenshot()
        daemon.wait_for_picture(lambda shot: (shot != first).any(), "the clip to move")
        self.assertEqual(daemon.do("list")["slides"][0]["duration"], 1.25)
        daemon.stop()
        self.assertRegex(daemon.log(), r"a.mp4: making a lighter copy(.|\n)*a.mp4: its lighter copy is ready")
        (copy,) = self.cached()
        stream, inode = self.probe(copy), copy.stat().st_ino
        self.assertEqual([stream[key] for key in ("codec_name", "width", "height", "nb_frames")], ["h264", 128, 72, "38"])
        self.assertAlmostEqual(float(stream["duration"]), 1.25, delta=0.001)
        self.assertEqual((original.read_bytes(), original.stat().st_mtime_ns), before)

        shutil.copyfile(original, self.folder / "renamed.mp4")
        daemon = self.play_copy("renamed.mp4")
        self.assertEqual((self.cached(), copy.stat().st_ino, self.problems(daemon)), ([copy], inode, ""))

    def test_the_copy_looks_like_the_original_however_it_is_fitted(self):
        photograph(64, 36).resize((320, 180)).save(self.folder / "still.png")
        self.ffmpeg("a.mp4", "-loop", "1", "-i", "still.png", "-t", "0.2", *H264, "-crf", "5")
        self.ffmpeg("turned.mp4", "-i", "a.mp4", "-c", "copy", "-metadata:s:v", "rotate=90")
        slides = [
            {"video": "a.mp4", "fit": "cover", "crop": ["30%", "50%"]},
            {"video": "a.mp4", "fit": "none"},
            {"video": "a.mp4", "background": "blur"},
            {"video": "turned.mp4"},
        ]
        zones = {str(index): {"x": f"{25 * index}%", "width": "25%", "slides": [slide]} for index, slide in enumerate(slides)}
        daemon = self.run_show(zones=zones, size="404x135")
        self.wait_for_copies(daemon, total=4, ready=4)
        for path in self.cached():
            self.wait_until_played(daemon, path)
        expected = self.render("show.yaml", size="404x135")
        daemon.wait_for_picture(lambda shot: 0 < max(part.mean() for part in numpy.hsplit(numpy.abs(shot - expected), 4)) < 5, "the same picture")

    def test_meanwhile_it_stands_still_and_other_work_goes_on(self):
        self.endless_clip("long.mp4")
        self.picture("b.png", BLUE)
        photograph(160, 90).save(self.folder / "photo.jpg")
        daemon = self.run_show("long.mp4", env={"SWELTER_DEPTH_MODEL": str(self.write("tiny.onnx", tiny_model()))})
        daemon.wait_for_picture(lambda shot: is_near(shot, RED), "the first frame")
        maker = wait_for(lambda: self.maker(daemon))
        self.assertIn("Seccomp:\t2", Path(f"/proc/{maker}/status").read_text())
        self.assertEqual(daemon.children("swelter-clip"), [])
        self.assertRegex(daemon.ctl("status").stdout, r"Clips +0 of 1 lighter copies ready; working on .*long.mp4 \(\d+%\)")

        with daemon.connect() as watch:
            watch.send("watch")
            self.show({"defaults": {"lighter_copy": "always", "duration": 0.3, "transition": "cut"}, "slides": ["long.mp4", "b.png", {"image": "photo.jpg", "maps": "auto", "hidden": True}]})
            for name in ("b.png", "long.mp4", "b.png"):
                wait_for(lambda name=name: watch.read().get("slide") == name, name)
        wait_for(lambda: daemon.status()["maps"]["ready"] or "maps: auto" in str(daemon.status()["problems"]), "the depth map's turn")
        self.assertEqual(self.maker(daemon), maker)

        self.config("b.png")
        self.wait_for_copies(daemon, total=0, working=None)
        wait_for(lambda: maker not in daemon.children(), "the copy to be given up")
        self.assertEqual(self.cached(), [])

    def test_a_killed_worker_a_stop_and_a_replaced_file(self):
        self.endless_clip("a.mp4")
        daemon = self.run_show("a.mp4")
        first = wait_for(lambda: self.maker(daemon))
        os.kill(first, signal.SIGKILL)
        wait_for(lambda: self.maker(daemon) not in (first, None), "another try")
        daemon.stop()
        self.assertEqual(self.cached(), [])

        daemon = self.run_show("a.mp4")
        wait_for(lambda: self.maker(daemon))
        for colour, name in ((GREEN, "lime"), (BLUE, "blue")):
            known = set(self.cached())
            self.plain_clip("a.mp4", name)
            (copy,) = wait_for(lambda known=known: set(self.cached()) - known, "a new copy")
            self.wait_until_played(daemon, copy)
            daemon.wait_for_picture(lambda shot, colour=colour: is_near(shot, colour), name)
        self.wait_for_copies(daemon, total=1, ready=1, failed=0)

    def test_a_damaged_or_deleted_copy_is_made_again(self):
        self.clip("a.mp4")
        self.play_copy("a.mp4").stop()
        (copy,) = self.cached()
        good = copy.read_bytes()
        spoilt = good[:3000] + bytes(40) + good[3040:]
        for damaged in (good[: len(good) // 2], spoilt):
            copy.write_bytes(damaged)
            daemon = self.run_show("a.mp4")
            wait_for(lambda: self.content_of(copy) == good, "a new copy")
            self.wait_until_played(daemon, copy)
            daemon.stop()
        daemon = self.play_copy("a.mp4")
        self.write(copy, spoilt)
        wait_for(lambda: daemon.do("reload") and self.content_of(copy) == good, "a reload to find it", pause=0.3)
        daemon.stop()
        self.picture("b.png", BLUE)
        daemon = self.run_show("a.mp4", {"image": "b.png", "duration": 0.1})
        self.wait_for_copies(daemon, ready=1)
        copy.unlink()
        wait_for(lambda: self.content_of(copy) == good, "a new copy")

    def content_of(self, path):
        with suppress(FileNotFoundError):
            return path.read_bytes()
        return None

    def test_a_change_that_the_sample_misses_is_found_by_the_check(self):
        original = self.clip("a.mp4")
        padded = original.read_bytes() + (4_000_008).to_bytes(4, "big") + b"free" + bytes(4_000_000)
        self.write("a.mp4", padded)
        daemon = self.play_copy("a.mp4")
        (copy,) = self.cached()
        before = copy.read_bytes()
        self.write("a.mp4", padded[:-200_000] + b"x" + padded[-199_999:])
        wait_for(lambda: self.content_of(copy) not in (before, None), "a new copy of the same name")
        self.wait_until_played(daemon, copy)

    def test_a_cache_without_room_loses_nothing_and_leaves_the_original_playing(self):
        self.clip("a.mp4")
        second = self.clip("b.mp4", MOVING + ",hflip")
        self.play_copy("a.mp4").stop()
        (copy,) = self.cached()
        used, unused = self.write("cache/depth-1/used.png", bytes(40960)), self.write("cache/depth-1/unused.png", bytes(65536))
        os.utime(unused, (0, 0))
        # Beside the map that is used, there is room for one copy, which may come to 59 kB.
        zones = {"a": {"slides": ["a.mp4"]}}
        daemon = self.play_copy(zones=zones, env={"SWELTER_CACHE_MB": "0.104"})
        self.config(zones={**zones, "b": {"slides": ["b.mp4"]}})
        self.wait_for_copies(daemon, total=2, ready=1, failed=1)
        self.wait_until_played(daemon, second)
        self.assertRegex(self.problems(daemon), r"no lighter copy could be made: the cache is too full.*SWELTER_CACHE_MB by 1 .*It plays as it is")
        self.assertEqual((self.cached(), unused.exists()), ([copy], True))
        self.assertNotIn("making a lighter copy", daemon.log().split("copy is ready")[1])

        # What the show no longer plays makes room.
        self.config("b.mp4")
        wait_for(lambda: daemon.do("reload") and set(self.cached()) - {copy}, "room", pause=0.3)
        self.wait_until_played(daemon, *set(self.cached()) - {copy})
        self.assertEqual((self.problems(daemon), used.exists(), unused.exists()), ("", True, False))

    def test_under_sync_a_clip_keeps_its_length_while_it_stands_still(self):
        self.endless_clip("a.mp4")
        for sync, length in ((True, 8 * 3600), (False, 10)):
            daemon = self.run_show("a.mp4", sync=sync)
            daemon.wait_for_picture(lambda shot: is_near(shot, RED), "the first frame")
            self.wait_for_copies(daemon, total=1, ready=0)
            wait_for(lambda daemon=daemon, length=length: daemon.slides()[0]["duration"] == length, f"a length of {length} s")
            daemon.stop()

    def test_a_new_size_gets_its_own_copy(self):
        self.clip("a.mp4")
        daemon = self.play_copy("a.mp4", sync=True)
        self.config("a.mp4", sync=True, display={"rotate": 90})
        wait_for(lambda: len(self.cached()) == 2, "a second copy")
        sizes = {(stream["width"], stream["height"]): path for path in self.cached() for stream in [self.probe(path)]}
        self.assertEqual(set(sizes), {(128, 72), (72, 42)})
        self.wait_until_played(daemon, sizes[72, 42])
        self.wait_for_copies(daemon, total=1, ready=1)
        self.assertEqual(daemon.do("list")["slides"][0]["duration"], 1.25)

    def test_screens_of_two_sizes_each_get_their_own(self):
        self.clip("a.mp4")
        for card, mode in (("card0", "128x72"), ("card1", "64x36")):
            self.plug(card, modes=f"{mode}@60*")
        daemon = self.play(self.config("a.mp4", input=False), "--cache", self.folder / "cache")
        self.wait_for_copies(daemon, total=2, ready=2)
        for path in self.cached():
            self.wait_until_played(daemon, path)
        self.assertEqual({self.probe(path)["width"] for path in self.cached()}, {128, 64})

    def test_render_and_check_use_the_original(self):
        self.clip("a.mp4")
        expected = self.render(self.config("a.mp4"), "--cache", "cache", size=SIZE)
        self.assertEqual((self.swelter("check", "show.yaml", "--cache", "cache").returncode, self.cached()), (0, []))
        self.play_copy("a.mp4").stop()
        self.assertSamePicture(self.render("show.yaml", "--cache", "cache", size=SIZE), expected)
