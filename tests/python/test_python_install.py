"""Both ways to install give a working package and command, in a fresh environment.

They build in the dev profile. Set CARGO_TARGET_DIR, or all dependencies are compiled twice.
"""

import json
import os
import shutil
import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from support import EXAMPLES, ROOT

JOB = """
import crawlsift, json, sys
assert crawlsift.__file__.startswith(sys.prefix)
print(json.dumps(crawlsift.run("links.jsonl", "python.parquet", robots="robots.txt")))
"""


def call(*command, cwd):
    env = {name: os.environ[name] for name in os.environ if name != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    build = ["maturin", "build", "--profile", "dev", "--out", folder]
    call(sys.executable, "-m", *build, cwd=ROOT)
    [built] = folder.glob("crawlsift-*-abi3-*.whl")
    return ["--no-index", built]


def repository(folder):
    """One of its own, so that what is tested is the tree as it stands."""
    untracked = [".git", "target", "work", ".venv", "*.so", ".*_cache"]
    ignored = shutil.ignore_patterns(*untracked)
    shutil.copytree(ROOT, folder, ignore=ignored)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        call("git", *step, cwd=folder)
    return ["--config-settings=build-args=--profile dev", f"git+{folder.as_uri()}"]


@pytest.mark.parametrize("source", [wheel, repository])
def test_the_main_job_runs(source, tmp_path):
    programs = tmp_path / "venv" / "bin"
    call(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    call(programs / "pip", "install", *source(tmp_path / "source"), cwd=tmp_path)
    for name in ("links.jsonl", "robots.txt"):
        shutil.copy(EXAMPLES / name, tmp_path)

    summary = json.loads(call(programs / "python", "-c", JOB, cwd=tmp_path))
    assert summary["verdicts"] == {"allowed": 2, "disallowed": 2, "unknown": 1}
    job = ["run", "links.jsonl", "--robots", "robots.txt", "-o", "command.parquet"]
    call(programs / "crawlsift", *job, cwd=tmp_path)
    rows = pq.read_table(tmp_path / "command.parquet")
    assert rows.num_rows == 6
    assert rows == pq.read_table(tmp_path / "python.parquet")

    [package] = (tmp_path / "venv").glob("lib/*/site-packages/crawlsift")
    assert (package / "py.typed").exists()
    assert (package / "_native.pyi").exists()
    assert (package / "spark" / "__init__.py").exists()
