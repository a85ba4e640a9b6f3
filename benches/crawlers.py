"""What many agents cost beside one, and what the bot columns add to a log.

python benches/crawlers.py LINKS ROBOTS LOG
"""

import argparse
import csv
import tempfile
from pathlib import Path
from statistics import median

from compare import LOG_COLUMNS
from measure import Command, best, in_turn

TABLE = Path(__file__).parent.parent / "crates/core/src/robots/crawlers/known.csv"
BOT_COLUMNS = "bot_kind,bot_operator,bot_verified"
# The AI crawlers that sites most often have a group for.
MOST_NAMED = """GPTBot CCBot ChatGPT-User ClaudeBot Google-Extended Bytespider PerplexityBot
anthropic-ai Claude-Web cohere-ai omgili omgilibot Applebot-Extended Amazonbot FacebookBot
ImagesiftBot YouBot Diffbot meta-externalagent Applebot PetalBot Scrapy Timpibot OAI-SearchBot
FriendlyCrawler img2dataset GoogleOther AI2Bot VelenPublicWebCrawler Claude-User"""


def agents() -> list[str]:
    """Those, and then the other AI crawlers."""
    lines = [line for line in TABLE.read_text().splitlines() if line[:1] != "#"]
    ai = [row["token"] for row in csv.DictReader(lines) if row["kind"][:3] == "ai_"]
    return list(dict.fromkeys([*MOST_NAMED.split(), *ai]))


def compare(title: str, commands: dict[str, Command], rounds: int) -> None:
    """Each beside the first: by their best times, and by the median of each round's ratio.

    One quiet spell of the machine can move the former by more than a column costs.
    """
    costs = in_turn(commands, rounds)
    first = next(iter(costs.values()))
    print(f"{title:<36}{'CPU s':>8}{'ratio':>8}{'median':>8}{'peak MB':>9}")
    for name, runs in costs.items():
        cost = best(runs)
        ratios = [ours.cpu / base.cpu for ours, base in zip(runs, first, strict=True)]
        print(
            f"  {name:<34}{cost.cpu:>8.2f}{cost.cpu / best(first).cpu:>8.2f}"
            f"{median(ratios):>8.2f}{cost.peak_mb:>9.0f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ["links", "robots", "log"]:
        parser.add_argument(name, type=Path)
    parser.add_argument("--binary", default="target/release/crawlsift")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run = [args.binary, "run", "-q", "--threads=1", "-o", f"{folder}/out.parquet"]
        # With few columns, little else hides what the agents cost.
        links = [*run, args.links, "--robots", args.robots]
        links += ["--columns=url,robots,disallowed_for"]
        flags = [f"--agent={agent}" for agent in agents()]
        assert len(flags) >= 150
        counts = {"1 agent": 1, "30 agents": 30, "150 agents": 150}
        compare(
            "Links",
            {name: links + flags[:count] for name, count in counts.items()},
            args.rounds,
        )

        # As many ranges as a large operator has.
        ranges = Path(folder, "ranges.txt")
        ranges.write_text("".join(f"{n}.{n % 7}.0.0/16\n" for n in range(1, 224)))
        log = [*run, args.log, "--origin=https://example.com"]
        proven = [f"--bot-ranges={name}={ranges}" for name in ["Google", "Microsoft"]]
        for title, columns in [("default", "default"), ("eight", LOG_COLUMNS)]:
            with_bots = [*log, *proven, f"--columns={columns},{BOT_COLUMNS}"]
            commands: dict[str, Command] = {
                f"{title} columns": [*log, f"--columns={columns}"],
                "and the three bot columns": with_bots,
            }
            compare("Log", commands, args.rounds)


if __name__ == "__main__":
    main()
