"""A fleet on loopback: Debian's Mosquitto, and boxes that are each a real daemon and a real agent."""

import getpass
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from e2e.harness import BUILD, PATIENCE, SOURCE, Case, free_port, stop_cleanly, wait_for

FLEET = BUILD / "src/fleet/swelter-fleet"
MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin") or "mosquitto"
SHIPPED = SOURCE / "config/mosquitto"
SLIDES = {"defaults": {"duration": "1h", "transition": "cut"}, "slides": [{"name": name, "background": name} for name in ("red", "blue", "white")]}


def make_certificate(stem, name="localhost"):
    """A self-signed one, as in the manual."""
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2", "-subj", f"/CN={name}"]
    subprocess.run([*command, "-addext", f"subjectAltName=DNS:{name}", "-keyout", f"{stem}.key", "-out", f"{stem}.crt"], check=True, capture_output=True)


class Broker:
    """Open to all, or with `users` the shipped config: TLS, the ACL, and those boxes' logins beside `operator`."""

    def __init__(self, folder, users=None, settings="", operators=("operator",)):
        self.folder = folder / "broker"
        (self.folder / "certs").mkdir(parents=True)
        self.is_secure = users is not None
        self.ca = self.folder / "certs/broker.crt"
        self.operators = operators
        self.log_path = self.folder / "log"
        if self.is_secure:
            make_certificate(self.ca.with_suffix(""))
            shutil.copy(SHIPPED / "swelter.acl", self.folder)
            for file, names in ("swelter-boxes", users or ["nobody"]), ("swelter-operators", operators):
                (self.folder / file).write_text("".join(f"{name}:secret of {name}\n" for name in names))
                subprocess.run(["mosquitto_passwd", "-U", self.folder / file], check=True, capture_output=True)
        self.port = free_port()
        self.operator_port = free_port() if self.is_secure else self.port
        text = f"listener {self.port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n"
        if self.is_secure:
            text = (SHIPPED / "swelter.conf").read_text().replace("/etc/mosquitto", str(self.folder))
            text = text.replace("listener 8883", f"listener {self.port} 127.0.0.1").replace("listener 8884", f"listener {self.operator_port} 127.0.0.1")
        text += f"user {getpass.getuser()}\npersistence true\npersistence_location {self.folder}/\n{settings}\n"
        (self.folder / "conf").write_text(text)
        self.start()

    def start(self):
        """After a stop, it comes back on the same ports."""
        with self.log_path.open("wb") as log:
            self.process = subprocess.Popen([MOSQUITTO, "-c", self.folder / "conf"], stderr=log, stdout=log)
        wait_for(lambda: " running" in self.log() or self.process.poll() is not None, "the broker to start")
        assert self.process.poll() is None, self.log()

    def stop(self):
        stop_cleanly(self.process, self.log)

    def log(self):
        return self.log_path.read_text(errors="replace")

    def port_of(self, user):
        return self.operator_port if user in self.operators else self.port

    def login(self, user):
        """The keys of a fleet.yaml."""
        if not self.is_secure:
            return {"broker": f"mqtt://127.0.0.1:{self.port}"}
        password = self.folder / f"{user}.password"
        password.write_text(f"secret of {user}\n")
        return {"broker": f"mqtts://localhost:{self.port_of(user)}", "ca": str(self.ca), "user": user, "password_file": str(password)}

    def client(self, program, user="operator"):
        """The start of a command line for mosquitto_pub or mosquitto_sub."""
        login = ["-h", "localhost", "--cafile", str(self.ca), "-u", user, "-P", f"secret of {user}"] if self.is_secure else ["-h", "127.0.0.1"]
        return [program, "-V", "5", "-p", str(self.port_of(user)), *login]

    def publish(self, topic, payload, *options, user="operator"):
        """Takes bytes, text, or data to be sent as JSON. Returns what mosquitto_pub complained of."""
        text = payload if isinstance(payload, str | bytes) else json.dumps(payload)
        data = text.encode() if isinstance(text, str) else text
        command = [*self.client("mosquitto_pub", user), "-q", "1", "-t", topic, "-s" if data else "-n", *options]
        return subprocess.run(command, input=data, capture_output=True, timeout=PATIENCE).stderr.decode()

    def retained(self, topics, user="operator"):
        """The payloads that the broker keeps under a filter, as bytes by topic."""
        end = "swelter/to/all/end-of-test"
        self.publish(end, "end", "-r")
        command = [*self.client("mosquitto_sub", user), "-t", topics, "-t", end, "-F", "%t %x", "-W", str(PATIENCE)]
        found = {}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            # A filter that takes in the end mark gets it twice.
            marks = 2 if topics.endswith("#") and end.startswith(topics[:-1]) else 1
            for line in process.stdout or ():
                topic, _, payload = line.rstrip("\n").rpartition(" ")
                marks -= topic == end
                if not marks:
                    break
                found[topic] = bytes.fromhex(payload)
            process.kill()
        assert not marks, "the subscription ended early"
        found.pop(end, None)
        return found


