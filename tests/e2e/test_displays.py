"""Every way a display misbehaves, against stand-in devices."""

import numpy

from e2e.harness import BLUE, GREEN, RED, photograph, wait_for
from e2e.standin import StandIn

COLOURS = "defaults: {duration: 1h, transition: {type: doom, duration: 0.2}, fit: stretch}\nslides: [r.png, g.png, b.png]\n"
PHOTO = "slides: [{image: photo.png, transition: cut}]\n"


class DisplayCase(StandIn):
    def setUp(self):
        super().setUp()
        for name, colour in (("r", RED), ("g", GREEN), ("b", BLUE)):
            self.picture(f"{name}.png", colour, (4, 4))
        photograph(320, 180).save(self.folder / "photo.png")
        self.photo = numpy.asarray(photograph(320, 180)).astype(int)

    def tearDown(self):
        self.assertEqual(self.events("misuse"), [])

    def melts(self, **quirks):
        self.plug(**quirks)
        daemon = self.play(COLOURS)
        for colour in (RED, GREEN, BLUE):
            if colour != RED:
                daemon.do("next")
            self.expect(colour)
        return daemon


class Displays(DisplayCase):
    def test_atomic_sets_the_mode_once_and_restores_the_console(self):
        daemon = self.melts(announce=False)
        daemon.do("reload")
        daemon.stop()
        self.assertEqual(self.events("atomic", "legacy", "probe", "restore"), ["probe", "atomic card0 320x180@60", "restore"])

    def test_no_atomic(self):
        self.melts(no_atomic=1)
        self.assertEqual(self.modesets(), ["legacy card0 320x180@60"])

    def test_atomic_that_is_offered_and_then_refused(self):
        self.melts(atomic_refuses=1)
        self.assertEqual(self.modesets(), ["legacy card0 320x180@60"])

    def test_a_busy_card_is_asked_again_and_logged_once(self):
        self.assertEqual(self.melts(busy=5).log().count("cannot flip"), 1)

    def test_lost_events(self):
        self.assertIn("never completed", self.melts(lose=2).log())

    def test_a_padded_pitch(self):
        self.plug(padding=52)
        self.play(PHOTO)
        self.expect(self.photo)

    def test_rgb565_is_dithered(self):
        self.plug(rgb565=1)
        self.play('slides: [{background: "#646464"}]')
        self.expect((100, 100, 100), 8)
        self.assertSamePicture(self.scanned_out().mean(axis=(0, 1)), numpy.full(3, 100), 0.5)

    def test_the_card_with_a_display_is_found_unless_another_is_named(self):
        self.plug("card0", render_only=1)
        self.plug("card1", modes="")
        self.plug("card2")
        daemon = self.play(PHOTO)
        self.expect(self.photo)
        self.assertEqual(self.modesets(), ["atomic card2 320x180@60"])
        daemon.stop()
        daemon = self.play(PHOTO, "--device", self.devices / "card1")
        wait_for(lambda: daemon.status()["waiting"] == "no display is connected")

    def test_a_television_that_returns_without_its_edid_at_first(self):
        self.plug(modes="")
        daemon = self.play(COLOURS)
        for modes, size in (("1280x720@60*", (720, 1280)), ("", None), ("1024x768@60 800x600@60", (768, 1024)), ("1920x1080@60 1280x720@60*", (720, 1280))):
            self.plug(modes=modes)
            if size:
                self.expect(numpy.full((*size, 3), RED))
            else:
                wait_for(lambda: daemon.status()["outputs"] == [])

    def test_a_4k_panel_gets_1080p_and_says_so_until_asked(self):
        self.plug(modes="3840x2160@30* 1920x1080@120 1920x1080@60 1920x1080@24")
        daemon = self.play(COLOURS)
        self.expect(RED)
        self.assertIn("also offers 3840x2160@30", daemon.status()["outputs"][0]["notes"][0])
        self.show("input: off\nproof_of_play: off\ndisplay: {mode: 3840x2160}\n" + COLOURS)
        wait_for(lambda: len(self.modesets()) == 2)
        self.assertEqual(self.modesets(), ["atomic card0 1920x1080@60", "atomic card0 3840x2160@30"])

    def test_a_mode_that_the_card_refuses_gives_way_to_the_next(self):
        self.plug(modes="640x360@60* 320x180@60", widest=400)
        self.play(PHOTO)
        self.expect(self.photo)

    def test_a_bad_link_gets_a_modeset(self):
        self.melts()
        self.plug(bad_link=1)
        wait_for(lambda: len(self.modesets()) == 2)
        self.expect(BLUE)

    def test_a_card_that_is_held_for_a_while(self):
        self.plug(held=1)
        daemon = self.play(PHOTO)
        wait_for(lambda: "another program" in (daemon.status()["waiting"] or ""))
        self.plug(announce=False)
        self.expect(self.photo)

    def test_the_panels_own_orientation_adds_to_rotate(self):
        self.plug(modes="180x320@60*", orientation=3)
        self.play(PHOTO)
        self.expect(numpy.rot90(self.photo, -1))
        self.show("input: off\nproof_of_play: off\ndisplay: {rotate: 180}\n" + PHOTO)
        self.expect(numpy.rot90(self.photo, 1))

    def test_a_refused_goto_leaves_a_mirror_with_the_others(self):
        self.plug(connectors="HDMI-A HDMI-A", modes2="320x180@60*")
        daemon = self.play(COLOURS + "overlays: [{text: '${slide}', opacity: 0}]")
        for connector in ("HDMI-A-1", "HDMI-A-2"):
            self.expect(RED, connector=connector)
        # Mirrors share their pictures, and so their worker for live text.
        wait_for(lambda: len(daemon.children()) == 1)
        self.assertFalse(daemon.send("goto", slide="absent", output="HDMI-A-2")["ok"])
        daemon.do("next")
        for connector in ("HDMI-A-1", "HDMI-A-2"):
            self.expect(GREEN, connector=connector)
        wait_for(lambda: len(daemon.children()) == 1, "one shared worker")

    def test_power(self):
        daemon = self.melts()
        daemon.do("power", state="off")
        wait_for(lambda: self.scanned_out() is None, "the power to go off")
        self.plug(modes="")
        daemon.do("power", state="auto")
        self.plug()
        self.expect(BLUE)

    def test_framebuffers(self):
        for bits, pages, fails in ((32, 2, 0), (32, 2, 1), (24, 1, 0), (16, 2, 0)):
            with self.subTest(bits=bits, pages=pages, pan_fails=fails):
                self.write("devices/fb0", "")
                self.write("devices/events", "")
                self.plug("fb0", bits=bits, pages=pages, padding=20, pan_fails=fails)
                daemon = self.play(PHOTO)
                self.expect(self.photo, 9 if bits == 16 else 0)
                self.assertEqual(any(line.endswith(" 180 fb0") for line in self.events("show")), pages == 2 and not fails)
                daemon.stop()

    def test_auto_waits_then_takes_fbdev_and_moves_to_a_card(self):
        daemon = self.play(PHOTO)
        wait_for(lambda: "no display device" in (daemon.status()["waiting"] or ""))
        for device, name, quirks in (("fb0", "fb0", {"bits": 32, "pages": 1}), ("card0", "HDMI-A-1", {})):
            self.plug(device, **quirks)
            wait_for(lambda name=name: [output["name"] for output in daemon.status()["outputs"]] == [name], name)
            self.expect(self.photo)
