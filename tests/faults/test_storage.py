"""Storage that hangs or fails under the show's files."""

import os
import shutil
import subprocess
import time
import unittest

from e2e.harness import BLUE, BUILD, GREEN, RED, WHITE, centre, wait_for
from e2e.test_zones import LEFT, RIGHT, halves
from faults.harness import CUTS, HAS_VIDEO, FaultCase, children, clip, count, pdf, svg

PRICE = '<text x="20" y="120" font-size="90" fill="white">${price}</text>'


class Storage(FaultCase):
    def setUp(self):
        super().setUp()
        self.share = self.mount()
        self.picture("r.png", RED)
        self.picture("g.png", GREEN)
        self.picture("share.real/in/b.png", BLUE)


class Hung(Storage):
    def test_a_folder_at_the_start_holds_up_neither_a_slide_nor_an_alert(self):
        self.share.set("hang")
        daemon = self.play(CUTS + "slides: [r.png, {folder: share/in}]")
        self.expect(RED)
        self.expect_problem(daemon, "share/in")
        daemon.do("alert", text="Now")
        self.expect_words()
        daemon.do("dismiss")
        self.share.recover()
        self.expect(BLUE)
        self.expect_no_problem(daemon)

    def test_with_nothing_else_the_fallback_or_a_card_is_up(self):
        self.share.set("hang")
        self.play(CUTS + "slides: [{folder: share/in}]")
        self.expect_words()
        self.configure(CUTS + "slides: [{folder: share/in}]\nfallback: [g.png]")
        self.expect(GREEN)
        self.share.recover()
        self.expect(BLUE)

    def test_reloads_commands_and_a_stop_go_on(self):
        daemon = self.play(CUTS + "slides: [r.png, {folder: share/in}]")
        self.expect(BLUE)
        self.share.set("hang")
        for _ in range(70):
            with daemon.connect() as abandoned:
                abandoned.socket.sendall(b'{"command": "reload"}\n')
        daemon.do("alert", text="Now")
        daemon.do("dismiss")
        daemon.do("reload")
        self.configure(CUTS + "slides: [g.png]")
        daemon.do("reload")
        self.expect(GREEN)
        self.expect_no_problem(daemon)
        daemon.stop()

    def test_the_good_slides_play_on(self):
        for name in "cd":
            self.picture(f"share.real/in/{name}.png", BLUE)
        daemon = self.play(CUTS + "slides: [r.png, share/in/b.png, share/in/c.png, share/in/d.png, g.png]")
        self.expect_in_turn(BLUE, RED)
        self.share.set("hang")
        self.expect_problem(daemon, "does not answer")
        self.expect_in_turn(*[GREEN, RED] * 4)
        self.share.recover()
        self.expect(BLUE)
        self.expect_no_problem(daemon)

    def test_hung_work_is_bounded(self):
        for number in range(60):
            self.picture(f"share.real/in/{number}.png", BLUE)
            self.write(f"share.real/in/{number}.pdf", pdf(BLUE))
        daemon = self.play(CUTS + "slides: [r.png, share/in, g.png]", env={"SWELTER_LOAD_SECONDS": "2"})
        self.expect(BLUE, 2)
        self.share.set("hang")
        self.expect(GREEN)
        for _ in range(12):
            daemon.do("reload")
            daemon.do("next")
            self.expect_in_turn(RED, GREEN)
            self.assertLess(len(children(daemon)), 16)
            self.assertLess(count(daemon, "task"), 32)
            self.assertLess(count(daemon, "fd"), 80)
        self.share.recover()
        self.expect(BLUE, 2)
        self.expect_no_problem(daemon)
        daemon.do("pause")
        wait_for(lambda: len(children(daemon)) <= 1, "the stuck workers to be collected")

    def test_hung_files_leave_room_for_another_folder_on_their_mount(self):
        for number in range(30):
            self.picture(f"share.real/bad/{number}.png", WHITE)
        self.picture("share.real/in/c.png", GREEN)
        self.share.set("hang", "read", "bad/")
        daemon = self.play(CUTS + "slides: [share/bad/, share/in/, r.png]")
        wait_for(lambda: len(daemon.status()["problems"]) >= 4, "the hung files to be named")
        self.expect_in_turn(*[BLUE, GREEN, RED] * 3)

    def test_a_hung_folder_leaves_the_config_and_the_state_on_its_mount_alone(self):
        self.picture("share.real/deep/stuck/w.png", WHITE)
        self.picture("share.real/g.png", GREEN)
        self.configure(CUTS + "slides: [in/, deep/stuck/]", "share.real/show.yaml")
        daemon = self.play(self.share.path / "show.yaml", "--state", self.share.path / "state", env={"SWELTER_LOAD_SECONDS": "2"})
        self.expect_in_turn(WHITE, BLUE)
        self.share.set("hang", "all", "stuck")
        daemon.do("reload")
        self.expect_problem(daemon, "stuck")
        wait_for(lambda: len(daemon.children("swelter-disk")) >= 2, "a second try")
        time.sleep(3)
        self.assertNotIn("stored", daemon.do("set", variables={"a": "1"}))
        self.configure("slides: [g.png]", "share.real/show.yaml")
        daemon.do("reload")
        self.expect(GREEN)
        self.expect_no_problem(daemon)

    def test_many_hung_folders_cost_few_processes(self):
        folders = [f"share/{number}/" for number in range(40)]
        self.share.set("hang")
        daemon = self.play(f"{CUTS}slides: [{', '.join(folders)}, r.png, g.png]", env={"SWELTER_LOAD_SECONDS": "2"})
        for _ in range(8):
            daemon.do("reload")
            self.expect_in_turn(RED, GREEN)
            self.assertLess(len(children(daemon)), 12)
        self.share.recover()
        self.expect_no_problem(daemon)

    def test_so_does_one_folder_with_two_hung_mounts_in_it(self):
        other = self.mount("other")
        self.picture("all/r.png", RED)
        for mount in (self.share, other):
            (self.folder / "all" / mount.path.name).symlink_to(mount.path)
            mount.set("hang")
        daemon = self.play(CUTS + "slides: [{folder: all, recursive: true}, g.png]", env={"SWELTER_LOAD_SECONDS": "1"})
        for _ in range(12):
            daemon.do("reload")
            self.expect_in_turn(RED, GREEN)
            self.assertLess(len(daemon.children("swelter-disk")), 8)

    def test_a_mount_inside_a_folder_costs_only_its_own_files(self):
        self.picture("all/r.png", RED)
        (self.folder / "all/remote").symlink_to("../share/in")
        self.share.set("hang")
        daemon = self.play(CUTS + "slides: [{folder: all, recursive: true}]")
        self.expect(RED)
        self.expect_problem(daemon, "all/remote")
        self.share.recover()
        self.expect(BLUE)
        self.expect_no_problem(daemon)

    def test_an_overlay_holds_up_neither_the_slide_nor_other_text(self):
        self.picture("share.real/logo.png", WHITE, (40, 40))
        text = "{text: '${price}', size: 400}"
        config = f"slides: [r.png]\nvariables: {{price: '1'}}\noverlays: [{{image: share/logo.png, anchor: top-left}}, {text}]"
        whole = self.render(self.show(config, "whole.yaml"), "--set", "price=2")
        without = self.render(self.show(f"slides: [r.png]\noverlays: [{text}]", "part.yaml"), "--set", "price=2")
        self.share.set("hang")
        daemon = self.play(config)
        daemon.do("set", variables={"price": "2"})
        self.expect(without)
        self.expect_problem(daemon, "logo.png")
        self.share.recover()
        self.expect(whole)
        self.expect_no_problem(daemon)

    def test_an_alerts_slide_gives_way_to_its_words(self):
        daemon = self.play("slides: [r.png, {image: share/in/b.png, name: fire, hidden: true}]")
        self.expect(RED)
        self.share.set("hang")
        daemon.do("alert", slide="fire")
        self.expect_words()
        self.share.recover()
        self.expect(BLUE)
        self.expect_no_problem(daemon)


