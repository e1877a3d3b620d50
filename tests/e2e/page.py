"""Runs swelter-web beside a daemon, and checks every reply against the API's own description.

    daemon, web, owner = self.start_page(show)
    owner.ok("PUT", "/api/alert", {"text": "Closed"})            the reply's JSON
    owner.request("PUT", path, data=b"...")                      a Reply, whatever its status
    self.assertRefused(web.staff().request("GET", "/api/people"), 403, "owner_only")
"""

import http.client
import json
import os
import re
import ssl
import subprocess
from typing import NamedTuple

import jsonschema

from e2e.harness import BUILD, PATIENCE, Case, free_port, stop_cleanly, wait_for

SWELTER_WEB = BUILD / "src/web/swelter-web"
OWNER, STAFF, PASSWORD = "Olive", "Sam", "correct horse"
METHODS = ("get", "put", "post", "patch", "delete")


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def read_qr_code(picture):
    """Its text, or none."""
    return subprocess.run(["zbarimg", "--quiet", "--raw", "--nodbus", "-Sdisable", "-Sqrcode.enable", picture], capture_output=True, text=True).stdout.strip()


def with_nulls(node):
    """OpenAPI 3.0 says `nullable` where JSON Schema has a type."""
    if isinstance(node, list):
        return [with_nulls(item) for item in node]
    if not isinstance(node, dict):
        return node
    schema = {key: with_nulls(value) for key, value in node.items()}
    return {"anyOf": [{"type": "null"}, schema]} if node.get("nullable") is True else schema


class Description:
    def __init__(self, document):
        self.document = document
        self.resolver = jsonschema.RefResolver.from_schema(with_nulls(document))
        self.operations = {
            (method.upper(), pattern): {**operation, "parameters": item.get("parameters", []) + operation.get("parameters", [])}
            for pattern, item in document["paths"].items()
            for method, operation in item.items()
            if method in METHODS
        }

    def resolve(self, node):
        while "$ref" in node:
            keys, node = node["$ref"].split("/")[1:], self.document
            for key in keys:
                node = node[key]
        return node

    def find(self, method, path):
        for (known, pattern), operation in self.operations.items():
            if known == method and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", pattern), path.partition("?")[0]):
                return operation
        return None

    def validate(self, value, schema):
        resolver = jsonschema.RefResolver.from_schema(self.resolver.referrer)
        jsonschema.Draft4Validator(with_nulls(schema), resolver=resolver).validate(value)

    def check(self, method, path, reply):
        assert reply.status != 500, f"{method} {path}: {reply.body}"
        if method == "HEAD" or not path.startswith("/api/"):
            return
        if reply.status >= 400:
            self.validate(reply.json, {"$ref": "#/components/schemas/Error"})
            return
        operation = self.find(method, path)
        assert operation, f"{method} {path} is not described"
        assert str(reply.status) in operation["responses"], f"{method} {path} is not described as giving {reply.status}"
        content = self.resolve(operation["responses"][str(reply.status)]).get("content", {})
        kind = reply.headers.get_content_type()
        if kind == "application/json" and kind in content:
            self.validate(reply.json, content[kind]["schema"])
        else:
            assert {kind, kind.split("/")[0] + "/*"} & set(content) or not (content or reply.body), f"{method} {path} gave {kind}"


