"""Making and checking proofs away from the event loop, on all cores."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from weakref import WeakValueDictionary

from carats.protocol.crypto.work import Job
from carats.server.system.processes import cores

# Threads are enough, as `cryptography` frees the interpreter while it multiplies.
_threads = ThreadPoolExecutor(cores(), thread_name_prefix="proofs")
# Sessions with the same job take turns, so the first does the work and the rest find its result.
_locks = WeakValueDictionary[tuple[asyncio.AbstractEventLoop, bytes], asyncio.Lock]()


class JobRunner:
    def __init__(
        self, on_done: Callable[[], None], on_error: Callable[[BaseException], None]
    ) -> None:
        self._on_done, self._on_error = on_done, on_error
        self._running: dict[bytes, asyncio.Task[None]] = {}

    def run_only(self, jobs: Iterable[Job]) -> None:
        """Start those of these that are not running, and cancel all others."""
        wanted = {job.id: job for job in jobs}
        for job_id in self._running.keys() - wanted.keys():
            self._running.pop(job_id).cancel()
        for job in wanted.values():
            if job.id not in self._running:
                self._running[job.id] = asyncio.create_task(self._run(job))

    async def _run(self, job: Job) -> None:
        try:
            await _finish(job)
            del self._running[job.id]
            self._on_done()
        except Exception as error:
            self._on_error(error)


async def _finish(job: Job) -> None:
    loop = asyncio.get_running_loop()
    async with _locks.setdefault((loop, job.id), asyncio.Lock()):
        with suppress(StopIteration):
            work = job.start()
            pieces = next(work)
            while True:
                results = (loop.run_in_executor(_threads, piece) for piece in pieces)
                pieces = work.send(await asyncio.gather(*results))