@unittest.skipUnless(HAS_VIDEO, "built without video")
class Lagging(Storage):
    def test_slow_folders_hold_up_neither_saves_nor_reloads(self):
        for name in "abcd":
            (self.share.real / name).mkdir()
            for number in range(2000):
                os.link(self.folder / "r.png", self.share.real / name / f"{number}.png")
        daemon = self.play("defaults: {duration: 1h, transition: cut}\nslides: [g.png, share/a/, share/b/, share/c/, share/d/]")
        wait_for(lambda: len(daemon.send("list").get("slides", [])) == 8001, "the listing")
        daemon.do("alert", text="Now")
        # Each listing now takes minutes.
        self.share.set("lag")
        daemon.do("reload")
        self.assertNotIn("stored", daemon.do("dismiss"))
        self.assertNotIn("alert", (daemon.state / "state.json").read_text())
        self.assertEqual(daemon.status()["problems"], [])
        self.configure("slides: [r.png]")
        daemon.do("reload")
        self.assertEqual([slide["name"] for slide in daemon.do("list")["slides"]], ["r.png"])
        self.expect(RED)
        wait_for(lambda: not daemon.children("swelter-disk"), "the listings to be given up", patience=20)

    def test_a_slow_save_is_not_taken_for_hung_storage(self):
        self.configure("slides: [in/b.png]", "share.real/show.yaml")
        daemon = self.play(self.share.path / "show.yaml", "--state", self.share.path / "state")
        self.expect(BLUE)
        daemon.do("set", variables={"a": "0"})
        self.share.set("sync")
        with daemon.connect() as saving:
            saving.socket.sendall(b'{"command": "set", "variables": {"a": "1"}}\n')
            time.sleep(0.4)
            daemon.do("reload")
            self.assertTrue(saving.read()["ok"])


