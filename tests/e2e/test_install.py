import os
import shutil
import subprocess
from unittest import mock

from e2e.harness import SOURCE, Case, pixels


class Install(Case):
    def test_it_runs_from_any_prefix_once_the_source_has_gone(self):
        source, prefix = self.folder / "source", self.folder / "my prefix"
        shutil.copytree(SOURCE, source, ignore=lambda folder, names: [name for name in names if folder == str(SOURCE) and name.startswith(("build", "."))])
        options = ["--prefix", prefix, "-Dtests=false", "-Dvideo=disabled", "--buildtype=plain"]
        for command in (["setup", "build", *options], ["install", "-C", "build"]):
            result = subprocess.run(["meson", *command], cwd=source, capture_output=True, text=True)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        shutil.rmtree(source)

        self.enterContext(mock.patch.dict(os.environ))
        del os.environ["SWELTER_BUILD"]
        swelter = prefix / "bin/swelter"
        self.assertIn("desert", subprocess.check_output([swelter, "check"], text=True))
        subprocess.run([swelter, "render", prefix / "etc/swelter/swelter.yaml", "--size", "160x90", "-o", self.folder / "a.png"], check=True)
        self.assertGreater(pixels(self.folder / "a.png").std(), 20)
        self.assertIn(f'ExecStart="{swelter}" run', (prefix / "lib/systemd/system/swelter.service").read_text())

        fetch = prefix / "bin/swelter-fetch"
        subprocess.run([fetch, "--once", "--cache", self.folder / "cache"], check=True)
        self.assertIn(f'ExecStart="{fetch}"', (prefix / "lib/systemd/system/swelter-fetch.service").read_text())
