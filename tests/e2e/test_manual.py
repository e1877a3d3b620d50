"""The manual names everything that there is, and its examples load."""

import re
import subprocess

from e2e.depth import DepthCase
from e2e.harness import SOURCE, SWELTERCTL

GUIDES = [SOURCE / "README.md", *SOURCE.glob("docs/*.md")]


def source_text(pattern):
    return "".join(path.read_text() for path in SOURCE.glob(pattern))


class Manual(DepthCase):
    def assertDocumented(self, words, page, at_least):
        bold = re.findall(r"\*([^*\s][^*]*)\*", (SOURCE / f"docs/man/{page}.scd").read_text())
        self.assertGreaterEqual(len(words), at_least)
        self.assertEqual({word.replace("_", "-") for word in words} - {word.replace("_", "-") for word in bold}, set())

    def test_every_config_key_and_word(self):
        tables = source_text("src/show/*_reader.c")
        self.assertDocumented(re.findall(r'\{"(\w+)", read_', tables), "swelter.5", 80)
        choices = "".join(re.findall(r"^static const char \*const \w+\[\] = \{(.*?)\};", tables, re.M | re.S))
        self.assertDocumented(re.findall(r'"([\w-]+)"', choices), "swelter.5", 30)

    def test_every_verb_and_field(self):
        usage = subprocess.check_output([SWELTERCTL, "--help"], text=True)
        verbs = re.findall(r"^  ([a-z]+)", usage, re.M)
        self.assertDocumented(verbs + re.findall(r"--[a-z]+", usage), "swelterctl.1", 18)
        fields = re.findall(r'\[FIELD_\w+\] = \{"(\w+)"', source_text("src/command/verbs.c"))
        self.assertDocumented(verbs + fields, "swelter-protocol.7", 29)

    def test_every_option(self):
        usage = "".join(self.swelter(command, "--help").stdout for command in ("run", "render", "check", "schedule", "outputs", "maps", "model"))
        self.assertDocumented(re.findall(r"--[a-z0-9][a-z0-9-]*", usage), "swelter.1", 20)

    def test_every_example_loads(self):
        examples = [text for page in GUIDES for text in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S)]
        examples += re.findall(r"```\n(.*?)```", source_text("docs/man/swelter.5.scd"), re.S)
        self.assertGreaterEqual(len(examples), 8)
        for example in examples:
            result = self.swelter("check", self.show(example), env={"LC_ALL": "C.UTF-8"})
            self.assertIn("start", result.stdout, result.stderr)
            self.assertEqual([line for line in result.stderr.splitlines() if not re.search("No such file|is absent|not been fetched", line)], [])

    def test_every_link_leads_somewhere(self):
        for page in GUIDES:
            for link in re.findall(r"\]\(([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / link).exists(), f"{page.name}: {link}")
        self.assertLess((SOURCE / "docs/pictures/demo.gif").stat().st_size, 3e6)