class HungClips(Storage):
    def setUp(self):
        """Ten seconds of noise, of which only the first two can be read."""
        super().setUp()
        source = "-f lavfi -i color=gray:s=320x180:r=10:d=10,noise=alls=90:allf=t"
        encode = f"ffmpeg -v error {source} -preset ultrafast -b:v 2M -maxrate 2M -bufsize 200k -g 100 -movflags faststart"
        subprocess.run([*encode.split(), self.share.real / "clip.mp4"], check=True)
        self.share.set("hang", "late")

    def test_one_that_stops_gives_way(self):
        daemon = self.play(CUTS + "slides: [{video: share/clip.mp4, duration: 1h}, r.png]")
        daemon.wait_for_slide("clip.mp4")
        self.expect(RED)
        self.expect_problem(daemon, "clip.mp4")
        self.share.recover()
        daemon.wait_for_slide("clip.mp4")
        self.expect_no_problem(daemon)

    def test_one_that_breaks_off_is_skipped_and_named_until_it_can_be_read(self):
        self.share.set("fail", "late")
        daemon = self.play(CUTS + "slides: [{video: share/clip.mp4, duration: 1h}, r.png, g.png]")
        self.expect_problem(daemon, "clip.mp4")
        for _ in range(5):
            self.expect_in_turn(RED, GREEN)
            self.assertIn("clip.mp4", str(daemon.status()["problems"]))
        self.share.recover()
        daemon.wait_for_slide("clip.mp4")
        self.expect_no_problem(daemon)

    def test_a_stop_does_not_wait_for_a_seek(self):
        wait_for(lambda: 3 < time.time() % 10 < 5)
        daemon = self.play("sync: true\nslides: [{video: share/clip.mp4, duration: 10s}]")
        daemon.status()
        time.sleep(2)
        daemon.stop()


