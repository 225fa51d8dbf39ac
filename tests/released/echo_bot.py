"""An `exec:` bot that gives a transcript's answers, and keeps what it is sent.

Usage: echo_bot.py TRANSCRIPT HEARD. Each line of a transcript is `>` for Carats or `<` for the bot,
a space, and the line as it was sent. Each of the bot's processes carries on where the last ended.
"""

import sys
from pathlib import Path

transcript, heard = map(Path, sys.argv[1:])
lines = transcript.read_bytes().splitlines(keepends=True)
questions = [number for number, line in enumerate(lines) if line.startswith(b">")]
with heard.open("a+b", buffering=0) as record:
    asked = len(heard.read_bytes().splitlines())
    for number, question in zip(questions[asked:], sys.stdin.buffer, strict=False):
        record.write(question)
        for line in lines[number + 1 : number + 2]:
            if line.startswith(b"<"):
                sys.stdout.buffer.write(line[2:])
                sys.stdout.buffer.flush()
