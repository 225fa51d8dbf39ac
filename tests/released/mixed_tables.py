"""Whole games between an installed release and this checkout, in every mix of host and seats.

`.ci/play-with-release` installs the release, and gives its Python as the one argument.
"""

import subprocess
import sys
import tempfile
from itertools import combinations_with_replacement, product
from pathlib import Path

from tests.support.processes import Processes, result_of, wait_for
from tests.support.table import NAMES

VERSIONS = ("released", "new")
CODE = "GEM-7K2M-Q9XD-4TBH"


def play(processes, pythons, host, seats, password):
    """The first of the seats opens the table."""
    env = {"CARATS_PASSWORD": password} if password else {}
    flags = ["--password"] if password else []
    _, address = processes.host(*flags, python=pythons[host], env=env)
    versions, bots = dict(zip(NAMES, seats, strict=False)), {}
    for name, version in versions.items():
        options = ("--extensions", "all", "--strategy", "random")
        bots[name] = processes.bot(address, name, 3, *options, python=pythons[version], env=env)
        wait_for(lambda name=name: processes.has_joined(name) or bots[name].poll() is not None)
    results = {name: result_of(bot) for name, bot in bots.items()}
    assert [bot.returncode for bot in bots.values()] == [0, 0, 0], results

    def audit(version, home):
        logs = processes.files(home, "*.carats")
        return result_of(processes.start("audit", "--json", *logs, python=pythons[version]))

    as_released = audit("released", "host")
    assert as_released["verdict"] == "fair", as_released
    as_new = audit("new", "host")
    assert as_new["proven"] == [name for name, version in versions.items() if version == "new"]
    assert as_new.items() >= as_released.items(), (as_new, as_released)
    for name, version in versions.items():
        assert results[name] == (as_new if version == "new" else as_released), name
        if version == "new":
            assert audit("released", name) == as_released, name


def is_refused(processes, python, address, words, env, reason):
    """Each way in ends at once with that reason, and leaves nothing at the host."""
    for command in (("bot", "--players", 3), ("join", "--name", "Ada"), ("watch",)):
        run = processes.run(*command, address, *words, python=python, env=env)
        assert (run.returncode, reason in run.stderr) == (2, True), run
        assert "Traceback" not in run.stderr, run
    assert not processes.files("host", "*.carats")


def released_guest_at_a_private_host(processes, pythons, password):
    _, address = processes.host("--code", CODE)
    env = {"CARATS_PASSWORD": password}
    is_refused(processes, pythons["released"], address, (), env, "this host is private")


def code_holder_at_a_released_host(processes, pythons, password):
    flags, env = ["--password"] * bool(password), {"CARATS_PASSWORD": password}
    _, address = processes.host(*flags, python=pythons["released"], env=env)
    is_refused(processes, pythons["new"], address, ("--code", CODE), {}, "is not private")


def hand_over(processes, pythons, host, how):
    """Ada, who is new, leaves her seat to a bot or to Di. Bo is released, and Cy is new."""
    _, address = processes.host(python=pythons[host])
    bots = []
    for name, version in (("Bo", "released"), ("Cy", "new")):
        bots.append(processes.bot(address, name, 3, python=pythons[version]))
        wait_for(lambda name=name: processes.has_joined(name))

    def person(name, words, lines):
        options = ("--name", name, "--pace", 0)
        process = processes.start(*words, *options, home=name, stdin=subprocess.PIPE)
        output, errors = process.communicate("\n".join(lines) + "\n", timeout=120)
        assert process.returncode == 0, (output, errors)
        return output

    leaving = ["ready", "auto", "auto", f"handover {how}", "yes", "quit"]
    said = person("Ada", ("join", address, "--table", "t"), leaving)
    if how == "code":
        line = next(line for line in said.splitlines() if "--seat" in line)
        person("Di", line.split()[1:], ["auto"] * 100)
    as_released, as_new = map(result_of, bots)
    assert as_released["verdict"] == "fair" and as_new.items() >= as_released.items(), as_released
    assert [(each["name"], each["to"]) for each in as_new["handovers"]] == [("Ada", how)]
    logs = processes.files("host", "*.carats")
    audit = processes.start("audit", "--json", *logs, python=pythons["released"])
    assert result_of(audit) == as_released


def main(released_python):
    pythons = {"released": [released_python], "new": [sys.executable]}
    meetings = (released_guest_at_a_private_host, code_holder_at_a_released_host)
    for meet, password in product(meetings, ("", CODE)):
        print(f"{meet.__name__.replace('_', ' ')}, password {password!r}: ", end="", flush=True)
        with tempfile.TemporaryDirectory() as folder, Processes(Path(folder)) as processes:
            meet(processes, pythons, password)
        print("refused")
    guests = combinations_with_replacement(VERSIONS, 2)
    for host, opener, others, password in product(VERSIONS, VERSIONS, guests, ("", "sesame")):
        seats = (opener, *others)
        print(f"{host} host, seats {', '.join(seats)}, password {password!r}: ", end="", flush=True)
        with tempfile.TemporaryDirectory() as folder, Processes(Path(folder)) as processes:
            play(processes, pythons, host, seats, password)
        print("fair")
    for host, how in product(VERSIONS, ("bot", "code")):
        print(f"{host} host, a released seat, `handover {how}`: ", end="", flush=True)
        with tempfile.TemporaryDirectory() as folder, Processes(Path(folder)) as processes:
            hand_over(processes, pythons, host, how)
        print("fair")


if __name__ == "__main__":
    main(sys.argv[1])