class HungZones(Storage):
    LOCAL = f"local: {{{LEFT}, slides: [r.png, g.png]}}"
    REMOTE = f"remote: {{{RIGHT}, slides: [share/in/b.png]}}"

    def setUp(self):
        super().setUp()
        self.picture("w.png", WHITE)

    def expect_on_the_left(self, *colours):
        for colour in colours:
            wait_for(lambda colour=colour: (shot := self.scanned_out()) is not None and tuple(shot[90, 80]) == colour, colour)

    def test_one_zone_holds_up_neither_another_nor_the_slide_beneath(self):
        self.share.set("hang", "read")
        zones = f"zones: {{{self.LOCAL}, {self.REMOTE}}}"
        daemon = self.play(f"{CUTS}slides: [w.png]\n{zones}")
        self.expect_in_turn(halves(RED, WHITE), halves(GREEN, WHITE), halves(RED, WHITE))
        self.expect_problem(daemon, "'zone': 'remote'")
        self.share.recover()
        self.expect_in_turn(halves(RED, BLUE), halves(GREEN, BLUE))
        self.expect_no_problem(daemon)

    def test_nor_do_its_many_files_hold_up_a_zone_on_the_same_mount(self):
        for number in range(8):
            self.picture(f"share.real/bad/{number}.png", WHITE)
        self.picture("share.real/r.png", RED)
        self.picture("share.real/g.png", GREEN)
        self.share.set("hang", "read", "bad/")
        bad = ", ".join(f"share/bad/{number}.png" for number in range(8))
        daemon = self.play(f"{CUTS}zones: {{a: {{{LEFT}, slides: [share/r.png, share/g.png]}}, b: {{{RIGHT}, slides: [{bad}]}}}}")
        wait_for(lambda: len(daemon.status()["problems"]) >= 4, "the hung files to be named")
        self.expect_on_the_left(*[RED, GREEN] * 4)

    def test_a_slide_comes_and_goes_though_its_zone_hangs(self):
        self.share.set("hang", "read")
        self.play(f"{CUTS}slides: [r.png, {{image: w.png, zones: {{{self.REMOTE}}}}}]")
        self.expect_in_turn(RED, WHITE, RED, WHITE)
        self.share.recover()
        self.expect(halves(WHITE, BLUE))

    def test_zones_play_over_a_main_slide_that_hangs(self):
        self.share.set("hang", "read")
        self.play(f"{CUTS}slides: [share/in/b.png]\nzones: {{{self.LOCAL}}}")
        self.expect_on_the_left(RED, GREEN, RED)
        self.share.recover()
        self.expect(halves(GREEN, BLUE))

    def test_with_nothing_beneath_it_a_zone_says_what_it_waits_for(self):
        self.share.set("hang")
        self.play(f"{CUTS}zones: {{{self.LOCAL}, {self.REMOTE}}}")
        self.expect_on_the_left(RED, GREEN, RED)
        self.expect_words()
        self.share.recover()
        self.expect(halves(GREEN, BLUE))


