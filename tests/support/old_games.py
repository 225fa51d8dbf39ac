"""The seat files of a whole table that release 1 left in mid-game, to put into homes."""

import os
import shutil
import time

from tests.support.files import RELEASED

# Ada hosted with a password and the house bot Mona; Bo joined; Cy is a `carats bot`.
TABLE = RELEASED / "table"
HOST = "host --bind 127.0.0.1 --name Ada --pace 0 --level easy"


def restore(launch, *homes):
    for who in homes:
        shutil.copytree(TABLE / who, launch.folder / who / "seats", copy_function=shutil.copy)


def seat_files(launch, who):
    return sorted((launch.folder / who / "seats").glob("*.seat"))


def age_by_a_week(launch, who):
    for path in seat_files(launch, who):
        os.utime(path, (time.time() - 7 * 86400,) * 2)


def address_of(host):
    return host.see(r"^listening on (127.0.0.1:\d+)")[1]


def headless(launch, port=0):
    host = launch.piped("relay", f"host --headless --bind 127.0.0.1 --port {port}")
    return host, address_of(host)
