"""Child processes and workers that never outlive this process, and the handling of signals."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from threading import Thread
from types import FrameType

# 61 is the most that `ProcessPoolExecutor` can wait for on Windows.
MOST_WORKERS = 61 if sys.platform == "win32" else 256


def cores() -> int:
    """Return how many worker processes can run at once on this machine."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MOST_WORKERS)


def child_environment() -> dict[str, str]:
    """Return the environment for somebody else's program, which is ours without the password."""
    return {name: value for name, value in os.environ.items() if name != "CARATS_PASSWORD"}


class ProcessTree:
    """A child with pipes for its input and output, and all the processes that it starts.

    They end on `kill`, or when this process does, however it dies. Ctrl-C does not reach them.
    `quiet` discards their standard error.
    """

    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], *, quiet: bool = False
    ) -> None:
        start = partial(
            subprocess.Popen[bytes],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            env=environment,
        )
        with ExitStack() as ending:
            if sys.platform == "win32":
                job = ending.enter_context(closing(win32.Job()))
                flags = subprocess.CREATE_NEW_PROCESS_GROUP | win32.CREATE_SUSPENDED
                self.child = start([_with_extension(command[0]), *command[1:]], creationflags=flags)
                job.add_and_resume(self.child.pid)
            else:
                self.child = start(command, process_group=ending.enter_context(_process_group()))
            self._ending = ending.pop_all()

    def kill(self) -> None:
        """End the child and all that it started. It does no harm to call this again."""
        self._ending.close()
        self.child.kill()
        self.child.wait()


if sys.platform == "win32":
    from carats.server.system import win32

    def _with_extension(program: str) -> str:
        """Find a program as a shell would, such as `npx.cmd` for `npx`."""
        extensions = os.environ.get("PATHEXT", ".EXE;.BAT;.CMD").split(";")
        found = (shutil.which(program + extension) for extension in extensions)
        return os.path.normpath(next(filter(None, found), program))

else:

    @contextmanager
    def _process_group() -> Iterator[int]:
        """Provide the number of a process group that ends with the block, or with this process."""
        # This shell leads a new process group, and kills it when our end of its pipe closes.
        script = "read -r line; kill -s KILL 0"
        leader = subprocess.Popen(["/bin/sh", "-c", script], stdin=subprocess.PIPE, process_group=0)
        try:
            yield leader.pid
        finally:
            # The leader is not reaped yet, so its number cannot have passed to another group.
            # macOS refuses with EPERM if all of the group are dead already.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(leader.pid, signal.SIGKILL)
            leader.communicate()


# Handling a signal for the length of a block. `loop.add_signal_handler` is for Unix alone.

# By default these end a process or stop it, and leave its terminal as it was set.
ENDING: tuple[signal.Signals, ...]
STOP: signal.Signals | None
CONTINUE: signal.Signals | None
if sys.platform == "win32":
    ENDING, STOP, CONTINUE = (signal.SIGBREAK,), None, None
else:
    ENDING = (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
    STOP, CONTINUE = signal.SIGTSTP, signal.SIGCONT


@contextmanager
def handling(
    kind: signal.Signals, handler: Callable[[int, FrameType | None], object] | signal.Handlers
) -> Iterator[None]:
    """Handle a signal until the block ends. On Windows, Ctrl-Break counts as SIGTERM."""
    with ExitStack() as restore:
        restore.callback(signal.signal, kind, signal.signal(kind, handler))
        if sys.platform == "win32" and kind == signal.SIGTERM and callable(handler):
            before = signal.signal(signal.SIGBREAK, lambda _, frame: handler(kind, frame))
            restore.callback(signal.signal, signal.SIGBREAK, before)
        yield


def act_by_default(kind: signal.Signals, *, whole_job: bool = False) -> None:
    """End or stop this process, or its shell's whole job, as the signal does without a handler."""
    with handling(kind, signal.SIG_DFL):
        if whole_job:
            os.kill(0, kind)
        else:
            signal.raise_signal(kind)


# A pool of worker processes that never outlive us.


@contextmanager
def pool(workers: int) -> Iterator[Executor]:
    """Provide a process pool whose workers all end at once if the block raises an exception."""
    import multiprocessing  # It is slow to load, and most commands need no pool.
    from concurrent.futures import ProcessPoolExecutor

    # A forked worker would inherit the lifeline, and so keep itself alive.
    context = multiprocessing.get_context("spawn")
    watched, lifeline = context.Pipe(duplex=False)
    with (
        ProcessPoolExecutor(workers, context, _initialise_worker, (watched.recv,)) as executor,
        watched,
        lifeline,
    ):
        yield executor
        executor.shutdown()


def _initialise_worker(wait_for_parent: Callable[[], object]) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            wait_for_parent()
        os._exit(1)

    # Ctrl-C is the parent's to act on. A handler, unlike SIG_IGN, is not inherited by bots.
    signal.signal(signal.SIGINT, lambda *_: None)
    Thread(target=end_with_parent, daemon=True).start()
