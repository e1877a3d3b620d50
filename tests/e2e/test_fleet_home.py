"""A box as Home Assistant sees it: the tests know only what discovery tells them, and use its login."""

import io
import json
import re

import jinja2.sandbox

from e2e.fleet import SLIDES, FleetCase
from e2e.harness import BLUE, RED, centre, pixels, wait_for

HOME = "home-assistant"
# As in Home Assistant's mqtt/discovery.py.
DISCOVERY = re.compile(r"homeassistant/\w+/[a-zA-Z0-9_-]+/[a-zA-Z0-9_-]+/config")
PICTURE = "swelter/box/shop/home/picture"
HOSTILE = "{{ 6 * 7 }} {% if %} \"b'é'\" \\ </b>"


def render(template, **values):
    return jinja2.sandbox.ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined).from_string(template).render(values).strip()


class HomeAssistant(FleetCase):
    def setUp(self):
        super().setUp()
        self.start_broker(["shop", "stolen"], operators=("operator", HOME))

    def retained(self, topics):
        return self.broker.retained(topics, HOME)

    def discover(self):
        found = wait_for(lambda: len(configs := self.retained("homeassistant/#")) == 8 and configs, "discovery")
        self.assertTrue(all(map(DISCOVERY.fullmatch, found)))
        self.entities = {topic.split("/")[3]: json.loads(payload) for topic, payload in found.items()}

    def read(self, entity, topic="state_topic", template="value_template"):
        config = self.entities[entity]
        payload = self.retained(config[topic]).get(config[topic])
        return payload and render(config[template], value_json=json.loads(payload))

    def expect(self, entity, state, *keys):
        wait_for(lambda: self.read(entity, *keys) == state, f"{entity} to be {state}", pause=0.2)

    def send(self, entity, key="payload_press", *options, **values):
        config = self.entities[entity]
        payload = render(config[key], **values) if values else config[key]
        self.assertEqual(self.broker.publish(config["command_topic"], payload, *options, user=HOME), "")

    def expect_picture(self, colour):
        def matches():
            png = self.retained(self.entities["picture"]["image_topic"]).get(PICTURE)
            return png and centre(pixels(io.BytesIO(png))) == colour

        wait_for(matches, "the picture", pause=0.2)

    def test_it_is_found_and_each_entity_works(self):
        box = self.start_box("shop")
        box.daemon.screenshot()
        self.discover()
        self.assertEqual(len({config["unique_id"] for config in self.entities.values()}), 8)
        self.assertEqual({config["device"]["name"] for config in self.entities.values()}, {"shop"})
        self.expect("slide", "online", "availability_topic", "availability_template")
        self.expect("slide", "red")
        self.expect("problems", "OFF")
        self.assertEqual(self.retained(PICTURE), {})
        self.send("take_picture")
        self.expect_picture(RED)
        self.send("next")
        self.expect("slide", "blue")
        self.send("take_picture")
        self.expect_picture(BLUE)

        power = self.entities["power"]
        for entity, key, state in ("power", "payload_off", "state_off"), ("schedule", "payload_press", "state_on"):
            self.send(entity, key)
            self.expect("power", power[state])

        self.send("alert", "command_template", value=HOSTILE)
        self.expect("alert", HOSTILE)
        self.assertEqual(box.daemon.status()["alert"]["text"], HOSTILE)
        self.send("alert", "command_template", value=" ")
        self.expect("alert", "")
        box.daemon.do("alert", text="é" * 300, priority=1)
        self.send("alert", "command_template", value="")
        wait_for(lambda: "an alert of priority 1 is up" in box.agent.log(), "the refusal")
        self.expect("alert", "é" * 255)

        box.daemon.stop()
        self.expect("problems", "ON")
        self.assertEqual(len(json.loads(self.read("problems", "json_attributes_topic", "json_attributes_template"))["problems"]), 1)
        self.assertEqual([self.read("power"), self.read("slide")], ["None", "None"])
        box.agent.kill()
        self.expect("slide", "offline", "availability_topic", "availability_template")

    def test_retained_and_malformed_commands_do_not_run(self):
        commands = "swelter/to/box/shop/home"
        self.broker.publish(f"{commands}/next", {"format": 1}, "-r", user=HOME)
        daemon = self.start_box("shop").daemon
        daemon.do("alert", text="Stay")
        for command, payload in (
            ("next", "PRESS"),
            ("next", {"format": 2}),
            ("alert", ""),
            ("alert", {"format": 1, "text": 5}),
            ("alert", {"format": 1, "text": "x" * 5000}),
            ("dismiss", {"format": 1, "command": "dismiss"}),
            ("power", {"format": 1, "state": "sideways"}),
        ):
            self.broker.publish(f"{commands}/{command}", payload, user=HOME)
        daemon.screenshot()
        self.broker.publish(f"{commands}/picture", {"format": 1}, user=HOME)
        wait_for(lambda: self.retained(PICTURE), "the last command")
        self.assertEqual(daemon.status()["alert"]["text"], "Stay")
        daemon.do("dismiss")
        daemon.wait_for_slide(SLIDES["slides"][0]["name"])

    def test_it_announces_itself_after_a_birth_message_and_can_be_removed(self):
        box = self.start_box("shop")
        self.discover()
        self.broker.publish("homeassistant/sensor/shop/slide/config", "", "-r", user=HOME)
        self.assertEqual(len(self.retained("homeassistant/#")), 7)
        box.daemon.wait_for_colour(RED)
        self.broker.publish("homeassistant/status", "online", user=HOME)
        self.discover()
        self.expect_picture(RED)

        box.agent.stop()
        box.daemon.do("next")
        box.daemon.wait_for_colour(BLUE)
        box.agent.start()
        self.expect_picture(BLUE)

        box.agent.stop()
        self.start_agent("shop", box.daemon.socket, home_assistant=False)
        wait_for(lambda: not self.retained("homeassistant/#") and not self.retained(PICTURE), "its removal")

    def test_the_acl_keeps_each_to_its_own_topics(self):
        for user, topic in (
            ("stolen", "homeassistant/switch/shop/power/config"),
            ("stolen", "homeassistant/switch/stolen/config"),
            ("stolen", "homeassistant/status"),
            ("stolen", "swelter/to/box/shop/home/next"),
            (HOME, "swelter/to/box/shop/command"),
            (HOME, "swelter/to/all/home/next"),
            (HOME, "swelter/box/shop/status"),
        ):
            self.assertIn("Not authorized", self.broker.publish(topic, "x", user=user), f"{user} wrote to {topic}")
