import csv
import datetime
import io
import json
import shutil

from e2e.fleet import FleetCase
from e2e.harness import wait_for

LABELS = ['=cmd|"x",1', "caf\u00e9\nau lait", None]
SHOW = {"defaults": {"duration": "1h", "transition": "cut"}, "slides": [{"name": str(n), **({"label": label} if label else {})} for n, label in enumerate(LABELS)]}
FORMULA, COFFEE = '\'=cmd|"x",1', "caf\u00e9\\nau lait"


class Plays(FleetCase):
    def setUp(self):
        super().setUp()
        self.store = self.folder / "store"
        self.store.mkdir()
        self.shared["store"] = str(self.store)
        self.start_broker()

    def report(self, *words, first="2000-01-01", last="2100-01-01", status=0):
        result = self.fleet("report", "--from", first, "--until", last, *words, status=status)
        rows = list(csv.reader(io.StringIO(result.stdout)))
        self.assertEqual(rows[0], ["label", "box", "day", "plays"])
        return rows[1:], result.stderr

    def totals(self):
        """Over all days, since a test may run at midnight."""
        totals = {}
        for label, box, day, plays in self.report()[0]:
            self.assertLessEqual(abs(datetime.date.fromisoformat(day) - datetime.date.today()).days, 1)
            totals[label, box] = totals.get((label, box), 0) + int(plays)
        return totals

    def start_counting(self, name, **keys):
        """The first slide plays before the agent is there."""
        daemon = self.start(self.show(SHOW), name=name)
        daemon.screenshot()
        daemon.wait_for_slide("0")
        agent = self.start_agent(name, daemon.socket, **keys)
        self.wait_for_box(name, online=True, slide="0")
        return daemon, agent

    def play(self, daemon, slides):
        with daemon.connect() as events:
            events.send("watch")
            for slide in slides:
                daemon.do("goto", slide=slide)
                while events.read().get("slide") != slide:
                    pass

    def test_plays_made_offline_arrive_later_and_none_is_counted_twice(self):
        daemon, agent = self.start_counting("a")
        other, _ = self.start_counting("b")
        self.play(daemon, "1201")
        self.play(other, "1")
        expected = {(FORMULA, "a"): 1, (COFFEE, "a"): 2, ("", "a"): 1, (COFFEE, "b"): 1}
        wait_for(lambda: self.totals() == expected, pause=0.3)

        self.broker.stop()
        self.play(daemon, "02")
        self.assertRegex(self.report()[1], "latest plays may be missing")
        self.assertEqual(self.totals(), expected)
        agent.stop()
        self.broker.start()
        self.assertIn("plays of a may be missing: it is offline", self.report()[1])
        agent.start()
        self.wait_for_box("a", online=True, slide="2")
        expected |= {(FORMULA, "a"): 2, ("", "a"): 2}
        self.assertEqual(self.totals(), expected)

        # It forgets what it has sent, and later everything.
        for lose in (lambda: [path.unlink() for path in agent.state.glob("plays/*.sent")], lambda: shutil.rmtree(agent.state)):
            agent.kill()
            self.wait_for_box("a", online=False)
            lose()
            agent.start()
            self.wait_for_box("a", online=True, slide="2")
            self.assertEqual(self.totals(), expected)
        self.play(daemon, "1")
        wait_for(lambda: self.totals() == expected | {(COFFEE, "a"): 3}, pause=0.3)

    def test_a_store_that_fails_is_a_problem_and_loses_nothing(self):
        daemon, _ = self.start_counting("a")
        self.write("store/plays/a", "a file, where its folder should be")
        self.play(daemon, "1")
        wait_for(lambda: "plays of a may be missing: cannot make" in self.report()[1], pause=0.3)
        self.wait_for_box("a", lambda box: "plays wait to be stored" in "".join(box["problems"]))
        (self.store / "plays/a").unlink()
        self.assertEqual(self.totals(), {(COFFEE, "a"): 1})
        self.wait_for_box("a", problems=[])

    def test_the_days_asked_for_are_summed_and_a_damaged_file_is_named(self):
        def store(name, identity, days, version=1):
            self.write(f"store/plays/a/{name}.json", json.dumps({"format": version, "id": identity, "days": days}))

        december = {"2026-12-30": {"x": 1}, "2026-12-31": {"x": 2, " \uff1dA1": 1}}
        store("2026-12.one", "one", december)
        store("2026-12.one (conflict)", "one", december)
        store("2026-12.two", "two", {"2026-12-31": {"x": 5}})
        store("2027-01.three", "three", {"2027-01-01": {"x": 3}, "2027-01-02": {"x": 4}})
        store("2027-02.four", "four", {"2027-02-01": {"x": -1}})
        store("2027-02.five", "five", {}, version=2)
        rows = [["' \uff1dA1", "a", "2026-12-31", "1"], ["x", "a", "2026-12-31", "7"], ["x", "a", "2027-01-01", "3"]]
        self.assertEqual(self.report("--stored", first="2026-12-31", last="2027-01-01"), (rows, ""))
        rows, errors = self.report("--stored", first="2027-01-02", last="2027-02-01", status=1)
        self.assertEqual(rows, [["x", "a", "2027-01-02", "4"]])
        self.assertRegex(errors, "2027-02.four.json .* damaged")
        self.assertRegex(errors, "2027-02.five.json .* later version")
        self.assertTrue(self.fleet("report", "--from=2020-01-01", "--until=2020-01-01", "--stored", "--bom", status=0).stdout.startswith("\ufefflabel,"))
        self.shared["store"] = str(self.folder / "unmounted")
        self.assertIn("cannot read the plays", self.fleet("report", "--from=2020-01-01", "--until=2020-01-01", "--stored", status=1).stderr)
        for first, cause in ("1/2/2027", "no day"), ("2027-02-30", "no day"), ("2028-01-01", "is after"):
            self.assertIn(cause, self.fleet("report", "--from", first, "--until", "2027-03-01", status=2).stderr)