class Client:
    """A browser, which keeps its cookie and CSRF token, or a script with a token."""

    def __init__(self, web, token=None, address="127.0.0.1"):
        self.web, self.token, self.address = web, token, address
        self.cookie = self.csrf = None

    def headers(self):
        """What proves who it is."""
        known = {"Cookie": self.cookie, "X-CSRF-Token": self.csrf, "Authorization": self.token and f"Bearer {self.token}"}
        return {name: value for name, value in known.items() if value}

    def connect(self):
        options = {"timeout": PATIENCE, "source_address": (self.address, 0)}
        if not self.web.certificate:
            return http.client.HTTPConnection("127.0.0.1", self.web.port, **options)
        trust = ssl.create_default_context(cafile=self.web.certificate)
        return http.client.HTTPSConnection("127.0.0.1", self.web.port, context=trust, **options)

    def request(self, method, path, body=None, data=None, headers=None):
        """`body` goes as JSON, and `data` as it is: bytes, a file or an iterator. A header of None is left out."""
        kind = None if data is None else "application/octet-stream"
        if body is not None:
            kind, data = "application/json", json.dumps(body).encode()
        sent = {"Content-Type": kind, **self.headers(), **(headers or {})}
        connection = self.connect()
        try:
            try:
                connection.request(method, path, data, {name: value for name, value in sent.items() if value is not None})
            except (BrokenPipeError, ConnectionResetError):
                pass  # A large body is refused before it has all been sent.
            response = connection.getresponse()
            reply = Reply(response.status, response.headers, response.read())
        finally:
            connection.close()
        if self.web.description:
            self.web.description.check(method, path, reply)
        if "Set-Cookie" in reply.headers:
            self.cookie = reply.headers["Set-Cookie"].partition(";")[0]
            self.csrf = reply.json["csrf"] if reply.body else None
        return reply

    def ok(self, method, path, body=None, **options):
        """The JSON of a reply that must be a success, or its bytes if it is something else."""
        reply = self.request(method, path, body, **options)
        assert reply.status < 300, f"{method} {path}: {reply.status} {reply.body}"
        return reply.json if reply.headers.get_content_type() == "application/json" else reply.body

    def get(self, path):
        return self.ok("GET", path)


class Web:
    """swelter-web on a free port of loopback."""

    def __init__(self, folder, socket, *arguments, name="web", env=None, certificate=None, **popen):
        self.state, self.log_path = folder / f"{name}.state", folder / f"{name}.log"
        self.command = [SWELTER_WEB, "--socket", socket, "--state", self.state, "--print-pin", *arguments]
        self.popen = {"cwd": folder, "env": {**os.environ, **(env or {})}, **popen}
        self.certificate = certificate
        self.port, self.description, self.owner = free_port(), None, None
        self.start()
        self.description = Description(self.client().get("/api/openapi.json"))

    def start(self):
        """After a stop, it comes back on the same port."""
        with self.log_path.open("wb") as log:
            self.process = subprocess.Popen([*self.command, "--listen", f"127.0.0.1:{self.port}"], stderr=log, **self.popen)
        self.url = self.wait_for_log(r"listening on (\S+)/\n")[0]

    def log(self):
        return self.log_path.read_text(errors="replace")

    def wait_for_log(self, pattern):
        def find():
            assert self.process.poll() is None, f"swelter-web has gone:\n{self.log()}"
            return re.findall(pattern, self.log())

        return wait_for(find, pattern)

    def pin(self):
        return self.wait_for_log(r"#pin=(\d{6})")[-1]

    def client(self, **options):
        return Client(self, **options)

    def pair(self, name=OWNER, password=PASSWORD):
        """The owner. The card with the PIN leaves the screen a moment later."""
        self.owner = self.client()
        self.owner.ok("POST", "/api/pair", {"pin": self.pin(), "name": name, "password": password})
        return self.owner

    def log_in(self, name=OWNER, password=PASSWORD, **options):
        client = self.client(**options)
        client.ok("POST", "/api/session", {"name": name, "password": password})
        return client

    def staff(self, name=STAFF):
        self.owner.ok("POST", "/api/people", {"name": name, "password": PASSWORD, "role": "staff"})
        return self.log_in(name)

    def stop(self):
        stop_cleanly(self.process, self.log)


class PageCase(Case):
    def start_web(self, daemon, *arguments, **options):
        """With no owner yet."""
        web = Web(self.folder, daemon.socket if daemon else self.folder / "daemon.socket", *arguments, **options)
        self.addCleanup(web.stop)
        return web

    def start_page(self, show, *arguments, web_env=None, **options):
        """The daemon, swelter-web and its owner. They pair first, so that the screen never has the card."""
        web = self.start_web(None, env=web_env)
        owner = web.pair()
        daemon = self.start(show, *arguments, **options)
        daemon.status()
        return daemon, web, owner

    def assertRefused(self, reply, status, code=None):
        self.assertEqual(reply.status, status, reply.body)
        if code:
            self.assertEqual(reply.json["code"], code, reply.body)
