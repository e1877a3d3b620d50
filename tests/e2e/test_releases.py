"""What a released version wrote or read still opens. The fixtures are never brought up to date."""

import json
import os
import re
import shutil
import time

from e2e.harness import BLUE, GREEN, RED, SOURCE, Case, wait_for
from e2e.standin import StandIn

RELEASE = SOURCE / "tests/fixtures/release-1"
# A weekday morning, a weekend noon and a night, so that each side of the schedules is seen.
CLOCKS = ("2027-03-01T08:00:00", "2027-03-06T12:00:00", "2027-03-06T23:30:00")
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="32" height="18"><rect width="32" height="18"/></svg>'

VARIABLES = {
    "price": "4.20",
    "soup": "Crème brûlée",
    "цена": "350 ₽",
    "今日": "味噌汁 🍜",
    "سعر": "٤٫٢٠ د.إ",
    "מרק": "עגבניות",
    "दाम": "₹१२०",
    "two.lines": 'a "quoted" \\ line\nand ${another}',
    "empty": "",
}
ALERT = {"text": "Évacuez! 避難してください", "priority": 7}


class Configs(Case):
    def playlists(self, config):
        """Plain pictures stand in for the files, and the folder for the root of an installed box."""
        text = re.sub(r" /(usr|var)/", r" \1/", config.read_text())
        folder = f"{config.stem}/config"
        show = self.show(text, f"{folder}/swelter.yaml")
        names = re.findall(r"[\w./-]+\.(?:svg|png|mp4)\b", re.sub(r"(?m)(^| )#.*", "", text))
        for name in [*names, "photos/10.png", "photos/2.png", "photos/older/1.png"]:
            path = os.path.normpath(f"{folder}/{name}")
            if name.endswith(".svg"):
                self.write(path, SVG)
            else:
                self.picture(path, RED, (32, 18))
        (show.parent / "var/lib/swelter/pictures").mkdir(parents=True)
        results = [self.swelter("check", show, "--clock", at, env={"TZ": "UTC", "LC_ALL": "C.UTF-8"}) for at in CLOCKS]
        for result in results:
            self.assertEqual(result.returncode, 0, result.stderr)
        return "\n".join(result.stdout for result in results)

    def test_each_gives_the_playlists_that_the_release_printed(self):
        configs = sorted(RELEASE.glob("configs/*.yaml"))
        self.assertEqual(len(configs), 6)
        for config in configs:
            with self.subTest(config=config.name):
                self.assertEqual(self.playlists(config), config.with_suffix(".txt").read_text())


class State(StandIn):
    def restart(self):
        return self.play(self.folder / "swelter.yaml")

    def assertRestored(self, daemon, variables, deadline):
        wait_for(lambda: (shot := self.scanned_out()) is not None and tuple(shot[0, 0]) == (0xB3, 0x12, 0x1B), "the alert")
        status = daemon.status()
        self.assertEqual(status["variables"], {"tea": "3.00", **variables})
        self.assertEqual({key: status["alert"][key] for key in ALERT}, ALERT)
        self.assertAlmostEqual(status["alert"]["seconds"] + time.time(), deadline, delta=60)

    def test_it_comes_back_whole_and_survives_a_further_save(self):
        shutil.copytree(RELEASE / "state", self.folder / "daemon.state")
        # The last config is used only for the path that it was read from.
        last = self.folder / "daemon.state/last-config.json"
        last.write_text(last.read_text().replace("/etc/swelter", str(self.folder)))
        deadline = json.loads((RELEASE / "state/state.json").read_text())["alert"]["deadline"] / 1e6
        self.picture("été.png", GREEN)
        self.picture("b.png", BLUE)
        self.show("slides: [", "swelter.yaml")
        self.plug()

        daemon = self.restart()
        self.assertRestored(daemon, VARIABLES, deadline)
        self.assertNotEqual(daemon.do("set", variables={"new": "1"}).get("stored"), False)
        daemon.kill()

        daemon = self.restart()
        self.assertRestored(daemon, {**VARIABLES, "new": "1"}, deadline)
        self.assertFalse(daemon.send("dismiss", priority=6)["ok"])
        daemon.do("dismiss", priority=7)
        self.expect(GREEN)
        self.assertEqual([slide["name"] for slide in daemon.do("list")["slides"]], ["été.png", "second"])
        self.assertEqual(list(daemon.state.glob("*.unread-*")), [])
