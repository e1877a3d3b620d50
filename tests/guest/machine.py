"""A bare Debian with the package installed, booted in QEMU with no network."""

import base64
import hashlib
import json
import os
import platform
import shutil
import socket
import subprocess
from pathlib import Path

from e2e.harness import BUILD, SOURCE, pixels, wait_for

HOME = BUILD / "guest"
WIDTH, HEIGHT = 640, 480
PATIENCE = 120

# One command a line, in base64, and one line back: the status and the output.
AGENT = """#!/bin/sh
exec <>/dev/hvc0 >&0
stty raw -echo
echo ready
while read -r line; do
    echo "$line" | base64 -d >/run/agent.sh
    sh -e /run/agent.sh </dev/null >/run/agent.out 2>&1
    echo "$? $(base64 -w0 /run/agent.out)"
done
"""
FILES = {
    "usr/local/bin/agent": AGENT,
    "etc/systemd/system/agent.service": "[Service]\nExecStart=/bin/sh /usr/local/bin/agent\n"
    "[Install]\nWantedBy=multi-user.target\n",
    # Emulation is many times slower than any real box.
    "etc/systemd/system/swelter.service.d/test.conf": "[Service]\nEnvironment=SWELTER_LOAD_SECONDS=150\n",
    "etc/modules-load.d/test.conf": "uinput\nvirtio_console\n",
}


def why_not():
    tools = ["mmdebstrap", "qemu-system-x86_64", "mke2fs"]
    if os.geteuid() != 0 or platform.machine() != "x86_64" or not all(map(shutil.which, tools)):
        return f"needs root on x86-64, and {', '.join(tools)}"
    return None


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, **options)


def make_base(package):
    """The system and the package's dependencies, kept until those change."""
    depends = run("dpkg-deb", "-f", package, "Depends", capture_output=True, text=True).stdout
    names = [item.split()[0] for item in depends.split(",")]
    names += ["systemd-sysv", "dbus", "kmod", "linux-image-amd64", "initramfs-tools", "login", "procps", "tzdata"]
    base = HOME / ("base-" + hashlib.sha256(" ".join(names).encode()).hexdigest()[:8])
    if not base.exists():
        shutil.rmtree(HOME, ignore_errors=True)
        HOME.mkdir()
        sources = [Path("/etc/apt/sources.list"), Path("/etc/apt/sources.list.d/debian.sources")]
        unused = ["sound", "drivers/net", "drivers/gpu/drm/amd", "drivers/media"]
        conf = "$1/etc/initramfs-tools"
        run(
            *["mmdebstrap", "--quiet", "--variant=apt", "--include=" + ",".join(names)],
            "--dpkgopt=force-unsafe-io",
            "--dpkgopt=path-exclude=/usr/share/locale/*",
            *[f"--dpkgopt=path-exclude=*/kernel/{part}/*" for part in unused],
            f"--setup-hook=mkdir -p {conf}/conf.d && echo MODULES=list >{conf}/conf.d/list"
            f" && printf '%s\\n' virtio_pci virtio_blk ext4 crc32c >{conf}/modules",
            platform.freedesktop_os_release()["VERSION_CODENAME"],
            HOME / "partial",
            *filter(Path.exists, sources),
            stdin=subprocess.DEVNULL,
        )
        (HOME / "partial").rename(base)
    return base


def make_disk():
    package = next((SOURCE / "build-package").glob("swelter_*.deb"))
    root = make_base(package)
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    shutil.copy(package, root / "root/swelter.deb")
    shutil.copy(BUILD / "tests/touch", root / "root/touch")
    install = "dpkg -P swelter && dpkg -i /root/swelter.deb && systemctl enable agent"
    run("chroot", root, "sh", "-c", install, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT)
    (HOME / "disk").unlink(missing_ok=True)
    run("mke2fs", "-q", "-t", "ext4", "-d", root, HOME / "disk", "2G", stdout=subprocess.DEVNULL)
    return root


