"""Measures today's effects beside the first release's, at 1080p on one thread, in processor time.

All that a row compares get the same pictures and maps, and take their rounds in turn, so that they
meet the same noise.
"""

import argparse
import functools
import os
import shutil
import subprocess
import sys
import time
import unittest
from pathlib import Path

import numpy
from PIL import Image, ImageOps

from bench import first_release
from bench.service import HD, LIVE, counter, family, megabytes, processor_seconds, report
from e2e.depth import psnr, true_disparity
from e2e.harness import BUILD, Case, photograph, pixels, wait_for

OLD = first_release.COMMIT
old_build = functools.cache(first_release.build)
options = argparse.Namespace(rounds=3, seconds=8)


class Drawer:
    """A running bench_rounds."""

    def __init__(self, build, folder, scenario, files):
        self.folder, self.rounds = folder, []
        self.process = subprocess.Popen([build / "tests/bench_rounds", scenario, *files], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)

    def ask(self, line):
        print(line, file=self.process.stdin)
        answer = self.process.stdout.readline()
        assert answer, f"{self.process.args} has ended"
        return answer.split()

    def take_round(self):
        self.rounds.append([float(word) for word in self.ask("round")])

    def frame(self, number=20):
        self.ask(f"frame {number}")
        return pixels(self.folder / "frame.png")

    def artwork(self):
        self.ask("artwork")
        return [(self.folder / f"{name}.png").read_bytes() for name in ("colour", "depth", "haze")]

    def frames(self):
        """Each at its median over the rounds, which leaves out the neighbours."""
        return numpy.median(self.rounds, axis=0)

    def mean(self):
        return self.frames().mean()

    def median(self):
        return numpy.median(self.frames())

    def worst(self):
        return self.frames().max()


