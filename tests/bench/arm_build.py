"""Cross-compiles traced_frames for AArch64, with the flags that the packages are built with."""

import os
import re
import shutil
import subprocess

from bench.first_release import HOME, SOURCE, ninja

TRIPLET = "aarch64-linux-gnu"


def libraries():
    """Debian's static GLib and pixman, unpacked into the build folder. It needs no root."""
    root, apt = HOME / "arm64-libraries", HOME / "apt"
    if not root.exists():
        shutil.rmtree(apt, ignore_errors=True)
        (apt / "lists/partial").mkdir(parents=True)
        (apt / "status").touch()
        settings = {"APT::Architecture": "arm64", "APT::Architectures": "arm64", "Dir::State::Lists": apt / "lists", "Dir::State::Status": apt / "status", "Dir::Cache": apt}
        for command in (["update"], ["download", "libglib2.0-dev", "libpixman-1-dev", "libpcre2-dev"]):
            subprocess.run(["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items()), *command], cwd=apt, check=True)
        for package in apt.glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, apt / "root"], check=True)
        (apt / "root").rename(root)
        shutil.rmtree(apt)
    return root / "usr"


def compiler_flags(tree, usr):
    env = {**os.environ, "DEB_HOST_ARCH": "arm64", "DEB_BUILD_MAINT_OPTIONS": "hardening=+all"}
    debian = [subprocess.check_output(["dpkg-buildflags", "--get", name], env=env, text=True).strip() for name in ("CFLAGS", "CPPFLAGS")]
    ours = re.findall(r"'(-[Df][\w=-]+)',$", (tree / "meson.build").read_text(), re.MULTILINE)
    folders = [tree / "include", tree / "tests", SOURCE / "tests", usr / "include/glib-2.0", usr / f"lib/{TRIPLET}/glib-2.0/include", usr / "include/pixman-1", "/usr/include/fribidi"]
    return " ".join(["-std=c17 -fPIC", *debian, "-g0", *ours, *(f"-I{folder}" for folder in folders), "-DFIRST_RELEASE" * (tree != SOURCE)])


def sources(tree):
    """Each object's name, source, and flags of its own."""
    listed = (tree / "src/render/meson.build").read_text()
    neon = re.search(r"'aarch64'\n.*?'neon': \[(.*?)\]", listed, re.DOTALL)[1].replace(",", " ")
    for path in sorted(tree.glob("src/render/*.c")):
        if f"'{path.name}'" in listed or "neon" in path.name:
            yield f"render_{path.stem}.o", path, neon * ("neon" in path.name)
    for path in sorted(tree.glob("src/base/*.c")):
        if not re.search("#include .(systemd|build_config)", path.read_text()):
            yield f"base_{path.stem}.o", path, ""
    for path in sorted(tree.glob("src/depth/*.c")):
        yield f"depth_{path.stem}.o", path, ""
    yield "fixtures.o", tree / "tests/render/fixtures.c", "-include bench/inline_copy.h"
    yield "scenario.o", SOURCE / "tests/bench/scenario.c", ""


def build(tree):
    """The program, and the range of its addresses that only makes the pictures."""
    usr, folder = libraries(), HOME / ("arm64-today" if tree == SOURCE else f"arm64-{tree.name}")
    folder.mkdir(exist_ok=True)
    objects = list(sources(tree))

    def names(*prefixes):
        return " ".join(name for name, _, _ in objects if name.startswith(prefixes))

    lines = [
        f"rule compile\n  command = {TRIPLET}-gcc {compiler_flags(tree, usr)} $own -MD -MF $out.d -c $in -o $out\n  depfile = $out.d",
        f"rule archive\n  command = rm -f $out && {TRIPLET}-ar rcs $out $in",
        # Making the pictures takes far longer than a frame. It gets its own copy of what it calls, to leave out of the trace.
        f"rule isolate\n  command = {TRIPLET}-nm -gj --defined-only fixtures.o >exported && {TRIPLET}-ld -r $in -o $out && {TRIPLET}-objcopy --keep-global-symbols=exported $out",
        f"rule link\n  command = {TRIPLET}-gcc -static -Wl,-Map=link.map,--gc-sections $in -L{usr}/lib/{TRIPLET} -lpixman-1 -lglib-2.0 -lpcre2-8 -lm -o $out",
        *(f"build {name}: compile {path}\n  own = {own}" for name, path, own in objects),
        f"build main.o: compile {SOURCE}/tests/bench/traced_frames.c",
        f"build helpers.a: archive {names('base', 'depth')}",
        f"build parts.a: archive {names('base', 'render')}",
        "build setup.o: isolate fixtures.o helpers.a",
        "build traced_frames: link main.o scenario.o setup.o parts.a\n",
    ]
    (folder / "build.ninja").write_text("\n".join(lines))
    ninja(folder)
    start, size = (int(number, 16) for number in re.search(r"^ \.text\s+0x(\w+)\s+0x(\w+) setup.o$", (folder / "link.map").read_text(), re.MULTILINE).groups())
    return folder / "traced_frames", range(start, start + size)
