"""Which CEC adapter follows which screen. tests/guest has the real kernel and a television that answers."""

import os

from e2e.harness import wait_for
from e2e.test_displays import DisplayCase

SLIDES = "slides: [r.png]\n"
CLOSED = "when: {is: {open: yes}}"


class Televisions(DisplayCase):
    def adapter(self, name, **quirks):
        os.mkfifo(self.devices / name)
        self.plug(name, **quirks)

    def expect_last(self, adapter, what):
        wait_for(lambda: self.events(adapter)[-1:] == [f"{adapter} {what}"], f"{adapter} {what}")

    def test_each_adapter_follows_its_own_connector_even_one_that_looks_unplugged(self):
        self.plug(connectors="HDMI-A HDMI-A HDMI-A")
        for number, connector in enumerate((2, 1, 3)):
            self.adapter(f"cec{number}", connector=connector)
        outputs = f"outputs: {{HDMI-A-1: {{{CLOSED}}}, HDMI-A-3: {{cec: false}}}}\n"
        daemon = self.play(f"{SLIDES}variables: {{open: no}}\ndisplay: {{cec: true}}\n{outputs}")
        self.expect_last("cec0", "on")
        self.expect_last("cec1", "standby")
        status = daemon.status()
        self.assertEqual([output["name"] for output in status["outputs"]], ["HDMI-A-1"])
        self.assertEqual([(each["output"], each["power"]) for each in status["televisions"]], [("HDMI-A-2", "unknown"), ("HDMI-A-1", "unknown")])
        self.assertNotIn("cec1 on", self.events("cec1"))
        daemon.do("set", variables={"open": "yes"})
        self.expect_last("cec1", "on")
        daemon.do("power", state="off")
        self.expect_last("cec0", "standby")
        self.configure(SLIDES)
        daemon.do("reload")
        self.expect_last("cec0", "released")
        self.assertEqual(daemon.status()["televisions"], [])
        self.assertEqual(self.events("cec2"), [])

    def test_an_output_with_no_adapter_is_a_problem_and_an_input_is_left_alone(self):
        self.plug()
        self.adapter("cec0", input=1)
        daemon = self.play(f"{SLIDES}display: {{cec: true}}")
        (problem,) = wait_for(lambda: daemon.status()["problems"], "the problem")
        self.assertEqual(problem["file"], "HDMI-A-1")
        self.assertIn("no CEC adapter", problem["error"])
        self.assertEqual(self.events("cec"), [])

    def test_an_adapter_that_another_program_holds_is_waited_for(self):
        self.plug()
        self.adapter("cec0", busy=1)
        daemon = self.play(f"{SLIDES}display: {{cec: true}}")
        wait_for(lambda: "another program may be using it" in str(daemon.status()["problems"]), "the problem")
        self.plug("cec0")
        wait_for(lambda: not daemon.status()["problems"], "the problem to clear")
        daemon.do("power", state="off")
        self.expect_last("cec0", "standby")
