"""Usage: python3 -m bench.service [WORD]

Measures the whole daemon at 1080p, or only the cases whose names contain WORD. Times to a frame are
taken on a stand-in card that flips at 60 Hz; memory and processor time on the headless backend.
"""

import contextlib
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from e2e.depth import tiny_model
from e2e.harness import SOURCE, SWELTER, long_menu, photograph, wait_for
from e2e.standin import StandIn

HD = "1920x1080"
TITLE = SOURCE / "assets/demo/desert-title.svg"
LIVE = f"{{haze: heat, parallax: on, maps: maps.png, overlays: [{{svg: {TITLE}, width: 60%, behind: on}}]}}"
FRAME_MB = 1920 * 1080 * 4 / 1e6


def report(name, value, unit, most=None, least=None):
    verdict = "" if most is None else f"at most {most:.4g}: {'met' if value <= most else 'MISSED'}"
    if least is not None:
        verdict = f"at least {least:.4g}: {'met' if value >= least else 'MISSED'}"
    print(f"{name:<64} {value:8.2f} {unit:<3} {verdict}", flush=True)


def megabytes(pid, field="VmRSS"):
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith(field):
                return int(line.split()[1]) * 1024 / 1e6
    return 0


def family(daemon):
    return [daemon.process.pid, *daemon.children()]


def processor_seconds(pids):
    threads = [path for pid in pids for path in Path(f"/proc/{pid}/task").glob("*/schedstat")]
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def counter(connection, name="frames"):
    return sum(output[name] for output in connection.send("status")["outputs"])


def until_a_frame(connection, action):
    """In milliseconds."""
    frames, start = counter(connection), time.monotonic()
    action()
    wait_for(lambda: counter(connection) > frames, pause=0.001)
    return (time.monotonic() - start) * 1000


