"""A folder's playlist, order and captions, and the day's schedule."""

import io
import os
import subprocess
import unittest

from PIL import Image

from e2e.harness import BLUE, BUILD, GREEN, RED, Case, centre, wait_for


class PlaylistCase(Case):
    def photo(self, name, colour, taken=None, author=None):
        exif, data = Image.Exif(), io.BytesIO()
        if taken:
            exif[0x8769] = {0x9003: taken}
        if author:
            exif[0x013B] = author
        Image.new("RGB", (320, 180), colour).save(data, "JPEG", exif=exif)
        return self.write(name, data.getvalue())

    def names(self, daemon):
        return [slide["name"] for slide in daemon.slides()]

    def wait_for_names(self, daemon, names):
        wait_for(lambda: self.names(daemon) == names, f"the slides {names}")


class Folders(PlaylistCase):
    def test_what_it_lists_plays_first_and_a_broken_one_changes_nothing(self):
        for name in ("a", "b", "c", "logo"):
            self.picture(f"f/{name}.png", RED)
        self.write("f/menu.csv", "name\nTea\n")
        show = self.show("slides: [{folder: f, label: shop, duration: 7}]")
        daemon = self.start(show, "--cache", self.folder / "cache")
        self.write(
            "f/playlist.yaml",
            "format: 1\ndefaults: {duration: 1h, overlays: [{image: logo.png}]}\n"
            "slides: [{image: c.png, duration: 5m, label: acme}, gone.png, {name: hello, background: blue}, {table: menu.csv}]",
        )
        expected = ["c.png", "hello", "menu.csv", "a.png", "b.png"]
        self.wait_for_names(daemon, expected)
        slides = daemon.do("list")["slides"]
        self.assertEqual([(slide["duration"], slide["label"]) for slide in (slides[0], slides[-1])], [(300, "acme"), (3600, "shop")])
        self.assertIn("gone.png is not in the folder", daemon.status()["notes"][0])
        with daemon.connect() as watcher:
            watcher.send("watch")
            daemon.do("goto", slide="hello")
            wait_for(lambda: watcher.read().get("label") == "shop", "the label in an event")

        for text, message in (("slides: [", "playlist.yaml:2:1"), ("format: 2", "format 2"), ("slides: [../show.yaml]", "inside its folder")):
            self.write("f/playlist.yaml", text)
            daemon.do("reload")
            self.assertIn(message, daemon.status()["problems"][0]["error"])
            self.assertEqual(self.names(daemon), expected)
        daemon.stop()
        daemon = self.start(show, "--cache", self.folder / "cache")
        self.wait_for_names(daemon, expected)
        (self.folder / "f/playlist.yaml").unlink()
        self.wait_for_names(daemon, ["a.png", "b.png", "c.png", "logo.png", "menu.csv"])

    def test_it_names_nothing_outside_its_folder(self):
        self.picture("f/sub/a.png", GREEN)
        for slide in ("/etc/hostname", "sub/../../x.png", "{overlays: [{svg: ../x.svg}]}", "{table: ../m.csv}", "{maps: /x.png}"):
            self.write("f/playlist.yaml", f"slides: [{slide}]")
            self.assertIn("inside its folder", self.swelter("check", "f").stderr)
        self.write("f/playlist.yaml", "slides: [./sub/a.png]")
        self.assertEqual(centre(self.render("f")), GREEN)

    def test_it_may_not_name_its_own_folder_or_one_that_leads_back(self):
        self.picture("in/a.png", RED)
        (self.folder / "in/again").symlink_to(".")
        show = self.show("slides: [in/]")
        for slides in ("[{folder: .}, {folder: .}]", "[., .]", "[again/, again, {folder: again}]"):
            self.write("in/playlist.yaml", f"slides: {slides}")
            result = self.swelter("check", show)
            self.assertEqual(result.returncode, 1, result.stderr)
            self.assertRegex(result.stderr, r"in/playlist.yaml:1:\d+: ")
            self.assertLess(result.stderr.count("\n"), 10)

    def test_the_folders_schedule_holds_too(self):
        self.picture("f/a.png", GREEN)
        self.write("f/playlist.yaml", "slides: [{image: a.png, when: {hours: 09:00-12:00}}]")
        show = self.show("slides: [{folder: f, when: {days: mon}}]\nfallback: [{background: red}]")
        for clock, colour in (("2027-01-04T10:00", GREEN), ("2027-01-05T10:00", RED), ("2027-01-04T13:00", RED)):
            self.assertEqual(centre(self.render(show, "--clock", clock)), colour)

    def test_the_order_goes_by_the_date_taken_or_else_changed(self):
        self.photo("f/a.jpg", RED, "2015:06:01 12:00:00")
        self.photo("f/b.jpg", RED, "2021:06:01 12:00:00")
        os.utime(self.photo("f/c.jpg", RED), (1.5e9, 1.5e9))
        os.utime(self.write("f/d.jpg", "no picture"), (1e9, 1e9))
        show = self.show("slides: [{folder: f, order: oldest}]")
        self.assertRegex(self.swelter("check", show).stdout, r"(?s)d\.jpg.*a\.jpg.*c\.jpg.*b\.jpg")
        daemon = self.start(self.show("slides: [{folder: f, order: newest}]"))
        self.wait_for_names(daemon, ["b.jpg", "c.jpg", "a.jpg", "d.jpg"])
        self.photo("f/e.jpg", RED, "2016:01:01 00:00:00")
        self.wait_for_names(daemon, ["b.jpg", "c.jpg", "e.jpg", "a.jpg", "d.jpg"])

    def test_take_and_every_in_a_running_show(self):
        for name in "xyz":
            self.picture(f"ads/{name}.png", BLUE)
        daemon = self.start(self.show("defaults: {duration: 1h}\nslides: [{name: a}, {name: b}, {folder: ads, take: 1, every: 2}]"))
        daemon.wait_for_slide("a")
        for name in "b x.png a b a b y.png a b a b z.png a".split():
            daemon.do("next")
            daemon.wait_for_slide(name)

    @unittest.skipUnless((BUILD / "src/media/worker/video.so").exists(), "built without video")
    def test_under_sync_a_clip_has_its_own_length(self):
        (self.folder / "f").mkdir()
        subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "color=blue:64x36:10:d=3", self.folder / "f/a.mp4"], check=True)
        show = self.show("sync: true\ndefaults: {transition: cut}\nslides: [f, {background: red, duration: 2}]")
        self.assertEqual(centre(self.render(show, "--clock", "2027-01-01T00:00:03.1Z")), RED)
        self.assertNotEqual(centre(self.render(show, "--clock", "2027-01-01T00:00:07.9Z")), RED)
        daemon = self.start(show)
        wait_for(lambda: [slide["duration"] for slide in daemon.slides()] == [3, 2], "the clip's length")


