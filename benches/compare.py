"""Runs crawlsift and its peers in turn on links, a WARC and a log, and prints what each costs."""

import argparse
import json
import shutil
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import inputs
from archive_peers import ORIGIN
from measure import Command, best_of

HERE = Path(__file__).resolve().parent
GROUPS = ("copy", "warc", "log", "threads", "scale", "baseline", "peers", "hard")
LOG_COLUMNS = "client,time,method,url,status,bytes,referrer,user_agent"
COMPARED = ("url", "normalized", "host", "domain", "path", "robots")

# What is said, the run whose time is divided, and the run that it is divided by.
RATIOS = (
    ("plain Rust / crawlsift", "baseline", "crawlsift"),
    ("the same, to Arrow", "baseline arrow", "crawlsift arrow"),
    ("parquet crate / our encoder", "column writers", "crawlsift"),
    ("Python / crawlsift", "python", "crawlsift"),
    ("ClickHouse / crawlsift", "clickhouse", "crawlsift"),
    ("crawlsift / DuckDB's copy", "crawlsift", "duckdb"),
    ("the same, four columns", "crawlsift four columns", "duckdb"),
    ("plain Rust / crawlsift, gzip", "baseline gzip", "crawlsift gzip"),
    ("plain Rust / crawlsift, shuffled", "baseline shuffled", "crawlsift shuffled"),
    ("plain Rust / crawlsift, 1M origins", "baseline origins", "crawlsift origins"),
    ("the same, with distinct files", "baseline distinct", "crawlsift distinct"),
    ("one thread / two, wall time", "crawlsift", "crawlsift two threads"),
    ("ten times the rows / once", "crawlsift two threads 10x", "crawlsift two threads"),
    ("WARC links: Python / crawlsift", "selectolax", "crawlsift warc links"),
    ("WARC links: crawlsift / igzip", "crawlsift warc links", "igzip"),
    ("WARC pages: crawlsift / FastWARC", "crawlsift warc pages", "fastwarc"),
    ("log: Polars / crawlsift", "polars log", "crawlsift log"),
    ("log: DuckDB / crawlsift", "duckdb log", "crawlsift log"),
    ("log: crawlsift / DuckDB, size", "crawlsift log", "duckdb log"),
    *(
        (
            f"{job}: one / two, wall time",
            f"crawlsift {job}",
            f"crawlsift {job} two threads",
        )
        for job in ("warc links", "warc pages", "log")
    ),
)


def build(with_baseline: bool = True) -> dict[str, str]:
    """The paths of the release builds of `crawlsift` and of the baselines."""
    command = "cargo build --release --bin crawlsift"
    if with_baseline:
        command += " --features peers --bench baseline --bench column_writers"
    messages = subprocess.check_output(
        [*command.split(), "--message-format=json-render-diagnostics"], cwd=HERE
    )
    built = [json.loads(line) for line in messages.splitlines()]
    return {b["target"]["name"]: b["executable"] for b in built if b.get("executable")}


def programs_for(options: argparse.Namespace) -> dict[str, str]:
    with_baseline = bool({"baseline", "hard"} & set(options.only))
    if not options.binary:
        return build(with_baseline)
    return (build() if with_baseline else {}) | {"crawlsift": options.binary}


def plan(options: argparse.Namespace, programs: dict[str, str]) -> dict[str, Command]:
    """Each run's name, and its command."""
    links, robots, folder = options.links, options.robots, options.work
    commands: dict[str, Command] = {}

    def run(name: str, *arguments: object, threads: int = 1) -> None:
        out = folder / f"{name}.parquet"
        start = (programs["crawlsift"], "run", "-q", "--threads", threads, "-o", out)
        commands[name] = [*start, *arguments]

    def workload(name: str, source: Path, *arguments: object) -> None:
        run(name, source, *arguments)
        if "baseline" in options.only:
            other = name.replace("crawlsift", "column writers")
            start = (programs["column_writers"], folder / f"{other}.parquet", source)
            commands[other] = [*start, "--threads", 1, *arguments]
        if {"threads", "scale"} & set(options.only):
            run(f"{name} two threads", source, *arguments, threads=2)
        if "scale" in options.only:
            large = inputs.tenfold(source, folder)
            run(f"{name} two threads 10x", large, *arguments, threads=2)
            run(f"{name} ten inputs", *[source] * 10, *arguments, threads=2)

    def peer(name: str, script: str, *files: object) -> None:
        start = [sys.executable, HERE / script, name.split()[0]]
        commands[f"{name} start"] = start
        commands[name] = [*start, *files, folder / f"{name}.parquet"]

    def ours(name: str, *arguments: object, rules: Path = robots) -> None:
        run(name, "--robots", rules, "--agent", options.agent, *arguments)

    def pair(kind: str, source: Path, rules: Path = robots) -> None:
        name = f"baseline {kind}".strip()
        out = "-" if kind == "arrow" else folder / f"{name}.parquet"
        commands[name] = [programs["baseline"], source, rules, options.agent, out]
        stream = ["-o", "-", "--to", "arrow"] if kind == "arrow" else []
        ours(f"crawlsift {kind}".strip(), source, *stream, rules=rules)

    if set(options.only) - {"warc", "log", "threads", "scale"} or not (
        {"warc", "log"} & set(options.only)
    ):
        workload("crawlsift", links, "--robots", robots, "--agent", options.agent)
    if "warc" in options.only:
        columns = "default,tag,rel,anchor"
        workload("crawlsift warc links", options.warc, "--columns", columns)
        workload("crawlsift warc pages", options.warc, "--rows", "pages")
        for name in ("selectolax", "fastwarc"):
            peer(name, "archive_peers.py", options.warc)
        if shutil.which("igzip"):
            commands["igzip"] = ["igzip", "-t", options.warc]
    if "log" in options.only:
        arguments = ("--origin", ORIGIN, "--columns", LOG_COLUMNS)
        workload("crawlsift log", options.log, *arguments)
        for name in ("polars log", "duckdb log"):
            peer(name, "archive_peers.py", options.log)
    if "baseline" in options.only:
        pair("", links)
        pair("arrow", links)
    if {"copy", "peers"} & set(options.only):
        ours("crawlsift four columns", links, "--columns", "url,host,domain,robots")
        peer("duckdb", "peers.py", links, robots, options.agent)
    if "peers" in options.only:
        for name in ("clickhouse", "python"):
            peer(name, "peers.py", links, robots, options.agent)
    if "hard" in options.only:
        pair("gzip", inputs.gzipped(links, folder))
        pair("shuffled", inputs.shuffled(links, folder))
        nothing = inputs.cached(folder / "empty.jsonl", lambda out: None)
        for kind in ("origins", "distinct"):
            million = inputs.million_origins(robots, folder, kind == "distinct")
            pair(kind, links, million)
            ours(f"crawlsift {kind}, load alone", nothing, rules=million)
    return commands


