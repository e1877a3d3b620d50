"""Models what a pixel costs on ARM.

The real compositor draws whole 1080p frames under qemu-user, which logs each block that it runs.
That gives the exact count of instructions. Stretches of that trace, evenly spread, then go through
llvm-mca, for the cycles that an instruction takes. The model has no cache misses and no mispredicted
branches, so it gives no frame rate. It is LLVM 19's: version 14 gives the A72 a third more cycles.
"""

import argparse
import os
import re
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

import numpy

from bench import arm_build, first_release

CORES = {"cortex-a53": 16, "cortex-a72": 6}  # and the most cycles for a pixel of the first scenario
SCENARIO = "wave and parallax"
FRAMES = (5, 20, 35, 50)  # of the 60 that bench_frames draws
PIXELS = 1920 * 1080 * len(FRAMES)
STRETCHES, STRETCH = 151, 1500


def disassemble(program):
    """Each address's function and instruction, as llvm-mca reads it."""
    listing = subprocess.check_output([f"{arm_build.TRIPLET}-objdump", "-d", "--no-show-raw-insn", program], text=True)
    code, function = {}, ""
    for line in listing.splitlines():
        if line.endswith(">:"):
            function = line[line.index("<") + 1 : -2]
        elif ":\t" in line:
            address, text = line.split(":\t", 1)
            text = re.sub(r"\b[0-9a-f]+ <.*", "target", text.split("//")[0]).strip()
            # llvm-mca would charge a call 100 cycles for its body, which is in the trace.
            code[int(address, 16)] = function, re.sub(r"^bl(r?)\b", r"b\1", text)
    return code


def whole_records(pipe):
    """The log, in pieces that never end within a block's listing."""
    rest = b""
    while piece := os.read(pipe.fileno(), 1 << 20):
        log, mark, rest = (rest + piece).rpartition(b"Trace")
        rest = mark + rest
        yield log
        # qemu writes line by line, and waking a reader for each takes most of its time.
        if len(piece) < 1 << 18:
            time.sleep(0.004)
    yield rest


def run_traced(program, setup, scenario):
    """The first address of each block that ran, in order, and each block's addresses."""
    traced = f"0..{setup.start - 1:#x},{setup.stop:#x}..0xffffffff"
    command = ["qemu-aarch64", "-cpu", "cortex-a53", "-d", "in_asm,exec,nochain", "-dfilter", traced, "-D", "/dev/stdout", program, scenario, *map(str, FRAMES)]
    order, blocks = [], {}
    with subprocess.Popen(command, stdout=subprocess.PIPE, pipesize=1 << 20) as qemu:
        for log in whole_records(qemu.stdout):
            for block in re.findall(rb"IN: .*\n((?:0x.*\n)+)", log):
                addresses = [int(line.split(b":")[0], 16) for line in block.splitlines()]
                blocks[addresses[0]] = addresses
            starts = b"".join(re.findall(rb" \[\w+/(\w{16})/", log))
            order.append(numpy.frombuffer(bytes.fromhex(starts.decode()), ">u8").astype(numpy.uint32))
    if qemu.returncode:
        raise SystemExit(f"{program} could not draw '{scenario}'. The names are in tests/bench/scenario.c.")
    return numpy.concatenate(order), blocks


class Trace:
    """All that compositor_draw ran, in all the frames."""

    def __init__(self, tree, scenario):
        program, setup = arm_build.build(tree)
        self.code = disassemble(program)
        order, self.blocks = run_traced(program, setup, scenario)
        mark = min(address for address, (function, _) in self.code.items() if function == "frame_mark")
        self.order = numpy.concatenate(numpy.split(order, numpy.flatnonzero(order == mark))[1::2])
        starts, which, runs = numpy.unique(self.order, return_inverse=True, return_counts=True)
        self.ends = numpy.array([len(self.blocks[start]) for start in starts])[which].cumsum()
        self.runs = Counter()
        for start, count in zip(starts, runs):
            self.runs.update(dict.fromkeys(self.blocks[start], int(count)))

    def stretches(self):
        for position in (numpy.arange(STRETCHES) + 0.5) * self.ends[-1] / STRETCHES:
            first = numpy.searchsorted(self.ends, position)
            addresses = chain.from_iterable(self.blocks[start] for start in self.order[first : first + STRETCH])
            yield [self.code[address] for address in islice(addresses, STRETCH)]

    def instructions(self):
        return self.ends[-1] / PIXELS

    def cycles(self, core):
        """For a pixel, and the standard error of that."""
        regions = ("# LLVM-MCA-BEGIN\n" + "".join(f"{text}\n" for _, text in stretch) + "# LLVM-MCA-END\n" for stretch in self.stretches())
        command = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={core}", "-iterations=1", "-all-views=false", "-summary-view"]
        result = subprocess.run(command, input="target:\n" + "".join(regions), capture_output=True, text=True)
        counts = numpy.array(re.findall(r"Instructions: +(\d+)\nTotal Cycles: +(\d+)", result.stdout), float)
        if result.returncode or "error:" in result.stderr or len(counts) != STRETCHES:
            raise SystemExit(f"llvm-mca failed:\n{result.stderr[:2000]}")
        costs = counts[:, 1] / counts[:, 0] * self.instructions()
        return costs.mean(), costs.std() / STRETCHES**0.5

    def print_functions(self):
        totals = Counter()
        for address, count in self.runs.items():
            totals[self.code[address][0]] += count
        for function, count in totals.most_common(12):
            print(f"    {function:<44} {count / PIXELS:8.2f}")

    def print_listing(self):
        for address, count in sorted(self.runs.items()):
            if count >= PIXELS / 2000:
                print(f"    {count / PIXELS:7.4f} {address:x} {self.code[address][0]:<20} {self.code[address][1]}")

    def print_stretches(self):
        for stretch in self.stretches():
            print("\n".join(f"    {text:<50} // {function}" for function, text in stretch), end="\n\n")


def measure(tree, scenario):
    trace = Trace(tree, scenario)
    with ThreadPoolExecutor() as pool:
        return trace, list(pool.map(trace.cycles, CORES))


def main():
    parser = argparse.ArgumentParser(prog="python3 -m bench.arm", description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=[SCENARIO], metavar="SCENARIO", help="a whole name from bench_frames")
    parser.add_argument("--today", action="store_true", help="leave out the first release")
    parser.add_argument("--functions", action="store_true", help="print each function's instructions for a pixel")
    parser.add_argument("--listing", action="store_true", help="print the busy instructions, with their runs for a pixel")
    parser.add_argument("--trace", action="store_true", help="print the stretches that llvm-mca is given")
    options = parser.parse_args()
    os.environ["LC_ALL"] = "C"
    trees = {} if options.today else {first_release.COMMIT: first_release.source()}
    trees["today"] = first_release.SOURCE
    print(f"{'AArch64, for a pixel':<40} instructions" + "".join(f"{core + ' cycles':>20}" for core in CORES))
    for scenario in options.scenarios:
        for name, tree in trees.items():
            trace, cycles = measure(tree, scenario)
            print(f"{scenario + ', ' + name:<44} {trace.instructions():8.2f}" + "".join(f"{mean:13.2f} ±{error:5.2f}" for mean, error in cycles), flush=True)
            if options.functions:
                trace.print_functions()
            if options.listing:
                trace.print_listing()
            if options.trace:
                trace.print_stretches()
        if scenario == SCENARIO:
            for (core, most), (mean, _) in zip(CORES.items(), cycles):
                print(f"  {core}, at most {most}: {'met' if mean <= most else 'MISSED'}")


if __name__ == "__main__":
    main()
