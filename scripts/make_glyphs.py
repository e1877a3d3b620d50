"""Usage: make_glyphs.py UNIFONT.HEX COMBINING.TXT OUTPUT.C

Turns GNU Unifont into the table that src/render/bitmap_font.c reads. Each code point of the first
plane has a record: its width (0 if there is no glyph), its kind, how far left of the pen a mark
starts, and 16 columns of two bytes with the top row in the lowest bit.
"""

import sys
from pathlib import Path

CODE_POINTS = 0x10000
SIDE = 16
ESCAPES = [f"\\{byte:o}" for byte in range(256)]


def read_pairs(path: str) -> dict[int, str]:
    pairs = (line.split(":") for line in Path(path).read_text(encoding="ascii").split())
    return {int(code, 16): value for code, value in pairs}


def record(rows: str, mark_offset: str | None) -> bytes:
    width = len(rows) * 4 // SIDE
    if width not in (8, 16):
        return bytes(3 + 2 * SIDE)
    bits = f"{int(rows, 16):0{width * SIDE}b}"
    columns = b"".join(int(bits[x::width][::-1], 2).to_bytes(2, "little") for x in range(width))
    head = bytes([width, mark_offset is not None, max(0, -int(mark_offset or 0))])
    return head + columns.ljust(2 * SIDE, b"\0")


def main() -> None:
    glyphs, marks = read_pairs(sys.argv[1]), read_pairs(sys.argv[2])
    records = (record(glyphs.get(code, ""), marks.get(code)) for code in range(CODE_POINTS))
    # Compilers read one long string many times faster than a list of numbers.
    lines = "\n".join('"' + "".join([ESCAPES[byte] for byte in each]) + '"' for each in records)
    source = f"const unsigned char bitmap_font_records[] =\n{lines};\n"
    Path(sys.argv[3]).write_text(source, encoding="ascii")


if __name__ == "__main__":
    main()
