"""What the fork server loads once, so that each child starts in milliseconds and not seconds.

It opens no vector index: the threads of one would not survive a fork.
"""

import gc
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import memory_core.store.vectors.server  # noqa: F401
from memory_core import Memory
from memory_core.ingest import queue
from memory_core.ingest.stages import STAGES
from tests.archives import ENCODERS
from tests.faults.scenes import write_export

for name in [name for name in os.environ if name.startswith("THREADBACK_")]:
    del os.environ[name]
with TemporaryDirectory() as scratch, Memory(Path(scratch, "archive"), _encoders=ENCODERS) as memory:
    memory.ingest(write_export(Path(scratch)), quick=True)
    memory._worker.run([stage for stage in STAGES if stage.name in (queue.GRAPH, queue.TABLES)])
gc.freeze()
