"""Runs one target under atheris."""

import hashlib
import os
import shutil
import tempfile
import traceback
from random import Random

import atheris

from .mutation import EDITS, ODDITIES
from .targets import TARGETS

SECONDS_PER_INPUT = 5
MEGABYTES = 1024
MAX_INPUT_BYTES = 20_000


def mutate(data, maxSize, seed):
    random = Random(seed)
    if random.random() < 0.3:
        return atheris.Mutate(data, maxSize)
    return random.choice(EDITS)(data, random.getrandbits(32), random.choice(ODDITIES))[:maxSize]


def run(name, seconds, folder):
    """Never returns."""
    with (folder / "log").open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    # libFuzzer exits without running Python's clean-up.
    shutil.rmtree(scratch := folder.absolute() / "scratch", ignore_errors=True)
    scratch.mkdir()
    tempfile.tempdir = str(scratch)
    check, seeds = TARGETS[name]
    for index, seed in enumerate(seeds):
        (folder / "corpus" / f"seed{index}").write_bytes(seed)

    def attempt(data):
        """Keeps one input for each place that fails, and goes on, so that a shallow fault hides no other."""
        try:
            check(data)
        except Exception as error:
            place = [(frame.f_code.co_name, line) for frame, line in traceback.walk_tb(error.__traceback__)][-2:]
            file = (
                folder / "findings" / f"{type(error).__name__}-{hashlib.sha256(repr(place).encode()).hexdigest()[:8]}"
            )
            if not file.exists():
                print(f"Finding: {file}\n{traceback.format_exc(-6)}", flush=True)
            if not file.exists() or len(data) < file.stat().st_size:
                file.write_bytes(data)

    flags = {
        "max_total_time": seconds,
        "timeout": SECONDS_PER_INPUT,
        "rss_limit_mb": MEGABYTES,
        "max_len": MAX_INPUT_BYTES,
        "artifact_prefix": f"{folder / 'findings'}/",
        "print_final_stats": 1,
        # Otherwise a few long inputs take most of the time.
        "entropic_scale_per_exec_time": 1,
    }
    arguments = [name, *(f"-{flag}={value}" for flag, value in flags.items()), str(folder / "corpus")]
    atheris.Setup(arguments, attempt, custom_mutator=mutate)
    atheris.Fuzz()
