"""The agent's status, `list` and `send`."""

from e2e.fleet import FleetCase


class Status(FleetCase):
    def test_a_box_shows_up(self):
        self.start_broker(["one"])
        box = self.start_box("one", groups=["north"])
        self.wait_for_box("one", slide="red")
        box.agent.stop()
        self.wait_for_box("one", online=False)
