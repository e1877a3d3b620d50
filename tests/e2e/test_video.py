import os
import shutil
import signal
import subprocess
import unittest

import numpy
from PIL import Image

from e2e.harness import BLUE, BUILD, GREEN, RED, Case, centre, photograph, pixels, wait_for

WIDTH, HEIGHT = 128, 72
SIZE = f"{WIDTH}x{HEIGHT}"
H264 = ["-c:v", "libx264", "-pix_fmt", "yuv420p", "-g", "12"]
CODECS = {
    "a.mp4": H264,
    "b.mov": ["-c:v", "libx265", "-pix_fmt", "yuv420p", "-x265-params", "log-level=none:keyint=12"],
    "c.webm": ["-c:v", "libvpx-vp9", "-pix_fmt", "yuv420p", "-g", "12"],
    "d.mkv": [*H264, "-output_ts_offset", "1.4"],
    "e.webm": ["-c:v", "libvpx-vp9", "-pix_fmt", "yuv420p", "-live", "1"],
}
BARS = numpy.array([(191, 191, 191), (191, 191, 0), (0, 191, 191), (0, 191, 0), (191, 0, 191), (191, 0, 0), (0, 0, 191), (16, 16, 16)])


def numbered(count):
    """Each frame's number, in eight stripes."""
    bits = (numpy.arange(count)[:, None] >> numpy.arange(8) & 1) * 255
    return numpy.broadcast_to(bits.repeat(WIDTH // 8, axis=1)[:, None, :, None], (count, HEIGHT, WIDTH, 3))


def number_in(row):
    return sum(int(row[8 + 16 * bit, 1] > 127) << bit for bit in range(8))


@unittest.skipUnless((BUILD / "src/media/worker/video.so").exists(), "built without video")
class ClipCase(Case):
    def clip(self, name, frames, *options, fps=10):
        height, width = frames.shape[1:3]
        source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{width}x{height}", "-r", str(fps), "-i", "-"]
        command = ["ffmpeg", "-v", "error", "-y", *source, *options, self.folder / name]
        subprocess.run(command, input=frames.astype(numpy.uint8).tobytes(), check=True)
        return name

    def film(self, show, *arguments, fps=10):
        for old in self.folder.glob("f-*.png"):
            old.unlink()
        result = self.swelter("render", show, "-o", "f-%03d.png", "--size", SIZE, "--fps", fps, *arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return [pixels(path) for path in sorted(self.folder.glob("f-*.png"))]

    def numbers(self, *arguments, **options):
        return [number_in(frame[0]) for frame in self.film(*arguments, **options)]


class Video(ClipCase):
    def test_the_right_frame_at_each_time_and_across_the_loop(self):
        for name, options in CODECS.items():
            with self.subTest(name=name):
                self.clip(name, numbered(50), *options)
                self.assertEqual(self.numbers(name), list(range(50)))
                show = self.show(f"slides: [{{video: {name}, duration: 1h}}]")
                self.assertEqual(self.numbers(show, "--at", "104.75", "--frames", "6"), [47, 48, 49, 0, 1, 2])
                self.assertEqual(self.numbers(show, "--frames", "6", fps=1 / 2.35), [0, 23, 47, 20, 44, 17])

    def test_a_variable_frame_rate(self):
        self.clip("a.mp4", numbered(7), "-vf", "setpts='if(lt(N,3),N,3*N-6)'", "-vsync", "vfr", "-bf", "0", *H264)
        self.assertEqual(self.numbers("a.mp4", "--frames", "10"), [0, 1, 2, 3, 3, 3, 4, 4, 4, 5])

    def test_clips_move_through_a_melt_until_they_end(self):
        self.clip("a.mp4", numbered(30), *H264)
        self.clip("b.mp4", numbered(100)[50:], *H264)
        for duration, old in (("", 29), (", duration: 2s", 1), (", duration: 1s", 21)):
            show = self.show(f"slides: [{{video: a.mp4{duration}}}, b.mp4]")
            frame = self.render(show, "--at", {29: 3, 1: 2, 21: 1}[old] + 1.15, size=SIZE)
            self.assertEqual((number_in(frame[0]), number_in(frame[-1])), (61, old))

    def test_in_sync_the_clock_picks_the_frame(self):
        self.clip("a.mp4", numbered(30), *H264)
        show = self.show("sync: true\ndefaults: {transition: cut}\nslides: [{video: a.mp4, duration: 10s}, {duration: 10s}]")
        self.assertEqual(number_in(self.render(show, "--clock", "2026-12-26T07:00:07.25Z", size=SIZE)[0]), 12)

    def test_colour_bars(self):
        bars = numpy.broadcast_to(BARS.repeat(WIDTH // 8, axis=0), (2, HEIGHT, WIDTH, 3))
        for matrix, tag in (("bt601", "smpte170m"), ("bt709", "bt709")):
            for levels in ("tv", "pc"):
                convert = f"scale=out_color_matrix={matrix}:out_range={levels}:flags=accurate_rnd"
                self.clip("a.mp4", bars, "-vf", convert, "-colorspace", tag, "-color_range", levels, "-qp", "0", *H264)
                for scale in (1, 2):
                    with self.subTest(matrix=matrix, levels=levels, scale=scale):
                        frame = self.render("a.mp4", size=f"{WIDTH * scale}x{HEIGHT * scale}")
                        self.assertSamePicture(frame[30, 8 * scale :: 16 * scale], BARS, 3)

    def test_greys_stay_grey_at_any_size(self):
        greys = numpy.array([(level,) * 3 for level in (0, 16, 51, 100, 128, 191, 235, 255)])
        frames = numpy.broadcast_to(greys.repeat(WIDTH // 8, axis=0), (1, HEIGHT, WIDTH, 3))
        clips = [self.clip(f"{layout}.mkv", frames, "-sws_flags", "accurate_rnd", "-c:v", "libx264", "-qp", "0", "-pix_fmt", layout) for layout in ("yuv420p", "yuvj420p", "yuv420p10le")]
        show = self.show({"defaults": {"duration": 1, "transition": "cut", "fit": "stretch"}, "slides": clips})
        for width, height in (WIDTH, HEIGHT), (200, 100), (97, 55):
            for clip, frame in zip(clips, self.film(show, "--size", f"{width}x{height}", "--frames", 3, fps=1), strict=True):
                with self.subTest(clip=clip, width=width):
                    self.assertEqual(numpy.ptp(frame, axis=2).max(), 0)
                    self.assertSamePicture(frame[-1, [*(width * (2 * index + 1) // 16 for index in range(7)), -1]], greys, 2)

    def test_rotation_pixel_aspect_and_a_turned_screen(self):
        halves = numpy.zeros((3, HEIGHT, WIDTH, 3))
        halves[:, :, : WIDTH // 2], halves[:, :, WIDTH // 2 :] = RED, BLUE
        self.clip("narrow.mp4", halves, "-vf", "setsar=1/2", *H264)
        self.assertEqual((self.render("narrow.mp4", size=SIZE)[30].max(axis=1) > 100).sum(), WIDTH // 2)
        # As a phone stores an upright clip: a quarter turn clockwise in the track's matrix.
        data = bytearray((self.folder / self.clip("phone.mp4", halves, *H264)).read_bytes())
        at = data.index(b"tkhd") + 44
        data[at : at + 20] = bytes.fromhex("00000000 00010000 00000000 ffff0000 00000000")
        self.write("phone.mp4", bytes(data))
        upright = self.render("phone.mp4", size="72x128")
        self.assertSamePicture(upright[[10, -10], 36], numpy.array([RED, BLUE]), 4)
        for rotate in (90, 270):
            daemon = self.start(self.show(f"display: {{rotate: {rotate}}}\nslides: [phone.mp4]"), size=SIZE, name=str(rotate))
            self.assertSamePicture(daemon.screenshot(), upright)
            daemon.stop()

    def test_a_wall_shows_its_part_of_a_clip_with_haze(self):
        self.clip("a.mp4", numpy.array([numpy.asarray(photograph(WIDTH, HEIGHT))] * 2), *H264)
        slides = "slides: [{video: a.mp4, haze: wave}]"
        whole = self.render(self.show(slides), size="256x144")
        tile = self.render(self.show("display: {wall: {columns: 2, rows: 2, column: 2, row: 2}}\n" + slides), size=SIZE)
        self.assertLess(numpy.abs(tile - whole[HEIGHT:, WIDTH:]).mean(), 1)

    def test_only_local_clips_open(self):
        self.clip("a.mp4", numbered(5), *H264)
        self.write("list.mp4", "ffconcat version 1.0\nfile a.mp4\n")
        self.write("stream.mp4", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.mp4\n#EXT-X-ENDLIST\n")
        self.write("half.mp4", (self.folder / "a.mp4").read_bytes()[:900])
        self.write("concat:a.mp4", "")
        for name in ("list.mp4", "stream.mp4", "half.mp4", "concat:a.mp4"):
            self.assertEqual(self.swelter("check", name).returncode, 1, name)

    def test_a_truncated_clip_ends_early(self):
        noisy = numpy.array([numpy.asarray(photograph(WIDTH, HEIGHT, seed)) for seed in range(40)])
        whole = (self.folder / self.clip("a.mp4", noisy, *H264, "-movflags", "faststart", fps=0.5)).read_bytes()
        self.write("in/a.mp4", whole[: len(whole) // 12])
        self.picture("in/b.png", GREEN)
        daemon = self.start(self.show("defaults: {transition: cut}\nslides: [in]"))
        daemon.wait_for_slide("b.png")
        self.assertIn("breaks off", daemon.status()["problems"][0]["error"])

    def test_the_show_outlives_a_decoder_that_stalls_and_is_killed(self):
        self.clip("a.mp4", numbered(250), *H264)
        self.picture("b.png", GREEN)
        daemon = self.start(self.show("slides: [{video: a.mp4, duration: 1h}, {image: b.png, duration: 1h, transition: cut}]\n"
                                      "overlays: [{text: news, scroll: 300, anchor: bottom}]"), size=SIZE)
        daemon.wait_for_picture(lambda shot: number_in(shot[0]) > 2)
        (decoder,) = wait_for(lambda: daemon.children("swelter-clip"))
        os.kill(decoder, signal.SIGSTOP)
        frames = daemon.status()["outputs"][0]["frames"]
        wait_for(lambda: daemon.status()["outputs"][0]["frames"] > frames + 5, "the ticker")
        # Before the screenshot, which may be slow: a clip is given up after a stall of 3 s.
        os.kill(decoder, signal.SIGCONT)
        stalled = number_in(daemon.screenshot()[0])
        daemon.wait_for_picture(lambda shot: number_in(shot[0]) > stalled + 4)
        os.kill(decoder, signal.SIGKILL)
        daemon.wait_for_colour(GREEN)

    def test_without_the_module_a_clip_is_skipped_with_the_reason(self):
        self.clip("a.mp4", numbered(2), *H264)
        worker = "src/media/worker/swelter-worker"
        shutil.copy(BUILD / worker, self.write(f"lean/{worker}", ""))
        result = self.swelter("check", "a.mp4", env={"SWELTER_BUILD": str(self.folder / "lean")})
        self.assertIn("swelter-video", result.stderr)


class Animation(Case):
    def test_gif_and_webp_keep_their_timing_and_loop(self):
        frames = [Image.new("RGB", (16, 9), colour) for colour in (RED, GREEN, BLUE)]
        for name in ("a.gif", "a.webp"):
            frames[0].save(self.folder / name, save_all=True, append_images=frames[1:], duration=[100, 300, 200], lossless=True)
            for at, colour in (("0.09", RED), ("0.1", GREEN), ("0.39", GREEN), ("0.4", BLUE), ("6.05", RED)):
                self.assertEqual(centre(self.render(name, "--at", at)), colour, (name, at))
