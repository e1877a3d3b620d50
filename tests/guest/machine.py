"""A bare Debian with the packages installed, booted in QEMU with no network."""

import base64
import functools
import hashlib
import json
import os
import platform
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

from e2e.harness import BUILD, SOURCE, pixels, wait_for

HOME = BUILD / "guest"
WIDTH, HEIGHT = 640, 480
PATIENCE = 120
# The oldest kernel that is supported, and the Debian release that has it.
OLDEST_KERNEL, OLDEST_RELEASE = "5.10", "bullseye"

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
    "etc/systemd/system/swelter-web.service.d/test.conf": "[Service]\nEnvironment=SWELTER_LOAD_SECONDS=150\n",
    "etc/systemd/system/swelter-fleet.service.d/test.conf": "[Service]\nEnvironment=SWELTER_LOAD_SECONDS=150\n",
    "etc/modules-load.d/test.conf": "uinput\nvirtio_console\n",
}


def why_not():
    tools = ["mmdebstrap", "qemu-system-x86_64", "mke2fs"]
    if os.geteuid() != 0 or platform.machine() != "x86_64" or not all(map(shutil.which, tools)):
        return f"needs root on x86-64, and {', '.join(tools)}"
    return None


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, **options)


def output_of(*command, **options):
    return run(*command, stdout=subprocess.PIPE, text=True, **options).stdout


def fetch_oldest_kernel(release):
    """From the archive that this machine has its own release from, or from $SWELTER_OLD_ARCHIVE."""
    ours = [f"Release: {release}", "Component: main", "Identifier: Packages"]
    archives = output_of("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)", *ours)
    archive = os.environ.get("SWELTER_OLD_ARCHIVE") or archives.split()[0]
    folder = HOME / "apt"
    (folder / "lists/partial").mkdir(parents=True)
    keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
    (folder / "sources.list").write_text(f"deb [signed-by={keyring} target=Packages] {archive} {OLDEST_RELEASE} main\n")
    settings = {
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": folder / "lists",
        "Dir::State::Status": "/dev/null",
        "Dir::Cache": folder,
        "APT::Sandbox::User": "root",
    }
    options = [f"-o{name}={value}" for name, value in settings.items()]
    updated = subprocess.run(["apt-get", *options, "-qq", "--error-on=any", "update"], check=False)
    assert updated.returncode == 0, f"set SWELTER_OLD_ARCHIVE to a Debian archive that has {OLDEST_RELEASE}"
    image = output_of("apt-cache", *options, "depends", "linux-image-amd64").split()[2]
    run("apt-get", *options, "-qq", "download", image, cwd=folder)
    return next(folder.glob("*.deb"))


def make_base(packages):
    """The system, both kernels and the packages' dependencies, kept until those change."""
    depends = ",".join(output_of("dpkg-deb", "-f", package, "Depends") for package in packages)
    names = sorted({item.split()[0] for item in depends.split(",")} - {"swelter"})
    names += ["systemd-sysv", "dbus", "kmod", "linux-image-amd64", "initramfs-tools", "login", "procps", "tzdata"]
    names += ["fuse3", "curl", "iproute2", "v4l-utils", "mosquitto"]
    # Not all of drivers/media: in the oldest kernel every display driver needs its CEC module.
    unused = ["sound", "drivers/net", "drivers/gpu/drm/amd", "drivers/media/usb", "drivers/media/pci"]
    base = HOME / ("base-" + hashlib.sha256(" ".join([*names, *unused, OLDEST_RELEASE]).encode()).hexdigest()[:8])
    if not base.exists():
        shutil.rmtree(HOME, ignore_errors=True)
        HOME.mkdir()
        release = platform.freedesktop_os_release()["VERSION_CODENAME"]
        kernel = fetch_oldest_kernel(release)
        sources = [Path("/etc/apt/sources.list"), Path("/etc/apt/sources.list.d/debian.sources")]
        conf = "$1/etc/initramfs-tools"
        run(
            *["mmdebstrap", "--quiet", "--variant=apt", "--include=" + ",".join(names)],
            "--dpkgopt=force-unsafe-io",
            "--dpkgopt=path-exclude=/usr/share/locale/*",
            *[f"--dpkgopt=path-exclude=*/kernel/{part}/*" for part in unused],
            f"--setup-hook=mkdir -p {conf}/conf.d && echo MODULES=list >{conf}/conf.d/list"
            f" && printf '%s\\n' virtio_pci virtio_blk ext4 crc32c >{conf}/modules",
            f"--customize-hook=upload {shlex.quote(str(kernel))} /kernel.deb",
            '--customize-hook=chroot "$1" sh -c "dpkg -i /kernel.deb >/dev/null && rm /kernel.deb"',
            release,
            HOME / "partial",
            *filter(Path.exists, sources),
            stdin=subprocess.DEVNULL,
        )
        (HOME / "partial").rename(base)
        shutil.rmtree(kernel.parent)
    return base


