"""Harder forms of a workload, each written once beside the others."""

import gzip
import itertools
import json
import random
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO


def cached(path: Path, write: Callable[[BinaryIO], None]) -> Path:
    if not path.exists():
        partial = path.with_name(path.name + ".partial")
        with partial.open("wb") as out:
            write(out)
        partial.rename(path)
    return path


def gzipped(links: Path, folder: Path) -> Path:
    def write(out: BinaryIO) -> None:
        with links.open("rb") as plain, gzip.open(out, "wb", compresslevel=6) as packed:
            shutil.copyfileobj(plain, packed)

    return cached(folder / "links.jsonl.gz", write)


def tenfold(source: Path, folder: Path) -> Path:
    """One file of ten times the size. Lines and gzip members can both be joined so."""

    def write(out: BinaryIO) -> None:
        for _ in range(10):
            with source.open("rb") as once:
                shutil.copyfileobj(once, out)

    return cached(folder / f"tenfold-{source.name}", write)


def shuffled(links: Path, folder: Path) -> Path:
    """The same rows in an order in which no two neighbours share a page."""

    def write(out: BinaryIO) -> None:
        lines = links.read_bytes().splitlines(keepends=True)
        random.Random(0).shuffle(lines)
        waiting: list[tuple[str, bytes]] = []
        last_page = None
        for line in lines:
            waiting.append((json.loads(line)["url"], line))
            if waiting[-1][0] != last_page:
                last_page, ready = waiting.pop()
                out.write(ready)
            if waiting and waiting[-1][0] != last_page:
                last_page, ready = waiting.pop()
                out.write(ready)
        out.writelines(line for _, line in waiting)

    return cached(folder / "shuffled.jsonl", write)


def million_origins(robots: Path, folder: Path, distinct: bool) -> Path:
    """The snapshot, and then its files again under new origins.

    With `distinct`, a file that names a sitemap gets its new origin's, so that it is like no other.
    """

    def write(out: BinaryIO) -> None:
        lines = robots.read_bytes().splitlines(keepends=True)
        out.writelines(lines)
        files = itertools.cycle([json.loads(line) for line in lines])
        for number, file in zip(range(len(lines), 1_000_000), files):
            origin = f"https://www.site-{number}.example"
            copy = file | {"origin": origin}
            if distinct and "sitemap:" in file.get("body", "").lower():
                copy["body"] += f"\nSitemap: {origin}/sitemap.xml\n"
            out.write(json.dumps(copy, ensure_ascii=False).encode() + b"\n")

    return cached(folder / ("distinct.jsonl" if distinct else "origins.jsonl"), write)
