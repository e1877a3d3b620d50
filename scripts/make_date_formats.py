#!/usr/bin/python3
"""Usage: scripts/make_date_formats.py >include/base/date_formats.h

The C library names days and months for each locale, but cannot put a date together from them. This takes that
from the Unicode CLDR, through ICU, once: linking ICU would cost the daemon megabytes.
"""

import ctypes
import ctypes.util
import re
from pathlib import Path

# In the order of enum date_style.
SKELETONS = ("yMMMMEEEEd", "yMMMMd", "MMMMEEEEd")
FIELDS = {"EEEE": "%A", "cccc": "%A", "MMMM": "%B", "LLLL": "%OB", "MM": "%m", "M": "%-m", "dd": "%d", "d": "%-d", "y": "%Y", "G": ""}
PLAIN = ("%A %-d %B %Y", "%-d %B %Y", "%A %-d %B")

NAME = ctypes.util.find_library("icui18n") or ""
ICU = ctypes.CDLL(NAME)
VERSION = NAME.rpartition(".")[2]


def to_strftime(pattern: str) -> str:
    def convert(match: re.Match[str]) -> str:
        return match[0].strip("'") if match[0].startswith("'") else FIELDS[match[0]]

    return " ".join(re.sub(r"'[^']*'|([A-Za-z])\1*", convert, pattern).split())


def formats_of(locale: str) -> tuple[str, ...]:
    status = ctypes.c_int(0)
    create = ICU[f"udatpg_open_{VERSION}"]
    create.restype = ctypes.c_void_p
    generator = ctypes.c_void_p(create(f"{locale}@calendar=gregorian".encode(), ctypes.byref(status)))
    formats = []
    for skeleton in SKELETONS:
        pattern = ctypes.create_string_buffer(512)
        length = ICU[f"udatpg_getBestPattern_{VERSION}"](generator, skeleton.encode("utf-16-le"), len(skeleton), pattern, 256, ctypes.byref(status))
        formats.append(to_strftime(pattern.raw[: 2 * length].decode("utf-16-le")))
    # The C library's Finnish months lack the ending that they have in a date.
    return tuple(each.replace("%B", "%Bta") if locale in ("fi", "fi_FI") else each for each in formats)


def main() -> None:
    count = ICU[f"udat_countAvailable_{VERSION}"]()
    name_at = ICU[f"udat_getAvailable_{VERSION}"]
    name_at.restype = ctypes.c_char_p
    known = {name_at(index).decode().partition("_")[0] for index in range(count)}
    locales = sorted(path.name for path in Path("/usr/share/i18n/locales").iterdir() if re.fullmatch("[a-z]+_[A-Z]+", path.name))
    rows: dict[str, tuple[str, ...]] = {}
    for locale in locales:
        language = locale.partition("_")[0]
        if language in known:
            rows.setdefault(language, formats_of(language))
            own = PLAIN if locale == "en_GB" else formats_of(locale)
            if own != rows[language]:
                rows[locale] = own
    groups: dict[tuple[str, ...], list[str]] = {PLAIN: ["C"]}
    for name, formats in rows.items():
        groups.setdefault(formats, []).append(name)
    print(f"/* Made by scripts/make_date_formats.py from the Unicode CLDR in ICU {VERSION}. The first is the default. */")
    print('#pragma once\n\n// clang-format off')
    print("static const struct {\n    const char *locales;\n    const char *formats[3]; /* by enum date_style */\n} date_formats[] = {")
    for formats, names in groups.items():
        escaped = (re.sub("[\u200e\u200f]", "", each) for each in formats)
        print('    {" ' + " ".join(names) + ' ", {"' + '", "'.join(escaped) + '"}},')
    print("};\n// clang-format on")


main()