@functools.cache
def make_disk():
    packages = {name: next((SOURCE / "build-package").glob(f"{name}_*.deb")) for name in ("swelter", "swelter-video", "swelter-depth", "swelter-fetch", "swelter-fleet")}
    page = next((SOURCE / "build-package").glob("swelter-web_*.deb"))
    root = make_base([*packages.values(), page])
    # Its own test installs it, since it puts a card on the screen.
    shutil.copy(page, root / "root/page.deb")
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    for name, package in packages.items():
        shutil.copy(package, root / f"root/{name}.deb")
    for tool in ("touch", "faultfs"):
        shutil.copy(BUILD / "tests" / tool, root / "root" / tool)
    install = "dpkg -P swelter-fleet swelter-fetch swelter-depth swelter-video swelter && dpkg -i /root/swelter*.deb && systemctl enable agent"
    install += " && systemctl disable mosquitto"
    run("chroot", root, "sh", "-c", install, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT)
    (HOME / "disk").unlink(missing_ok=True)
    run("mke2fs", "-q", "-t", "ext4", "-d", root, HOME / "disk", "2G", stdout=subprocess.DEVNULL)
    return root


class Machine:
    """It has a virtio card with two heads, and a bochs card whose driver is not loaded at first."""

    def __init__(self, oldest_kernel=False):
        root = make_disk()
        versions = [path.name for path in root.glob("lib/modules/*")]
        (version,) = [name for name in versions if name.startswith(f"{OLDEST_KERNEL}.") == oldest_kernel]
        self.qmp_socket, qmp = socket.socketpair()
        self.agent_socket, agent = socket.socketpair()
        size = f"xres={WIDTH},yres={HEIGHT}"
        # Not KVM: inside some virtual machines it opens, but a stock kernel never starts under it.
        # One plain core and fixed addresses, which let QEMU reuse its translations, halve the time.
        command = f"""qemu-system-x86_64 -machine q35 -accel tcg -cpu Nehalem -smp 1 -m 1024
            -nodefaults -nic none -display none -serial file:console.log
            -kernel {root.name}/boot/vmlinuz-{version} -initrd {root.name}/boot/initrd.img-{version}
            -drive file=disk,format=raw,if=virtio,cache=unsafe,snapshot=on
            -chardev socket,id=qmp,fd={qmp.fileno()} -mon qmp,mode=control
            -chardev socket,id=agent,fd={agent.fileno()}
            -device virtio-serial -device virtconsole,chardev=agent
            -device virtio-gpu-pci,id=virtio,max_outputs=2,{size} -device bochs-display,id=bochs,{size}
            -device virtio-keyboard-pci -device virtio-tablet-pci -append""".split()
        command.append(
            "root=/dev/vda rw console=ttyS0 quiet mitigations=off norandmaps modprobe.blacklist=bochs,bochs_drm"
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