class Agent:
    """`swelter-fleet agent`. It can be stopped or killed, and started again."""

    def __init__(self, folder, name, config, daemon_socket, *arguments, env=None):
        self.name, self.config = name, config
        self.state = folder / f"{name}.fleet"
        self.log_path = folder / f"{name}.agent.log"
        self.command = [FLEET, "--config", config, "agent", "--socket", daemon_socket, "--state", self.state, *arguments]
        self.env = env or {}
        self.start()

    def start(self):
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(self.command, stderr=log, env={**os.environ, **self.env})

    def log(self):
        return self.log_path.read_text(errors="replace")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def takes_signals(self):
        caught = Path(f"/proc/{self.process.pid}/status").read_text().split("SigCgt:")[1].split()[0]
        return int(caught, 16) >> (signal.SIGTERM - 1) & 1

    def stop(self):
        wait_for(lambda: self.process.poll() is not None or self.takes_signals(), "the agent to start")
        stop_cleanly(self.process, self.log)


class Box:
    def __init__(self, name, daemon, agent):
        self.name, self.daemon, self.agent = name, daemon, agent


class FleetCase(Case):
    """Call start_broker first. `self.shared` has keys for every fleet.yaml, such as `store`."""

    def setUp(self):
        super().setUp()
        self.shared = {}

    def start_broker(self, users=None, **options):
        self.broker = Broker(self.folder, users, **options)
        self.addCleanup(self.broker.stop)
        return self.broker

    def fleet_config(self, user, /, **keys):
        return self.show({**self.broker.login(user), **self.shared, **keys}, f"{user}.fleet.yaml")

    def start_agent(self, name, daemon_socket, *arguments, env=None, **keys):
        agent = Agent(self.folder, name, self.fleet_config(name, name=name, **keys), daemon_socket, *arguments, env=env)
        self.addCleanup(agent.stop)
        return agent

    def start_box(self, name, *arguments, show=None, env=None, **keys):
        """Returns once it is online. `show` is a path, `keys` go in its fleet.yaml, and `arguments` and `env` to its agent."""
        daemon = self.start(show or self.show(SLIDES, f"{name}.yaml"), name=name)
        daemon.status()
        box = Box(name, daemon, self.start_agent(name, daemon.socket, *arguments, env=env, **keys))
        self.wait_for_box(name, online=True)
        return box

    def fleet_command(self, *words):
        return [FLEET, "--config", self.fleet_config("operator"), *map(str, words)]

    def fleet(self, *words, status=None, env=None):
        """Runs an operator's command, and checks its exit status if one is given."""
        environment = {**os.environ, "LC_ALL": "C.UTF-8", **(env or {})}
        result = subprocess.run(self.fleet_command(*words), capture_output=True, encoding="utf-8", cwd=self.folder, env=environment, timeout=3 * PATIENCE)
        if status is not None:
            self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def boxes(self):
        """What `list --json` says, by name."""
        return {box["name"]: box for box in json.loads(self.fleet("list", "--json", status=0).stdout)}

    def wait_for_box(self, name, condition=lambda box: True, **fields):
        """Returns its row of `list --json`, once that has these fields and meets the condition."""
        last = {}

        def attempt():
            last.update(box := self.boxes().get(name, {}))
            return box and all(box.get(key) == value for key, value in fields.items()) and condition(box) and box

        try:
            return wait_for(attempt, f"{name} with {fields}", pause=0.15)
        except AssertionError as error:
            raise AssertionError(f"{error}; its last status was {last}") from None