class Service(StandIn):
    def setUp(self):
        super().setUp()
        for seed, name in enumerate(("a.jpg", "b.jpg", "maps.png")):
            photograph(1920, 1080, seed).save(self.folder / name, quality=90, compress_level=1)

    def huge(self):
        photograph(4000, 3000).resize((8000, 6000)).save(self.folder / "huge.jpg", quality=92)

    def first_picture(self, show):
        """The daemon, and the milliseconds that it took."""
        start = time.monotonic()
        daemon = self.start(show, size=HD)
        wait_for(daemon.socket.exists, pause=0.001)
        with daemon.connect() as connection:
            wait_for(lambda: counter(connection), pause=0.002)
        return daemon, (time.monotonic() - start) * 1000

    def latency(self, name, most, config, command, between=lambda daemon: None):
        self.plug(modes=f"{HD}@60*")
        daemon, times = self.play(config), []
        with daemon.connect() as connection, daemon.connect() as sender:
            wait_for(lambda: counter(connection))
            for round_ in range(20):
                time.sleep(0.7 + random.random() / 60)
                times.append(until_a_frame(connection, lambda: sender.socket.sendall(command.replace("#", str(round_)).encode() + b"\n")))
                between(daemon)
        report(f"{name} to its first frame, median of 20", statistics.median(times), "ms", most)
        report(f"{name} to its first frame, slowest", max(times), "ms", most)

    def test_latency_of_next(self):
        config = "defaults: {duration: 1h, transition: {duration: 0.3}}\nslides: [a.jpg, b.jpg]"
        self.latency("next", 50, config, '{"command": "next"}')

    def test_latency_of_set(self):
        config = f"slides: [{{image: a.jpg, overlays: [{{svg: {SOURCE}/assets/demo/grill-menu.svg, width: 40%}}]}}]"
        self.latency("set in an SVG menu", 100, config, '{"command": "set", "variables": {"burger": "#"}}')

    def test_latency_of_alert(self):
        self.write("slow.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 9"><filter id="f"><feTurbulence baseFrequency=".1"/></filter>' + '<rect width="16" height="9" filter="url(#f)"/>' * 9000 + "</svg>")
        config = "defaults: {duration: 1h}\nslides: [a.jpg, slow.svg]"
        self.latency("alert during a slow load", 200, config, '{"command": "alert", "text": "Please leave by exit #"}', lambda daemon: daemon.do("dismiss"))

    def test_latency_of_a_saved_menu(self):
        self.write("menu.csv", long_menu(80))
        self.plug(modes=f"{HD}@60*")
        daemon, times = self.play("slides: [{table: {source: menu.csv, theme: chalk, duration: 1h}}]"), []
        with daemon.connect() as connection:
            wait_for(lambda: counter(connection))
            for round_ in range(20):
                time.sleep(1)
                times.append(until_a_frame(connection, lambda: self.write("menu.csv", long_menu(80).replace("Dish 0,", f"Soup {round_},"))))
        report("a saved menu of 80 rows to its first frame, median of 20", statistics.median(times), "ms", 1000)
        report("a saved menu of 80 rows to its first frame, slowest", max(times), "ms", 1000)
        report("  resident memory, workers included", sum(map(megabytes, family(daemon))), "MB")

    def test_scale_of_sources(self):
        item = "<item><title>News number {0}</title><description>&lt;p&gt;" + "Some words about it. " * 20 + "&lt;/p&gt;</description></item>"

        def feed(size):
            return '<rss version="2.0"><channel>' + "".join(map(item.format, range(size // len(item)))) + "</channel></rss>"

        ticker = 'sources: {news: data}\nslides: [{overlays: [{text: "${news.0.title}", scroll: 100}]}]'
        for name, config, make, size in (("a table of 500 rows", "slides: [{table: ./data}]", long_menu, 500), ("a feed of 5 MB", ticker, feed, 5_000_000)):
            small, large = (self.cost_of_render(config, make(share)) for share in (size // 10, size))
            report(f"{name}, rendered in {large[0]:.0f} ms, against a tenth", large[0] / small[0], "x", 10)
            report(f"  its peak of {large[1]:.0f} MB against that", large[1] / small[1], "x", 10)
        report("a feed of 50 MB, refused in", self.cost_of_render(ticker, feed(50_000_000), status=1)[0], "ms", 1000)

    def cost_of_render(self, config, data, status=0):
        """The best milliseconds of five, and the most megabytes that it and its workers had at once."""
        self.write("data", data)
        command, times, peak = [SWELTER, "render", self.show(config), "-o", self.folder / "frame.y4m", "--frames", "1"], [], 0
        for _ in range(5):
            start = time.monotonic()
            self.assertEqual(subprocess.run(command, capture_output=True).returncode, status)
            times.append((time.monotonic() - start) * 1000)
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(OSError):
                    children = [pid for path in Path(f"/proc/{process.pid}/task").glob("*/children") for pid in path.read_text().split()]
                    peak = max(peak, sum(map(megabytes, [process.pid, *children])))
        return min(times), peak

    def test_recovery(self):
        self.plug(modes=f"{HD}@60*")
        daemon = self.play("slides: [a.jpg]")
        with daemon.connect() as connection:
            wait_for(lambda: counter(connection))
            for name, mode in (("the same display", HD), ("another display", "1280x720")):
                self.plug(modes="")
                wait_for(lambda: not counter(connection))
                report(f"{name} plugged in, to the picture", until_a_frame(connection, lambda: self.plug(modes=f"{mode}@60*")), "ms", 2000)

    def test_start(self):
        ours, theirs = [], []
        for _ in range(9):
            daemon, taken = self.first_picture("a.jpg")
            daemon.stop()
            ours.append(taken)
            if shutil.which("mpv"):
                start = time.monotonic()
                subprocess.run("mpv --no-config --really-quiet --vo=null --vf=format=bgr0 --image-display-duration=0 a.jpg".split(), cwd=self.folder, check=True)
                theirs.append((time.monotonic() - start) * 1000)
        report("start to the first picture, median of 9", statistics.median(ours), "ms", 300)
        if theirs:
            report("mpv, the same picture to a null output", statistics.median(theirs), "ms")

    def test_rest_and_memory(self):
        for name, defaults, most in (("stills", "{}", 48), ("three maps, haze, parallax and a title", LIVE, 72)):
            daemon, _ = self.first_picture(self.show(f"defaults: {defaults}\nslides: [{{image: a.jpg, duration: 1}}, {{image: b.jpg, duration: 1h}}]"))
            time.sleep(6)
            report(f"resident, {name}", sum(map(megabytes, family(daemon))), "MB", most)
            report("  the daemon, less its pixel buffers", megabytes(daemon.process.pid) - megabytes(daemon.process.pid, "RssShmem") - 2 * FRAME_MB, "MB", 10)
            with daemon.connect() as connection:
                flips, used = counter(connection), processor_seconds(family(daemon))
                time.sleep(10)
                still = name == "stills"
                report("  share of a core", (processor_seconds(family(daemon)) - used) * 10, "%", 0.1 if still else None)
                report("  frames a second", (counter(connection) - flips) / 10, "", 0 if still else None)
            daemon.stop()

    def test_zones(self):
        live = "{image: a.jpg, fit: cover, maps: maps.png, haze: heat, parallax: on}"
        board = "zones: {menu: {width: 1280, slides: [b.jpg]}, side: {x: 1280, width: 640, slides: [%s]}}"
        costs = []
        for name, config in (("a live slide", f"slides: [{live}]"), ("a live zone of a third", board % live), ("still zones", board % "a.jpg")):
            daemon, _ = self.first_picture(self.show(config))
            time.sleep(2)
            with daemon.connect() as connection:
                flips, used = counter(connection), processor_seconds(family(daemon))
                time.sleep(10)
                costs.append((processor_seconds(family(daemon)) - used) * 10)
                report(f"{name}, share of a core", costs[-1], "%")
                report("  frames a second", (counter(connection) - flips) / 10, "", 0 if name == "still zones" else None)
            report("  resident", sum(map(megabytes, family(daemon))), "MB")
            daemon.stop()
        report("the live zone against the live slide", costs[1] / costs[0], "x", 0.4)

    def test_living_photographs(self):
        """With the corpus's photographs and a full model if there are any, and else with stand-ins."""
        corpus, model = os.environ.get("SWELTER_CORPUS"), os.environ.get("SWELTER_DEPTH_MODEL")
        env = {"CACHE_DIRECTORY": str(self.folder / "cache"), "SWELTER_DEPTH_MODEL": model or str(self.write("tiny.onnx", tiny_model()))}
        names = [f"{corpus}/photos/{name}" for name in ("astronaut.png", "coffee.png", "rocket.jpg")] if corpus else ["a.jpg", "b.jpg"]
        alive = {"fit": "cover", "maps": "auto", "parallax": True, "duration": 4}
        daemon, peak = self.start(self.show({"defaults": {**alive, "haze": "heat"}, "slides": names}), size=HD, env=env), 0
        start = time.monotonic()
        while daemon.status()["maps"]["ready"] < len(names):
            with contextlib.suppress(OSError, TypeError):
                peak = max([peak, *(megabytes(pid, "VmHWM") for pid in daemon.children("libonnxruntime"))])
            time.sleep(0.5)
        output = daemon.status()["outputs"][0]
        report("a depth map, at idle priority under a live slide", (time.monotonic() - start) / len(names), "s")
        report(f"  dropped of {output['frames']} frames meanwhile", output["dropped"], "", 0)
        report("  the model's process at its peak", peak, "MB")
        daemon.stop()
        for name, other in zip(names, [*names[1:], names[0]]):
            costs = []
            for keys in ({**alive, "parallax": {"strength": 0.015, "focus": 0, "layers": False, "overscan": False}}, alive):
                daemon = self.start(self.show({"defaults": {**keys, "duration": "1h"}, "slides": [name, other]}), "--threads", "1", size=HD, env=env)
                time.sleep(5)
                with daemon.connect() as connection:
                    flips, used = counter(connection), processor_seconds(family(daemon))
                    time.sleep(8)
                    costs.append((processor_seconds(family(daemon)) - used) * 1000 / (counter(connection) - flips))
                resident = sum(map(megabytes, family(daemon)))
                daemon.stop()
            report(f"{os.path.basename(name)} in layers, against one lookup at {costs[0]:.2f} ms a frame", costs[1] / costs[0], "x", 2)
            report("  resident, with the next one loaded", resident, "MB", 90)

    def test_a_48_megapixel_jpeg(self):
        self.huge()
        daemon, peaks = self.start("huge.jpg", size=HD), {}
        with daemon.connect() as connection:
            while not counter(connection):
                peaks |= {pid: max(peaks.get(pid, 0), megabytes(pid, "VmHWM")) for pid in family(daemon)}
        report("48-megapixel JPEG, the daemon's and the worker's peaks together", megabytes(daemon.process.pid, "VmHWM") + max(peak for pid, peak in peaks.items() if pid != daemon.process.pid), "MB", 160)

    def test_loading_under_an_effect(self):
        self.huge()
        self.plug(modes=f"{HD}@60*")
        daemon = self.play("defaults: {duration: 2s, haze: heat, transition: doom}\nslides: [a.jpg, huge.jpg, huge.jpg, b.jpg]")
        with daemon.connect() as connection:
            wait_for(lambda: counter(connection))
            time.sleep(20)
            report(f"dropped of {counter(connection)} frames of haze, with such JPEGs loading", counter(connection, "dropped"), "", 0)

    def test_large_folders(self):
        results = []
        for count in (5000, 50000):
            (self.folder / str(count)).mkdir()
            for index in range(count):
                os.link(self.folder / ("a.jpg", "b.jpg")[index % 2], self.folder / f"{count}/IMG_{index}.jpg")
            daemon, taken = self.first_picture(str(count))
            time.sleep(2)
            results.append((taken, megabytes(daemon.process.pid, "VmHWM")))
            daemon.stop()
        report("a folder of 50,000 files, to the first picture", results[1][0], "ms", 1000)
        report("  time against 5,000 files", results[1][0] / results[0][0], "x", 10)
        report("  the daemon's peak memory against 5,000 files", results[1][1] / results[0][1], "x", 10)

    def test_sync(self):
        show = self.show("sync: true\ndefaults: {duration: 1s, transition: cut}\nslides: [a.jpg, b.jpg]")
        first = self.start(show, size=HD, name="first")
        time.sleep(2.37)
        second = self.start(show, size=HD, name="second")
        time.sleep(2.5 - time.time() % 1)

        def changes(daemon):
            with daemon.connect() as watch:
                watch.send("watch")
                return [(watch.read()["slide"], time.monotonic()) for _ in range(15)]

        with ThreadPoolExecutor() as pool:
            pairs = list(zip(*pool.map(changes, (first, second))))
        self.assertTrue(all(one[0] == other[0] for one, other in pairs))
        report("two synchronised daemons, widest gap in 15 changes", max(abs(one[1] - other[1]) for one, other in pairs) * 1000, "ms", 1000 / 60)

    def test_video(self):
        pan = "scale=2400:1350,crop=1920:1080:'2*n':'n',noise=alls=4:allf=t,format=yuv420p"
        encode = f"ffmpeg -v error -loop 1 -framerate 30 -i a.jpg -t 6 -vf {pan} -c:v libx264 -preset fast -b:v 8M clip.mp4"
        subprocess.run(encode.split(), cwd=self.folder, check=True)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run("ffmpeg -v error -stream_loop 8 -i clip.mp4 -pix_fmt bgra -f null -".split(), cwd=self.folder, check=True)
        theirs = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        daemon, _ = self.first_picture("clip.mp4")
        time.sleep(6)
        with daemon.connect() as connection:
            frames, used, memory = counter(connection), processor_seconds(family(daemon)), sum(map(megabytes, family(daemon)))
            time.sleep(54)
            report("1080p30 H.264, frames short of 1620 in 54 s", 1620 - (counter(connection) - frames), "", 1)
            report("  frames late", counter(connection, "dropped"), "", 0)
        ours = processor_seconds(family(daemon)) - used
        report("  share of a core", ours / 0.54, "%")
        report("  processor time against ffmpeg decoding it to BGRA", ours / theirs, "x", 1.25)
        report(f"  growth from {memory:.0f} MB after one lap, to ten laps", sum(map(megabytes, family(daemon))) - memory, "MB", 2)

    def cost_of_clip(self, name, setting, seconds):
        """The share of a core in percent, and the resident megabytes, once it plays."""
        show = self.show({"slides": [{"video": name, "lighter_copy": setting}]})
        daemon, start = self.start(show, "--cache", self.folder / "cache", size=HD), time.monotonic()
        wait_for(lambda: daemon.children("swelter-clip"), patience=1800, pause=0.5)
        if daemon.status()["copies"]["ready"]:
            report(f"{name}, from the start until its copy plays", time.monotonic() - start, "s")
        time.sleep(4)
        with daemon.connect() as connection:
            frames, used = counter(connection), processor_seconds(family(daemon))
            time.sleep(seconds)
            cost = (processor_seconds(family(daemon)) - used) * 100 / seconds, sum(map(megabytes, family(daemon)))
            report(f"{name}, lighter_copy: {setting}, share of a core", cost[0], "%")
            report("  frames a second", (counter(connection) - frames) / seconds, "")
            report("  resident", cost[1], "MB")
        daemon.stop()
        return cost

    def test_heavy_clip(self):
        seconds = int(os.environ.get("SWELTER_BENCH_SECONDS", "20"))
        hdr = "-pix_fmt yuv420p10le -color_primaries bt2020 -color_trc arib-std-b67 -colorspace bt2020nc -x265-params log-level=none"
        clips = {"1080p30.mp4": (1, "-pix_fmt yuv420p -c:v libx264 -preset fast -b:v 8M"), "4k60-hdr.mov": (2, f"-c:v libx265 -preset ultrafast -b:v 50M {hdr}")}
        for name, (scale, codec) in clips.items():
            pan = f"scale={2400 * scale}:{1350 * scale},loop=-1:1,setpts=N/{30 * scale}/TB,crop={1920 * scale}:{1080 * scale}:'2*n':'n',noise=alls=4:allf=t"
            subprocess.run(f"ffmpeg -v error -framerate {30 * scale} -i a.jpg -t {seconds / 5} -vf {pan} {codec} {name}".split(), cwd=self.folder, check=True)
        ordinary = self.cost_of_clip("1080p30.mp4", "auto", seconds)
        self.cost_of_clip("4k60-hdr.mov", "never", seconds)
        prepared = self.cost_of_clip("4k60-hdr.mov", "auto", seconds)
        report("the prepared 4K60 HDR clip against 1080p30, processor time", prepared[0] / ordinary[0], "x", 1.2)
        report("  resident memory", prepared[1] / ordinary[1], "x", 1.2)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], "-q", *(f"-k{word}" for word in sys.argv[1:])])
