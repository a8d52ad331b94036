#!/usr/bin/env python3
"""Checks that includes run one way: down the table of folders in docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = re.compile(r"^\| `([\w/]+)/` \|", re.MULTILINE)
INCLUDE = re.compile(r'^#include "((?!absl/|hwy/)[^"]+)"', re.MULTILINE)
LAYOUT = re.compile(r"\b(Slot|SlottedPage)\b")


def layer_of(path: Path) -> str:
    return path.parent.relative_to(ROOT).as_posix().removesuffix("/detail")


def folder_of(include: str) -> str:
    """Public headers are named without their folders."""
    for start in (ROOT, *ROOT.glob("*/include")):
        if (start / include).exists():
            return layer_of(start / include)
    return include


def faults(order: list[str]) -> Iterator[str]:
    for top in sorted({folder.split("/")[0] for folder in order}):
        for path in sorted([*(ROOT / top).rglob("*.h"), *(ROOT / top).rglob("*.cc")]):
            name = path.relative_to(ROOT)
            if layer_of(path) not in order:
                yield f"{name}: its folder is not in the table"
                continue
            allowed = order[order.index(layer_of(path)) :]
            if top == "codec":  # It is usable alone.
                allowed = [folder for folder in allowed if folder.startswith(top)]
            text = path.read_text(encoding="utf-8")
            if layer_of(path) != "btree/node" and LAYOUT.search(text):
                yield f"{name}: only btree/node/ may know where a byte lies in a page"
            for include in INCLUDE.findall(text):
                if folder_of(include) not in allowed:
                    yield f"{name}: {include} is not below it"


found = list(faults(FOLDER.findall((ROOT / "docs/architecture.md").read_text(encoding="utf-8"))))
sys.exit("\n".join(found) or 0)
