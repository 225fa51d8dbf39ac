"""Real `carats` processes, each with a home of its own, all ended when the test is."""

import json
import os
import subprocess
import sys
import time


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)
    return found


def result_of(process):
    output, errors = process.communicate(timeout=120)
    assert "Traceback" not in errors, errors
    assert output, errors
    return json.loads(output)


class Processes:
    def __init__(self, folder, python=(sys.executable,)):
        self.folder, self._python, self._started = folder, python, []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            self.kill(process)

    def start(self, *words, **options):
        return self.python("-m", "carats", *words, **options)

    def python(self, *words, home="home", env=None, stdin=subprocess.DEVNULL, python=(), **options):
        process = subprocess.Popen(
            [*(python or self._python), *map(str, words)],
            cwd=self.folder,
            env=os.environ | {"CARATS_HOME": str(self.folder / home)} | (env or {}),
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )
        self._started.append(process)
        return process

    def run(self, *words, **options):
        process = self.start(*words, **options)
        output, errors = process.communicate(timeout=120)
        return subprocess.CompletedProcess(words, process.returncode, output, errors)

    def host(self, *words, port=0, home="host", **options):
        """A headless host on loopback, and its address."""
        process = self.start(
            "host",
            "--headless",
            "--bind",
            "127.0.0.1",
            "--port",
            port,
            *words,
            home=home,
            **options,
        )
        line = process.stdout.readline()
        assert line.startswith("listening on 127.0.0.1:"), process.stderr.read()
        return process, line.split()[-1]

    def bot(self, address, name, players, *words, **options):
        table = ("--table", "t", "--players", players, "--json")
        return self.start("bot", address, "--name", name, *table, *words, home=name, **options)

    def files(self, home, pattern):
        return sorted((self.folder / home).glob(f"*/{pattern}"))

    def has_joined(self, name):
        return any(name.encode() in log.read_bytes() for log in self.files("host", "*.carats"))

    def logged(self, home):
        """How many bytes of log a process has written."""
        return sum(path.stat().st_size for path in self.files(home, "*.carats"))

    @staticmethod
    def kill(process):
        process.kill()
        process.wait()
        process.stdout.close()
        process.stderr.close()
