import io
import os
import re
import signal
import subprocess
import unicodedata

from e2e.harness import BLUE, GREEN, RED, Case, centre, photograph, wait_for


class Folders(Case):
    def names(self, daemon):
        return [slide["name"] for slide in daemon.send("list").get("slides", [])]

    def problems(self, daemon):
        return [os.path.basename(problem["file"]) for problem in daemon.status()["problems"]]

    def test_files_come_change_and_go(self):
        self.picture("closed.png", BLUE)
        daemon = self.start(
            self.show("defaults: {duration: 1h, transition: cut}\nslides: [folder: in]\nfallback: closed.png")
        )
        daemon.wait_for_colour(BLUE)
        self.assertRegex(daemon.ctl("status").stdout, "Note .*/in is absent")
        self.picture("in/10.png", RED)
        daemon.wait_for_colour(RED)
        self.assertEqual(daemon.status()["notes"], [])
        self.picture("in/2.png", BLUE)
        self.write("in/._2.png", "junk")
        self.write("in/Thumbs.db", "junk")
        wait_for(lambda: self.names(daemon) == ["2.png", "10.png"])
        self.assertEqual(daemon.status()["slide"], "10.png")
        self.picture("in/10.png", GREEN)
        daemon.wait_for_colour(GREEN)
        (self.folder / "in/10.png").unlink()
        daemon.wait_for_slide("2.png")
        (self.folder / "in/2.png").unlink()
        daemon.wait_for_slide("closed.png")
        self.assertEqual(self.problems(daemon), [])

    def test_what_a_nas_a_camera_and_a_phone_keep_beside_the_pictures_is_left_out(self):
        playing = ["IMG_1.HEIC", "IMG_2.JPG", "IMG_20.MOV", "IMG_3.jpg", "PXL_4.MP.jpg", "band.jpg", "band_live.mov", "band.mp4", "dsc.jpg"]
        playing += ["lone.dng", "recycle/a.png", "talk.jpg"]
        left_out = ["IMG_1.MOV", "IMG_1_HEVC.MOV", "IMG_1.HEIC.mov", "img_1.mp4", "IMG_2-hevc.mov", "IMG_2_3.mov", "IMG_3.MP4", "PXL_4.MP"]
        playing += ["IMG_5-medium.JPG", "IMG_6 (1).HEIC", "PXL_7.RAW-01.COVER.jpg"]
        left_out += ["IMG_1_HEVC-1234567.MOV", "IMG_1(1).MOV", "IMG_5_HEVC-medium.MOV", "IMG_6_HEVC (1).MOV", "PXL_7.RAW-02.ORIGINAL.dng"]
        left_out += ["talk.mov", "DSC.ARW", "dsc.dng", "dsc.THM", "dsc.jpg.json", "dsc.jpg.supplemental-meta.json", "dsc.jpg:Zone.Identifier"]
        left_out += [f"{folder}/a.png" for folder in ("#recycle", "#Recycle", "@Recycle", "recycle/@eaDir", "#snapshot", "@Recently-Snapshot")]
        left_out += [f"{folder}/a.png" for folder in ("$Recycle.Bin", ".Trashes", "Network Trash Folder", "Mine.photoslibrary", "trashbox")]
        for name in playing + left_out:
            self.picture(f"in/{name}", RED, (8, 8))
        daemon = self.start(self.show("defaults: {duration: 1h}\nslides: [{folder: in, recursive: true}]"))
        self.assertCountEqual(wait_for(lambda: self.names(daemon)), playing)

    def test_a_long_clip_is_no_live_photo(self):
        for name, seconds in ("DSC_1", 6), ("DSC_2", 3):
            self.picture(f"in/{name}.JPG", RED, (8, 8))
            source = ["-f", "lavfi", "-i", f"color=size=32x32:rate=1:duration={seconds}"]
            subprocess.run(["ffmpeg", "-v", "error", *source, self.folder / f"in/{name}.MOV"], check=True)
        self.write("in/DSC_1.NEF", "")
        played, _, left_out = self.swelter("check", "in").stdout.partition("Left out")
        self.assertEqual(re.findall(r"DSC_\d.MOV", played), ["DSC_1.MOV"])
        self.assertEqual(re.findall(r"DSC_.*", left_out), ["DSC_1.NEF", "DSC_2.MOV"])
        daemon = self.start("in")
        wait_for(lambda: self.names(daemon) == ["DSC_1.JPG", "DSC_1.MOV", "DSC_2.JPG"])

    def test_accents_are_the_same_however_they_are_spelled(self):
        for stored, typed in (("NFD", "NFC"), ("NFC", "NFD")):
            with self.subTest(stored):

                def store(name, colour, form=stored):
                    return self.picture(f"{form}/" + unicodedata.normalize(form, name), colour)

                def spell(text, form=typed):
                    return unicodedata.normalize(form, text)

                store("été/café.png", RED)
                store("été/à.png", GREEN)
                self.write(f"{stored}/" + unicodedata.normalize(stored, "été/playlist.yaml"), spell("slides: [café.png]"))
                self.write(f"{stored}/" + unicodedata.normalize(stored, "coöp.yaml"), "defaults: {duration: 1h, transition: cut}")
                show = self.show(spell("include: coöp.yaml\nslides: [été/, {image: crème.png, name: crème}]"), f"{stored}/show.yaml")
                daemon = self.start(show, name=stored)
                daemon.wait_for_colour(RED)
                daemon.do("goto", slide=spell("à.png"))
                daemon.wait_for_colour(GREEN)
                store("crème.png", BLUE)
                name = unicodedata.normalize(stored, "crème")
                wait_for(lambda daemon=daemon, name=name: daemon.do("goto", slide=name) and centre(daemon.screenshot()) == BLUE, pause=0.2)
                store("crème.png", RED)
                daemon.wait_for_colour(RED)
                result = self.swelter("check", "--strict", show)
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertEqual(centre(self.render(show)), RED)

    def test_an_empty_folder_shows_a_card_until_a_picture_arrives(self):
        (self.folder / "in").mkdir()
        daemon = self.start("in")
        self.assertGreater(daemon.screenshot().std(), 5)
        self.assertIsNone(daemon.status()["slide"])
        self.picture("in/a.png", RED)
        daemon.wait_for_colour(RED)

    def test_a_half_copied_file_waits_until_it_is_whole(self):
        self.picture("in/a.png", RED)
        data = io.BytesIO()
        photograph(640, 360).save(data, "JPEG")
        half = len(data.getvalue()) // 2
        with (self.folder / "in/b.jpg").open("wb", buffering=0) as copy:
            copy.write(data.getvalue()[:half])
            daemon = self.start(self.show("defaults: {duration: 100ms}\nslides: [in]"))
            wait_for(lambda: self.problems(daemon) == ["b.jpg"])
            self.assertEqual(daemon.status()["slide"], "a.png")
            self.assertEqual([s["skipped"] for s in daemon.do("list")["slides"]], [False, True])
            copy.write(data.getvalue()[half:])
        daemon.wait_for_slide("b.jpg")
        self.assertEqual(self.problems(daemon), [])
        self.assertEqual(daemon.log().count("b.jpg"), 1)

    def test_a_worker_that_is_killed_costs_one_slide(self):
        self.picture("in/a.png", RED)
        self.picture("in/c.png", BLUE)
        daemon = self.start(self.show("defaults: {duration: 1h, transition: cut}\nslides: [in]"))
        daemon.wait_for_colour(RED)
        wait_for(lambda: not daemon.children())
        blur = '<filter id="f"><feTurbulence baseFrequency=".1" numOctaves="9"/></filter>'
        slow = '<rect width="16" height="9" filter="url(#f)"/>' * 3000
        self.write("in/b.svg", f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 9">{blur}{slow}</svg>')
        wait_for(lambda: "b.svg" in self.names(daemon))

        def kill_the_worker():
            for worker in daemon.children("swelter-worker"):
                try:
                    os.kill(worker, signal.SIGKILL)
                except ProcessLookupError:
                    pass
                return True
            return False

        wait_for(kill_the_worker)
        wait_for(lambda: self.problems(daemon) == ["b.svg"])
        daemon.do("next")
        wait_for(lambda: daemon.status()["slide"] == "c.png")
        self.assertRegex(daemon.do("metrics")["text"], r"swelter_worker_restarts_total [1-9]")

    def test_a_map_may_keep_its_pictures_extension_and_a_lone_one_is_a_warning(self):
        (self.folder / "in").mkdir()
        photograph(320, 180).save(self.folder / "in/x.JPG")
        photograph(320, 180, 1).save(self.folder / "in/x.JPG.depth.png")
        self.picture("in/y.depth.png", RED)
        named = self.show("slides: [{image: in/x.JPG, maps: {depth: in/x.JPG.depth.png}, parallax: on}]", "named.yaml")
        show = self.show("slides: [{folder: in, parallax: on}]")
        self.assertSamePicture(self.render(show, "--pointer", "0,0"), self.render(named, "--pointer", "0,0"))
        warning = 'y.depth.png: warning: this map is not used, since no picture beside it is named "y"'
        self.assertEqual(self.swelter("check", show).stderr, f"{self.folder}/in/{warning}\n")
        daemon = self.start(show)
        self.assertEqual(daemon.status()["problems"], [])
        wait_for(lambda: warning in daemon.log())

    def test_shuffle_plays_each_slide_once_a_pass(self):
        names = [f"{n}.png" for n in range(5)]
        for name in names:
            self.picture(f"in/{name}", RED)
        daemon = self.start(self.show("shuffle: true\ndefaults: {duration: 1h}\nslides: [in]"))
        seen = [wait_for(lambda: daemon.status()["slide"])]
        while len(seen) < 10:
            daemon.do("next")
            seen.append(wait_for(lambda: (now := daemon.status()["slide"]) != seen[-1] and now))
        self.assertEqual((sorted(seen[:5]), sorted(seen[5:])), (names, names))
