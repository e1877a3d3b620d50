"""The config and the state folder on storage that hangs, fails or is full."""

import json

from e2e.harness import BLUE, GREEN, RED, wait_for
from faults.harness import FaultCase


class Config(FaultCase):
    def setUp(self):
        super().setUp()
        self.etc = self.mount("etc")
        self.red, self.green = self.picture("r.png", RED), self.picture("g.png", GREEN)
        self.configure(f"slides: [{self.red}]", "etc.real/show.yaml")

    def test_one_that_hangs_at_the_first_start_gives_a_card(self):
        self.etc.set("hang")
        daemon = self.play(self.etc.path / "show.yaml")
        self.expect_words()
        self.expect_problem(daemon, "etc/show.yaml")
        self.etc.recover()
        self.expect(RED)
        self.expect_no_problem(daemon)

    def test_the_last_good_show_plays_until_it_can_be_read(self):
        for fault in ("hang", "fail"):
            self.configure(f"slides: [{self.red}]", "etc.real/show.yaml")
            daemon = self.play(self.etc.path / "show.yaml")
            self.expect(RED)
            daemon.stop()
            self.configure(f"slides: [{self.green}]", "etc.real/show.yaml")
            self.etc.set(fault)
            daemon = self.play(self.etc.path / "show.yaml")
            daemon.wait_for_slide("r.png")
            self.expect(RED)
            self.expect_problem(daemon, "etc/show.yaml")
            self.assertIn("etc/show.yaml", daemon.send("reload")["error"])
            self.etc.recover()
            self.expect(GREEN)
            self.expect_no_problem(daemon)
            daemon.stop()


class State(FaultCase):
    CONFIG = "slides: [{image: r.png, when: {unless: soup}}, {image: b.png, when: {if: soup}}]"

    def setUp(self):
        super().setUp()
        self.disk = self.mount("disk")
        self.picture("r.png", RED)
        self.picture("b.png", BLUE)

    def restart(self, daemon=None):
        if daemon:
            daemon.stop()
        return self.play(self.CONFIG, "--state", self.disk.path)

    def stored(self):
        return json.loads((self.disk.real / "state.json").read_text())

    def test_what_was_not_read_is_never_overwritten(self):
        for fault, operations in (("fail", "read"), ("fail", "all"), ("hang", "all")):
            daemon = self.restart()
            daemon.do("set", variables={"soup": "leek", "tea": "2", "cake": "3"})
            daemon.stop()
            self.disk.set(fault, operations)
            daemon = self.restart()
            self.expect(RED)
            self.expect_problem(daemon, "disk")
            self.assertIs(daemon.do("set", variables={"tea": fault})["stored"], False)
            daemon.do("unset", name="cake")
            self.disk.recover()
            self.expect(BLUE)
            self.expect_no_problem(daemon)
            daemon.stop()
            self.assertEqual(self.stored()["variables"], {"soup": "leek", "tea": fault})

    def test_an_alert_that_was_not_read_yields_only_to_its_own_priority(self):
        for priority, survivor in ((8, "Fire"), (9, None)):
            daemon = self.restart()
            daemon.do("alert", text="Fire", priority=9)
            daemon.stop()
            self.disk.set("fail", "read")
            daemon = self.restart()
            daemon.do("alert", text="Sale", seconds=3600)
            daemon.do("dismiss", priority=priority)
            self.disk.recover()
            self.expect_no_problem(daemon)
            self.expect_words() if survivor else self.expect(RED)
            daemon.stop()
            self.assertEqual(self.stored().get("alert"), survivor and {"text": survivor, "priority": 9})

    def test_an_alert_that_is_read_late_keeps_its_own_end(self):
        daemon = self.restart()
        daemon.do("alert", text="Fire", priority=9, seconds=36000)
        deadline = self.stored()["alert"]["deadline"]
        daemon.stop()
        self.disk.set("fail", "read")
        daemon = self.restart()
        daemon.do("alert", text="Sale", seconds=3600)
        self.disk.recover()
        self.expect_no_problem(daemon)
        alert = daemon.status()["alert"]
        self.assertEqual(alert["text"], "Fire")
        self.assertGreater(alert["seconds"], 3600)
        daemon.stop()
        self.assertEqual(self.stored()["alert"]["deadline"], deadline)

    def test_a_set_just_after_the_recovery_erases_nothing(self):
        daemon = self.restart()
        daemon.do("set", variables={"soup": "leek"})
        daemon.stop()
        self.disk.set("fail", "read")
        daemon = self.restart()
        self.expect(RED)
        self.disk.recover()
        daemon.do("set", variables={"tea": "2"})
        self.assertEqual(self.stored()["variables"], {"soup": "leek", "tea": "2"})

    def dismiss_on_a_full_disk(self):
        daemon = self.restart()
        daemon.do("alert", text="Closed")
        self.disk.set("full")
        self.assertIs(daemon.do("dismiss")["stored"], False)
        self.expect_problem(daemon, "No space left")
        self.disk.recover()
        return daemon

    def test_a_save_is_tried_again(self):
        daemon = self.dismiss_on_a_full_disk()
        self.expect_no_problem(daemon)
        self.assertNotIn("alert", self.stored())

    def test_a_save_is_tried_at_a_stop(self):
        self.assertIsNone(self.restart(self.dismiss_on_a_full_disk()).status()["alert"])
        self.expect(RED)

    def test_a_save_that_hangs_holds_up_neither_commands_nor_a_stop(self):
        daemon = self.restart()
        self.expect(RED)
        self.disk.set("hang")
        for value in ("leek", "pea", "bean"):
            self.assertIs(daemon.do("set", variables={"soup": value})["stored"], False)
        self.expect(BLUE)
        self.disk.recover()
        wait_for(lambda: not daemon.status()["problems"] and self.stored()["variables"] == {"soup": "bean"})
        self.disk.set("hang")
        daemon.do("unset", name="soup")
        daemon.stop()
