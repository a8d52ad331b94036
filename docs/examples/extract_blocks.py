#!/usr/bin/env python3
"""Gathers the manual's C++ blocks into one file, so that the tests can compile them.

usage: extract_blocks.py SOURCE_ROOT OUTPUT DEPFILE

A block with `int main(` stands alone. The others are statements in a function that returns
absl::Status; each opens a scope inside the page's previous one. A Markdown comment of the form
<!-- cpp: int name; --> is a block that readers do not see.
"""

import re
import sys
from pathlib import Path

BLOCK = re.compile(r"^ *```cpp\n(.*?)^ *```|<!-- cpp:(.*?)-->", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^ *#include.*", re.MULTILINE)
HEADERS = [
    "ortet/ortet.h",
    "chrono",
    "cstdint",
    "iostream",
    "optional",
    "ranges",
    "string",
    "tuple",
    "vector",
]
PARAMETERS = """absl::StatusOr<ortet::Database>& db, absl::StatusOr<ortet::WriteTxn>& txn,
    absl::StatusOr<ortet::ReadTxn>& snapshot"""


def translate(page: Path, number: int, includes: list[str]) -> str:
    text = page.read_text(encoding="utf-8")
    programs, statements = [], []
    for block in BLOCK.finditer(text):
        group = 1 if block[1] is not None else 2
        code = block[group]
        line = text.count("\n", 0, block.start(group)) + 1
        includes.extend(INCLUDE.findall(code))
        code = f'#line {line} "{page}"\n{INCLUDE.sub("", code)}\n'
        if "int main(" in code:
            programs.append(f"namespace page{number}_line{line} {{\n{code}}}\n")
        else:
            statements.append("{\n" + code)
    # Nothing calls an inline function, so the compiler checks it and generates no code.
    body = "".join(statements) + "}" * len(statements)
    function = f"inline absl::Status Page{number}({PARAMETERS}) {{\n{body}\nreturn {{}};\n}}\n"
    return "".join(programs) + function


def main() -> None:
    root, output, depfile = map(Path, sys.argv[1:])
    pages = [*root.glob("README.md"), *sorted(root.glob("docs/*.md"))]
    includes = [f"#include <{header}>" for header in HEADERS]
    code = [translate(page, number, includes) for number, page in enumerate(pages)]
    lines = [*includes, "void Use(const auto&...) {}", *code]
    output.write_text("\n".join(lines), encoding="utf-8")
    # The folder changes when a page is added.
    inputs = (str(path).replace(" ", "\\ ") for path in [root / "docs", *pages])
    depfile.write_text(f"{output}: {' '.join(inputs)}\n", encoding="utf-8")


main()