class Machine:
    """It has a virtio card with two heads, and a bochs card whose driver is not loaded at first."""

    def __init__(self):
        root = make_disk()
        self.qmp_socket, qmp = socket.socketpair()
        self.agent_socket, agent = socket.socketpair()
        size = f"xres={WIDTH},yres={HEIGHT}"
        # One plain core and fixed addresses, which let QEMU reuse its translations, halve the time.
        command = f"""qemu-system-x86_64 -machine q35 -accel tcg -cpu Nehalem -smp 1 -m 1024
            -nodefaults -nic none -display none -serial file:console.log
            -kernel {next(root.glob("boot/vmlinuz-*")).relative_to(HOME)}
            -initrd {next(root.glob("boot/initrd.img-*")).relative_to(HOME)}
            -drive file=disk,format=raw,if=virtio,cache=unsafe
            -chardev socket,id=qmp,fd={qmp.fileno()} -mon qmp,mode=control
            -chardev socket,id=agent,fd={agent.fileno()}
            -device virtio-serial -device virtconsole,chardev=agent
            -device virtio-gpu-pci,id=virtio,max_outputs=2,{size} -device bochs-display,id=bochs,{size}
            -device virtio-keyboard-pci -device virtio-tablet-pci -append""".split()
        command.append(
            "root=/dev/vda rw console=ttyS0 quiet mitigations=off norandmaps modprobe.blacklist=bochs"
            " systemd.mask=serial-getty@hvc0.service systemd.mask=serial-getty@ttyS0.service"
        )
        self.process = subprocess.Popen(command, cwd=HOME, pass_fds=[qmp.fileno(), agent.fileno()])
        qmp.close()
        agent.close()
        self.agent_socket.settimeout(2 * PATIENCE)
        self.monitor = self.qmp_socket.makefile("rw")
        self.agent = self.agent_socket.makefile("rw")

    def wait_for_boot(self):
        self.monitor.readline()
        self.qmp("qmp_capabilities")
        assert "ready" in self.agent.readline(), (HOME / "console.log").read_text()

    def stop(self):
        self.process.kill()
        self.process.wait()
        for link in (self.monitor, self.agent, self.qmp_socket, self.agent_socket):
            link.close()

    def qmp(self, command, **arguments):
        print(json.dumps({"execute": command, "arguments": arguments}), file=self.monitor, flush=True)
        while "event" in (reply := json.loads(self.monitor.readline())):
            pass
        assert "return" in reply, reply

    def sh(self, script):
        print(base64.b64encode(script.encode()).decode(), file=self.agent, flush=True)
        status, _, encoded = self.agent.readline().partition(" ")
        output = base64.b64decode(encoded).decode(errors="replace")
        assert status == "0", f"{script[:200]}: status {status}\n{output}"
        return output

    def put(self, path, content):
        encoded = base64.b64encode(content).decode()
        self.sh(f"echo {encoded} | base64 -d >{path}.part; mv {path}.part {path}")

    def status(self):
        return json.loads(self.sh("swelterctl --json status"))

    def shot(self, card="virtio", head=0):
        self.qmp("screendump", filename="shot.ppm", device=card, head=head)
        return pixels(HOME / "shot.ppm")

    def wait_for_shot(self, condition, what, **where):
        def attempt():
            shot = self.shot(**where)
            return condition(shot) and [shot]

        try:
            return wait_for(attempt, what, PATIENCE, pause=0.3)[0]
        except AssertionError as failure:
            raise AssertionError(f"{failure}\n{self.sh('journalctl -u swelter -n 30')}") from None

    def key(self, *names):
        self.qmp("send-key", keys=[{"type": "qcode", "data": name} for name in names])

    def point(self, x, y):
        moves = [{"axis": axis, "value": int(32767 * at)} for axis, at in (("x", x), ("y", y))]
        self.qmp("input-send-event", events=[{"type": "abs", "data": move} for move in moves])

    def touch(self, *points):
        self.sh(
            "pid=$(systemctl show -P MainPID swelter)\n"
            "count() { ls -l /proc/$pid/fd | grep -c /dev/input/; }; before=$(count)\n"
            "{ until [ $(count) -gt $before ]; do sleep 0.2; done; sleep 1; echo; }"
            f" | /root/touch {' '.join(map(str, points))}\n"
            "until [ $(count) -eq $before ]; do sleep 0.2; done"
        )