class Failing(Storage):
    def test_a_price_that_was_set_during_an_outage_appears(self):
        self.write("share.real/menu.svg", svg(BLUE, PRICE))
        config = "slides: [share/menu.svg]\nvariables: {price: '4.50'}"
        old, new = (self.render(self.show(config), "--set", f"price={price}") for price in ("4.50", "9.99"))
        daemon = self.play(config)
        for fault, operations in (("fail", "all"), ("fail", "read"), ("hang", "all")):
            self.expect(old)
            self.share.set(fault, operations)
            daemon.do("set", variables={"price": "9.99"})
            self.expect_problem(daemon, "menu.svg")
            self.expect(old)
            self.share.recover()
            self.expect(new)
            self.expect_no_problem(daemon)
            daemon.do("unset", name="price")

    def test_an_overlay_that_failed_once_comes_back(self):
        config = "slides: [r.png]\noverlays: [{image: share/in/b.png, width: 30%}]"
        whole = self.render(self.show(config))
        self.share.set("fail", "read")
        daemon = self.play(config)
        self.expect(RED)
        self.expect_problem(daemon, "b.png")
        self.share.recover()
        self.expect(whole)
        self.expect_no_problem(daemon)

    def test_a_pdf_whose_count_failed_once_gets_its_pages(self):
        self.write("share.real/menu.pdf", pdf(BLUE, WHITE, GREEN))
        for fault in ("fail", "hang"):
            self.share.set(fault, "read")
            daemon = self.play(CUTS + "slides: [r.png, share/menu.pdf]")
            self.expect(RED)
            self.expect_problem(daemon, "menu.pdf")
            self.share.recover()
            self.expect_in_turn(BLUE, WHITE, GREEN, tolerance=2)
            self.expect_no_problem(daemon)
            daemon.stop()

    def test_a_folder_keeps_its_slides_through_an_outage(self):
        daemon = self.play("slides: [share/in]")
        self.expect(BLUE)
        self.share.set("fail")
        daemon.do("reload")
        self.expect_problem(daemon, "Input/output error")
        self.assertEqual([slide["name"] for slide in daemon.do("list")["slides"]], ["b.png"])
        self.expect(BLUE)
        self.share.recover()
        self.expect_no_problem(daemon)

    def test_so_does_a_folder_inside_it(self):
        for name in ("sub/c.png", "sub/deep/d.png", "z.png"):
            self.picture(f"share.real/in/{name}", GREEN)
        daemon = self.play("slides: [{folder: share/in, recursive: true, duration: 1h}]")
        self.expect(BLUE)
        self.share.set("fail", "all", "/in/sub")
        self.picture("share.real/in/zz.png", GREEN)
        daemon.do("reload")
        self.expect_problem(daemon, "in/sub")
        names = [slide["name"] for slide in daemon.do("list")["slides"]]
        self.assertEqual(names, ["b.png", "sub/c.png", "sub/deep/d.png", "z.png", "zz.png"])

    def test_an_overlay_stays_while_another_changes(self):
        self.picture("share.real/logo.png", WHITE)
        self.picture("badge.png", BLUE)
        config = "slides: [r.png]\noverlays: [{image: share/logo.png, width: 20%}, {image: badge.png, anchor: top, width: 9%}]"
        self.play(config)
        self.expect(self.render("show.yaml"))
        self.picture("badge.png", GREEN)
        changed = self.render("show.yaml")
        self.picture("badge.png", BLUE)
        self.expect(self.render("show.yaml"))
        self.share.set("fail")
        self.picture("badge.png", GREEN)
        self.expect(changed)
        self.assertEqual(centre(changed), WHITE)

    @unittest.skipUnless(HAS_VIDEO, "built without video")
    def test_reload_finds_video_support_that_was_installed_since(self):
        clip(self.folder / "a.mp4", GREEN)
        for part in ("src/media/worker/swelter-worker", "src/disk/helper/swelter-disk"):
            shutil.copy(BUILD / part, self.write(f"lean/{part}", ""))
        show = self.configure("slides: [a.mp4]")
        daemon = self.play(show, env={"SWELTER_BUILD": str(self.folder / "lean")})
        self.expect_problem(daemon, "swelter-video")
        shutil.copy(BUILD / "src/media/worker/video.so", self.folder / "lean/src/media/worker")
        daemon.do("reload")
        self.expect(GREEN, tolerance=4)

    def test_the_card_for_an_outage_does_not_ask_for_pictures(self):
        (self.share.real / "empty").mkdir()
        invitation = self.render(self.show("slides: [{folder: share/empty}]"))
        daemon = self.play("slides: [{folder: share/empty}]")
        self.expect(invitation)
        self.share.set("fail")
        daemon.do("reload")
        wait_for(lambda: abs(self.scanned_out() - invitation).max() > 0, "another card")
        self.share.recover()
        self.expect(invitation)

    def test_reload_tries_everything_again(self):
        self.share.set("deny", "read", "b.png")
        daemon = self.play(CUTS + "slides: [share/in/b.png]")
        self.expect_problem(daemon, "b.png")
        # Each failure of a lasting kind lengthens the pause, soon to hours.
        for _ in range(5):
            daemon.do("goto", slide="b.png")
            time.sleep(0.5)
        self.share.recover()
        daemon.do("reload")
        self.expect(BLUE)
        self.expect_no_problem(daemon)
