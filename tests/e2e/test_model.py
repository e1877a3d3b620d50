"""`swelter model`, against a server on loopback."""

import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from e2e.depth import DepthCase, tiny_model

MODEL = tiny_model()
SHA256 = hashlib.sha256(MODEL).hexdigest()
PINNED = "/onnx-community/depth-anything-v2-small/resolve/4472b7362082ad9968fee890ca0f1e5aca36b93d/onnx/model.onnx"


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        kind = self.path.split("/")[1]
        self.send_response({"refused": 403, "moved": 302, "local": 302}.get(kind, 200))
        self.send_header("Location", f"file://{self.server.local_file}" if kind == "local" else "/plain/stored")
        self.send_header("Content-Length", {"cut": len(MODEL) + 100, "huge": 10**9}.get(kind, len(MODEL)))
        self.end_headers()
        self.wfile.write(MODEL)

    def log_message(self, *_):
        pass


class Model(DepthCase):
    def setUp(self):
        super().setUp()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
        self.server.asked, self.server.local_file = [], self.model
        threading.Thread(target=self.server.serve_forever, args=(0.01,)).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.models = self.folder / "data/swelter/models"
        os.environ.update(SWELTER_DEPTH_MODEL="", HF_ENDPOINT=self.url + "/refused", no_proxy="127.0.0.1")

    def installed(self):
        return {path.name: path.read_bytes() for path in self.models.glob("*")}

    def assertRefused(self, words, *arguments, env=None):
        before = self.installed()
        result = self.swelter("model", *arguments, env=env)
        self.assertEqual(result.returncode, 1)
        self.assertIn(words, result.stderr.splitlines()[-1])
        self.assertEqual(self.installed(), before)

    def test_a_download_follows_redirects_shows_progress_and_is_made_once(self):
        arguments = ("model", "install", f"{self.url}/moved/small.onnx?download=1", "--sha256", SHA256.upper())
        result = self.swelter(*arguments)
        self.assertEqual((result.returncode, self.installed()), (0, {"small.onnx": MODEL}), result.stderr)
        self.assertIn("100% of", result.stderr)
        self.assertEqual((self.models / "small.onnx").stat().st_mode & 0o777, 0o644)
        self.assertIn("installed already", self.swelter(*arguments).stdout)
        self.assertEqual(len(self.server.asked), 2)

    def test_the_default_is_pinned_to_a_revision_a_size_and_a_checksum(self):
        self.assertRefused("wrong checksum", "install", env={"HF_ENDPOINT": self.url + "/plain/"})
        self.assertEqual(self.server.asked, ["/plain" + PINNED])
        self.assertRefused("larger than 99 MB", "install", "depth-anything-v2-small", env={"HF_ENDPOINT": self.url + "/huge"})

    def test_a_hub_that_refuses_or_is_down_gets_one_line(self):
        self.assertRefused("HTTP 403", "install")
        self.assertEqual(self.swelter("model", "install").stderr.count("\n"), 1)
        self.server.shutdown()
        self.server.server_close()
        self.assertRefused("cannot fetch", "install")

    def test_a_bad_download_leaves_the_installed_one(self):
        self.swelter("model", "install", self.write("m.onnx", tiny_model(sign=-1)))
        self.assertEqual(list(self.installed()), ["m.onnx"])
        self.assertRefused("cannot fetch", "install", f"{self.url}/cut/m.onnx", "--sha256", SHA256)
        self.assertRefused("cannot fetch", "install", f"{self.url}/local/m.onnx", "--sha256", SHA256)
        self.assertRefused("wrong checksum", "install", f"{self.url}/plain/m.onnx", "--sha256", "0" * 64)
        self.assertRefused("--sha256", "install", f"{self.url}/plain/m.onnx")

    def test_a_file_is_tried_before_it_is_installed(self):
        for content in ("", "<html>Not found</html>", MODEL[:200]):
            self.assertRefused("page.onnx does not work as a depth model", "install", self.write("page.onnx", content))
        self.assertRefused("is not a file", "install", "absent.onnx")

    def test_the_newest_is_used_and_each_can_be_removed(self):
        self.assertIn("No model is installed", self.swelter("model", "list").stdout)
        for name in ("first.onnx", "my model #2.onnx"):
            self.assertEqual(self.swelter("model", "install", self.write(name, MODEL)).returncode, 0)
        self.assertRegex(self.swelter("model", "list").stdout, r"^my_model__2 .*\(in use\)\nfirst .*onnx\n$")
        self.assertRegex(self.swelter("model", "list", env={"SWELTER_DEPTH_MODEL": str(self.model)}).stdout, r"^tiny .*in use, by")
        self.assertRefused("name the model", "remove")
        self.assertRefused("no model named", "remove", "tiny")
        self.swelter("model", "remove", "my_model__2")
        self.assertEqual(list(self.installed()), ["first.onnx"])
        self.assertEqual(self.swelter("model", "frob").returncode, 2)
