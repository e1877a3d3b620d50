"""A box that is too slow. A busy machine is one too, so nothing here needs more than a quiet moment."""

import signal
import threading
import time
from contextlib import contextmanager

import numpy
from PIL import Image

from e2e.harness import BUILD, photograph, wait_for
from e2e.standin import StandIn

# Its only rates are every refresh and every other one, and a frame has 50 ms to spare.
MODE = "96x54@20*"
SHOW = "slides: [{image: photo.png, haze: on, transition: cut, overlays: [{image: stripes.png, anchor: top-left, margin: 0, width: 25%}]}]"


@contextmanager
def stopped(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


@contextmanager
def throttled(process):
    """It runs for a sixth of the time, as under a quota."""
    done = threading.Event()

    def throttle():
        while not done.wait(0.03):
            with stopped(process):
                time.sleep(0.15)

    thread = threading.Thread(target=throttle)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def has_mixed_rows(frame):
    """Whether, beside the overlay, every other row lies halfway between its neighbours."""
    picture = frame[:, 32:]
    return (picture[1:-1:2] == (picture[:-2:2] + picture[2::2] + 1) // 2).all()


class Pace(StandIn):
    def setUp(self):
        super().setUp()
        photograph(96, 54).save(self.folder / "photo.png")
        stripes = numpy.zeros((24, 24, 3), numpy.uint8)
        stripes[1::2] = 255
        Image.fromarray(stripes).save(self.folder / "stripes.png")
        self.stripes = stripes.astype(int)
        self.plug(modes=MODE)

    def wait_for_step(self, daemon, fps, detail):
        def found():
            return [output for output in daemon.status()["outputs"] if (round(output["fps"]), output["detail"]) == (fps, detail)]

        return wait_for(found, f"{fps} frames a second with {detail} detail")[0]

    def lengths(self):
        """How many refreshes each frame has lasted."""
        return numpy.diff([int(line.split()[1]) for line in self.events("vblank")]).tolist()

    def wait_for_even_frames(self, refreshes):
        wait_for(lambda: self.lengths()[-5:] == [refreshes] * 5, f"frames of {refreshes} refreshes")

    def whole_frame(self):
        """Its buffer may be drawn in again once the next frame is shown."""

        def read():
            shown = self.events("show")
            frame = self.frame_of(shown[-1])
            return self.events("show") == shown and [frame]

        return wait_for(read, "a whole frame")[0]

    def test_slow_drawing_gets_an_even_rate_and_less_detail_until_there_is_room(self):
        # Too long for one refresh, and for any hope of full detail in two.
        delay = self.write("delay", "." * 66)
        preload = f"{self.preload()['LD_PRELOAD']} {BUILD}/tests/slow_drawing.so"
        daemon = self.play(SHOW, env={"LD_PRELOAD": preload, "SLOW_DRAWING": str(delay)})
        (note,) = self.wait_for_step(daemon, 10, "reduced")["notes"]
        self.assertRegex(note, r"^too slow for \S+ Hz, so drawing \S+ frames a second, and moving pictures with less detail$")
        self.assertIn(note, daemon.ctl("status").stdout)
        metrics = daemon.do("metrics")["text"]
        self.assertRegex(metrics, r'swelter_output_frame_rate_hertz{output="HDMI-A-1"} (9\.9|10)')
        self.assertIn('swelter_output_detail_reduced{output="HDMI-A-1"} 1\n', metrics)

        before = len(self.lengths())
        wait_for(lambda: len(self.lengths()) > before + 5, "more frames")
        self.wait_for_even_frames(2)
        frame = self.whole_frame()
        self.assertTrue(has_mixed_rows(frame))
        self.assertSamePicture(frame[:24, :24], self.stripes)
        self.assertFalse(has_mixed_rows(daemon.screenshot()))

        delay.unlink()
        self.assertEqual(self.wait_for_step(daemon, 20, "full")["notes"], [])
        self.wait_for_even_frames(1)
        wait_for(lambda: not has_mixed_rows(self.whole_frame()), "full detail")
        self.assertIn("fast enough again", daemon.log())

    def test_a_throttled_processor_gets_a_lower_rate_until_there_is_room(self):
        daemon = self.play(SHOW)
        wait_for(self.lengths, "motion")
        with throttled(daemon.process):
            wait_for(lambda: [output for output in daemon.status()["outputs"] if round(output["fps"]) == 10], "a lower rate")
        self.wait_for_step(daemon, 20, "full")
        self.wait_for_even_frames(1)
