"""What the costliest logs and frames within the limits take."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import count, repeat

from carats.protocol import audit
from carats.protocol.wire import encoding, limits, records
from carats.protocol.wire.entries import Signer
from carats.protocol.wire.errors import Malformed
from tests.bench.figures import Figure, medians
from tests.support.files import RELEASED

FAIR = (RELEASED / "fair.carats").read_bytes()


def chat(filler):
    table, signer = audit.read_copy("", FAIR).table, Signer(bytes(32))
    return (records.encode(signer.sign(table, "chat", [n, filler]).raw) for n in count())


FILLINGS = {
    "empty records": lambda: repeat(records.encode(b"") * 1000),
    "the most entries": lambda: chat(bytes(285)),
    "entries of empty maps": lambda: chat([{}] * 24_000),
}


def cost_of_audit(filling, size):
    """CPU seconds and peak bytes."""
    with tempfile.NamedTemporaryFile(suffix=".carats") as log:
        log.write(FAIR)
        while log.tell() < size - limits.FRAME_BYTES:
            log.write(next(filling))
        log.flush()
        command = [sys.executable, "-m", "carats", "audit", log.name]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode in (0, 1), "the log was refused"
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def logs():
    for name, filling in FILLINGS.items():
        quarter, _ = cost_of_audit(filling(), limits.LOG_BYTES // 4)
        full, peak = cost_of_audit(filling(), limits.LOG_BYTES)
        yield Figure(
            f"audit of 128 MiB of {name}",
            f"{full:.1f} s, {peak / 10**6:.0f} MB",
            f"a quarter of it {quarter:.1f} s, so {full / quarter:.1f}x",
            "600 MB, and at most 6x",
            peak <= 600 * 10**6 and full <= 6 * quarter,
        )


def frames():
    def decoding(data):
        def decode():
            with suppress(Malformed):
                encoding.unpack(data)

        return decode

    nested, flat = medians(
        decoding((b"\xdc\x7f\x00" * 1000).ljust(limits.FRAME_BYTES, b"\0")),
        decoding(encoding.pack([0] * (limits.FRAME_BYTES - 3))),
    )
    yield Figure(
        "a frame of nested array headers",
        f"{nested * 1000:.2f} ms",
        f"a flat array {flat * 1000:.2f} ms",
        "no more",
        nested <= flat,
    )
