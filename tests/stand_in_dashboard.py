"""The dashboard with the stand-in models, for browser tests that are about the page and not the answer."""

import time
from pathlib import Path

from streamlit.web import cli

from memory_core import Memory, memory
from memory_core.evaluation import alternatives
from memory_core.ingest import jobs
from memory_core.locations import home
from tests.archives import ENCODERS, WordCounts

HOLD, HOLD_COUNTS, HOLD_FILES, HOLD_VECTORS = HOLDS = "hold", "hold-counts", "hold-files", "hold-vectors"
"""While a file of such a name is in the home folder, each question waits, or its baselines, or part of an import."""


def _held(work, hold):
    def held(*arguments, **options):
        while Path(home(), hold).exists():
            time.sleep(0.02)
        return work(*arguments, **options)

    return held


if __name__ == "__main__":
    memory.Encoders = lambda: ENCODERS
    Memory.ask = _held(Memory.ask, HOLD)
    alternatives._prompts = _held(alternatives._prompts, HOLD_COUNTS)
    jobs.run_job = _held(jobs.run_job, HOLD_FILES)
    WordCounts.passages = _held(WordCounts.passages, HOLD_VECTORS)
    cli.main()