class Release(Case):
    def drawer(self, scenario, *files, old=False):
        drawer = Drawer(old_build() if old else BUILD, self.folder, scenario, files)
        self.enterContext(drawer.process)
        return drawer

    def in_turn(self, *drawers, rounds=None):
        for drawer in drawers:
            drawer.frame()
        for _ in range(rounds or 3 * options.rounds):
            for drawer in drawers:
                drawer.take_round()

    def old_and_new(self, scenario):
        return self.drawer(scenario, old=True), self.drawer(scenario)

    def play(self, config, old):
        self.runs = getattr(self, "runs", 0) + 1
        program = (old_build() if old else BUILD) / "src/cli/swelter"
        daemon = self.start(self.show(config), "--threads", "1", size=HD, name=str(self.runs), program=program, env={"CACHE_DIRECTORY": str(self.folder / "cache")})
        with daemon.connect() as connection:
            wait_for(lambda: counter(connection), "a frame")
        return daemon

    def cost_of_frame(self, slide, old=False):
        """The daemon's and its workers' milliseconds. A run that fell back to less detail does not count."""
        for _ in range(3):
            daemon = self.play({"slides": [slide]}, old)
            time.sleep(1)
            self.assertFalse(daemon.status()["problems"])
            with daemon.connect() as connection:
                pids = family(daemon)
                frames, used = counter(connection), processor_seconds(pids)
                time.sleep(options.seconds)
                cost = (processor_seconds(pids) - used) * 1000 / (counter(connection) - frames)
            daemon.stop()
            if "less detail" not in daemon.log():
                return cost
        self.fail("this machine is too busy to draw in full detail")

    def daemons_in_turn(self, old_slide, new_slide, between=lambda: None):
        costs = []
        for _ in range(options.rounds):
            costs.append((self.cost_of_frame(old_slide, old=True), self.cost_of_frame(new_slide)))
            between()
        return numpy.median(costs, axis=0)

    def test_daemon(self):
        shader = self.drawer("wave and parallax, llvmpipe")
        shader.artwork()
        slide = {"image": "colour.png", "haze": "wave", "parallax": True, "maps": {"depth": "depth.png", "haze": "haze.png"}}
        old, new = self.daemons_in_turn(slide, slide, shader.take_round)
        report(f"the daemon, wave and parallax: {new:.2f} ms, {OLD} {old:.2f}", old / new, "x", least=1.4)
        agreement = psnr(shader.frame(), self.drawer("wave and parallax").frame())
        report(f"  llvmpipe {shader.mean():.1f} ms, agreeing to {agreement:.1f} dB", shader.mean() / new, "x", least=20)

    def test_rough_maps(self):
        """Maps with detail at every scale, and so few runs of one offset."""
        photograph(1920, 1080).save(self.folder / "a.png", compress_level=1)
        photograph(1920, 1080, 2).point(lambda level: max(1, level)).save(self.folder / "maps.png", compress_level=1)
        slide = {"image": "a.png", "haze": "wave", "parallax": True, "maps": "maps.png"}
        old, new = self.daemons_in_turn(slide, slide)
        report(f"the daemon, the same on rough maps: {new:.2f} ms, {OLD} {old:.2f}", old / new, "x")

    def preset(self, scenario):
        old, new = self.old_and_new(scenario)
        self.assertEqual(old.artwork(), new.artwork())
        self.in_turn(old, new)
        agreement = psnr(old.frame(), new.frame())
        likeness = "the same pixels" if agreement > 99 else f"{agreement:.1f} dB"
        report(f"{scenario}: {new.mean():.2f} ms, {OLD} {old.mean():.2f}, {likeness}", old.mean() / new.mean(), "x", least=1.4)

    def test_preset_wave(self):
        self.preset("wave and parallax")

    def test_preset_heat(self):
        self.preset("heat and parallax")

    def test_preset_jet(self):
        self.preset("jet and parallax")

    def test_preset_flame(self):
        self.preset("flame and parallax")

    def test_preset_water(self):
        self.preset("water and parallax")

    def test_zoom(self):
        self.preset("zoom, heat and parallax")

    def transition(self, name):
        for scenario, one in ((f"{name} of live slides alone", "heat and parallax"), (f"{name} of live slides, titles, ticker", "live slide, title, ticker")):
            (old, new), (old_slide, slide) = self.old_and_new(scenario), self.old_and_new(one)
            self.in_turn(old, new, old_slide, slide)
            print(f"{scenario}, against one such slide at {slide.median():.2f} ms")
            for label, figure in (("median", Drawer.median), ("worst", Drawer.worst)):
                report(f"  {label} {figure(new):.2f} ms; {OLD} {figure(old):.2f} ms, {figure(old) / old_slide.median():.2f} x", figure(new) / slide.median(), "x", 1.4)

    def test_transition_melt(self):
        self.transition("melt")

    def test_transition_doom(self):
        self.transition("doom")

    def test_ticker(self):
        (old, new), (old_turned, turned) = self.old_and_new("ticker over a still"), self.old_and_new("ticker over a still, turned")
        self.in_turn(old, new, old_turned, turned)
        report(f"a turned ticker: {turned.mean():.3f} ms, upright {new.mean():.3f}; {OLD} {old_turned.mean() / old.mean():.2f} x", turned.mean() / new.mean(), "x", 1.5)

    def layered(self, file):
        """Each daemon has its own defaults for the same picture and depth. The ray marcher has the greatest
        automatic strength, and is set against the slower of the daemon and the compositor at that strength."""
        name = Path(file).stem
        slide = {"image": file, "fit": "cover", "parallax": True}
        old, new = self.daemons_in_turn({**slide, "maps": {"depth": f"{name}.depth.png"}}, {**slide, "maps": "auto"})
        report(f"{name} in layers, the daemon: {new:.2f} ms, {OLD}'s lookup {old:.2f}", new / old, "x", 1.5)
        files = "fitted.png", "fitted-depth.png"
        for source, fitted, method in ((file, files[0], Image.LANCZOS), (f"{name}.depth.png", files[1], Image.NEAREST)):
            with Image.open(self.folder / source) as image:
                ImageOps.fit(image, (1920, 1080), method).save(self.folder / fitted, compress_level=1)
        ours, shader = self.drawer("layered parallax alone", *files), self.drawer("layered parallax, ray marching", *files)
        self.in_turn(ours, shader, rounds=options.rounds)
        agreement = psnr(ours.frame(), shader.frame())
        report(f"  drawing {ours.mean():.2f} ms, ray marching {shader.mean():.1f}, agreeing to {agreement:.1f} dB", shader.mean() / max(new, ours.mean()), "x", least=10)
        self.assertGreater(agreement, 25)

    def corpus(self, part):
        folder = Path(os.environ.get("SWELTER_CORPUS", "/nonexistent")).absolute() / part
        if not folder.exists():
            self.skipTest(f"needs {part} in $SWELTER_CORPUS")
        return folder

    def measured(self, name, left, truth):
        folder = self.corpus(f"stereo/{name}")
        disparity = true_disparity(folder / truth)
        levels = (disparity - disparity.min()) * 255 / numpy.ptp(disparity)
        Image.fromarray(levels.round().astype(numpy.uint8)).save(self.folder / f"{name}.depth.png")
        shutil.copyfile(folder / left, self.folder / f"{name}.png")
        self.layered(f"{name}.png")

    def estimated(self, file):
        if not os.environ.get("SWELTER_DEPTH_MODEL"):
            self.skipTest("needs $SWELTER_DEPTH_MODEL")
        shutil.copyfile(self.corpus("photos") / file, self.folder / file)
        result = self.swelter("maps", file, env={"CACHE_DIRECTORY": str(self.folder / "cache")})
        self.assertEqual(result.returncode, 0, result.stderr)
        self.layered(file)

    def test_layers_art(self):
        self.measured("art", "view1.png", "disp1.png")

    def test_layers_teddy(self):
        self.measured("teddy", "im2.png", "disp2.png")

    def test_layers_astronaut(self):
        self.estimated("astronaut.png")

    def test_layers_coffee(self):
        self.estimated("coffee.png")

    def test_layers_rocket(self):
        self.estimated("rocket.jpg")

    def rest(self, defaults, old):
        """The megabytes of the daemon and its workers after a change of slide, and the frames from then on."""
        daemon = self.play(f"defaults: {defaults}\nslides: [{{image: a.jpg, duration: 1}}, {{image: b.jpg, duration: 1h}}]", old)
        time.sleep(6)
        resident = sum(map(megabytes, family(daemon)))
        with daemon.connect() as connection:
            frames = counter(connection)
            time.sleep(options.seconds)
            frames = counter(connection) - frames
        daemon.stop()
        return resident, frames

    def test_memory(self):
        for seed, name in enumerate(("a.jpg", "b.jpg", "maps.png")):
            photograph(1920, 1080, seed).save(self.folder / name, quality=90, compress_level=1)
        for name, defaults, most in (("stills", "{}", 42), ("live", LIVE, 56)):
            (old, old_frames), (new, frames) = self.rest(defaults, old=True), self.rest(defaults, old=False)
            report(f"resident, daemon and workers, {name}; {OLD} {old:.1f} MB", new, "MB", most)
            if name == "stills":
                report(f"  flips in {options.seconds:g} s; {OLD} {old_frames}", frames, "", 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python3 -m bench.release", description=__doc__)
    rows = ", ".join(name.removeprefix("test_") for name in vars(Release) if name.startswith("test_"))
    parser.add_argument("words", nargs="*", metavar="WORD", help=f"only the rows whose names contain it: {rows}")
    parser.add_argument("--rounds", type=int, help="of each daemon and shader (3); the compositor gets three times as many")
    parser.add_argument("--seconds", type=float, help="of a daemon's round (8, which is half of the pointer's path)")
    parser.parse_args(namespace=options)
    result = unittest.main(argv=[sys.argv[0], "-q", *(f"-k*.test_*{word}*" for word in options.words)], exit=False).result
    for test, reason in result.skipped:
        print(f"{test.id().rpartition('test_')[2]} was skipped: it {reason}")
    sys.exit(not result.wasSuccessful())