def differences(ours: Path, theirs: Path) -> dict[str, int | None]:
    """For each column, the rows in which the peer's answer differs; None if it has none."""
    import duckdb

    a, b = duckdb.read_parquet(str(ours)), duckdb.read_parquet(str(theirs))
    if len(a) != len(b):
        raise SystemExit(f"{theirs} has {len(b)} rows, and crawlsift wrote {len(a)}")
    # DuckDB's `url` is only the page, copied.
    shared = [name for name in COMPARED if name in b.columns and "host" in b.columns]
    counts = [
        f"countif(coalesce(a.{n}, '') != coalesce(b.{n}, ''))::BIGINT" for n in shared
    ]
    query = f"SELECT count(*), {', '.join(counts)} FROM a POSITIONAL JOIN b"
    found = duckdb.sql(query).fetchall()[0][1:]
    return dict.fromkeys(COMPARED) | dict(zip(shared, found, strict=True))


def results(commands: dict[str, Command], folder: Path, rounds: int) -> dict[str, Any]:
    costs = best_of(commands, rounds)
    for name in [name for name in costs if f"{name} start" in costs]:
        whole, start = costs[name], costs.pop(f"{name} start")
        costs[name] = replace(
            whole, cpu=whole.cpu - start.cpu, wall=whole.wall - start.wall
        )
    outputs = {name: folder / f"{name}.parquet" for name in costs}
    sizes = {
        name: out.stat().st_size / 1e6 for name, out in outputs.items() if out.exists()
    }
    ratios = {}
    for label, above, below in RATIOS:
        if above in costs and below in costs and label.endswith("size"):
            ratios[label] = sizes[above] / sizes[below]
        elif above in costs and below in costs:
            time = "wall" if label.endswith("wall time") else "cpu"
            ratios[label] = getattr(costs[above], time) / getattr(costs[below], time)
    peers = [
        name for name in ("baseline", "python", "clickhouse", "duckdb") if name in costs
    ]
    return {
        "runs": {
            n: asdict(cost) | {"output_mb": sizes.get(n)} for n, cost in costs.items()
        },
        "ratios": ratios,
        "differences": {
            p: differences(outputs["crawlsift"], outputs[p]) for p in peers
        },
    }


def show(found: dict[str, Any]) -> None:
    def table(
        title: str, heads: tuple[str, ...], rows: dict[str, Any], form: str
    ) -> None:
        print(f"\n{title:40}" + "".join(f"{head:>11}" for head in heads))
        for name, values in rows.items():
            cells = ("-" if value is None else format(value, form) for value in values)
            print(f"{name:40}" + "".join(f"{cell:>11}" for cell in cells))

    runs = {name: run.values() for name, run in found["runs"].items()}
    table("Run", ("CPU s", "wall s", "peak MB", "output MB"), runs, ".2f")
    table(
        "Ratio", (), {name: [ratio] for name, ratio in found["ratios"].items()}, ".2f"
    )
    differing = {name: counts.values() for name, counts in found["differences"].items()}
    table("Rows that differ (-: not computed)", COMPARED, differing, ",")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "links", type=Path, help="JSON Lines with url, base, href, status, time"
    )
    parser.add_argument("robots", type=Path, help="a robots.txt snapshot")
    parser.add_argument("--warc", type=Path, help="default: pages.warc.gz beside LINKS")
    parser.add_argument("--log", type=Path, help="default: access.log beside LINKS")
    parser.add_argument("--binary", help="a crawlsift that is already built")
    parser.add_argument("--agent", default="Googlebot")
    parser.add_argument("--only", nargs="+", choices=GROUPS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--work", type=Path, help="for outputs and results.json; default: LINKS.bench"
    )
    options = parser.parse_args()
    options.work = options.work or options.links.with_name(
        options.links.name + ".bench"
    )
    options.warc = options.warc or options.links.with_name("pages.warc.gz")
    options.log = options.log or options.links.with_name("access.log")
    absent = {name for name in ("warc", "log") if not getattr(options, name).exists()}
    options.only = options.only or set(GROUPS) - absent
    options.work.mkdir(parents=True, exist_ok=True)
    found = results(plan(options, programs_for(options)), options.work, options.rounds)
    (options.work / "results.json").write_text(json.dumps(found, indent=2) + "\n")
    show(found)
    print(f"\nAs JSON: {options.work / 'results.json'}")


if __name__ == "__main__":
    main()