class Captions(PlaylistCase):
    def captioned(self, text, slide, **config):
        overlays = [{"text": text, "background": "white", "size": 100}] if text else []
        return self.show({**config, "slides": [{**slide, "overlays": overlays}]})

    def test_they_come_from_the_file_or_from_beside_it(self):
        self.photo("f/a.jpg", RED, "2019:03:07 18:00:00", "Studio <b>")
        self.write("f/a.txt", "\ufeffDunes & sky\r\n")
        caption = "${photo.description} · ${photo.place} · ${photo.author}\n${photo.date:%Y}"
        expected = self.render(self.captioned("Dunes & sky · Studio <b>\n2019", {"image": "f/a.jpg"}))
        self.assertSamePicture(self.render(self.captioned(caption, {"image": "f/a.jpg"})), expected)
        self.assertSamePicture(self.render(self.captioned(caption, {"folder": "f"})), expected)
        self.assertNotIn("a.txt", self.swelter("check", "f").stdout)

    def test_one_with_nothing_to_say_leaves_no_box_and_a_variable_outranks_it(self):
        self.photo("a.jpg", RED)
        slide = {"image": "a.jpg"}
        self.assertSamePicture(self.render(self.captioned("© ${photo.author} (${photo.date})", slide)), self.render("a.jpg"))
        mine = self.render(self.captioned("${photo.title}", slide, variables={"photo.title": "Mine"}))
        self.assertSamePicture(mine, self.render(self.captioned("Mine", slide)))

    def test_the_screens_own_caption_follows_the_slide_and_its_file(self):
        self.photo("f/a.jpg", RED, author="First")
        self.photo("f/b.jpg", RED)
        config = {"defaults": {"duration": "1h", "transition": "cut"}, "slides": ["f"]}
        expected = {text: self.render(self.show({**config, "overlays": [{"text": text}]})) for text in ("First", "", "Later")}
        daemon = self.start(self.show({**config, "overlays": [{"text": "${photo.author}${photo.description}"}]}))
        daemon.wait_for_picture(lambda shot: (shot == expected["First"]).all(), "the first caption")
        daemon.do("next")
        daemon.wait_for_picture(lambda shot: (shot == expected[""]).all(), "no caption")
        self.write("f/b.txt", "Later")
        daemon.wait_for_picture(lambda shot: (shot == expected["Later"]).all(), "the new caption")


class Schedule(PlaylistCase):
    def test_a_whole_day(self):
        for name in ("ads/x.png", "ads/y.png"):
            self.picture(name, RED)
        show = self.show("""
display: {when: {hours: 07:00-23:00}}
variables: {region: south}
slides:
  - {name: breakfast, when: {hours: 07:00-11:30}}
  - {name: sale, when: {from: 2027-03-28T09:00, until: 2027-03-28T10:00, is: {region: north}}}
  - {folder: ads, take: 1, every: 3, label: acme, when: {days: sun, hours: 09:00-18:00}}
fallback: [{name: logo}]
overlays: [{text: Happy hour, when: {hours: 17:00-18:00}}]
""")
        result = self.swelter("schedule", show, "--date", "2027-03-28", "--set", "region=north", env={"TZ": "Europe/London", "LC_ALL": "C.UTF-8"})
        ads = "  x.png, y.png  (1 at a time, once in 3 rounds, label acme)"
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertEqual(
            result.stdout.splitlines(),
            [
                *("The show on Sun 2027-03-28:", "00:00-07:00", "  the display is off", "07:00-09:00", "  breakfast"),
                *("09:00-10:00", "  breakfast", "  sale", ads, "10:00-11:30", "  breakfast", ads, "11:30-17:00", ads),
                *("17:00-18:00", ads, "  overlay: Happy hour", "18:00-23:00", "  fallback: logo", "23:00-24:00", "  the display is off"),
            ],
        )
        self.assertEqual(self.swelter("schedule", show, "--date", "28/03/2027").returncode, 2)
