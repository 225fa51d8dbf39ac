"""The commands that go over one past game.

`carats replay` shows it on the screen, as text or as a web page. `carats review` prints the
judgement of one player's moves, as text or as JSON.
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from carats.client.commands import EXIT_USAGE, Command
from carats.client.commands.parser import add_logs_argument
from carats.client.reports import history, log_files, replay_text, review
from carats.client.reports.analysis import Story, story_of
from carats.client.storage import paths
from carats.client.system import console
from carats.client.text import results
from carats.client.ui.input import notation
from carats.client.ui.plain import questions
from carats.errors import CaratsError, unknown
from carats.messages import Message, sentences, word, worded
from carats.protocol.audit import Report
from carats.server.system import event_loop

DESCRIPTION = Message(
    "Go through a game with all cards face up, or write it as a page to share. In a terminal, "
    "step with the arrow keys; anywhere else the whole game is printed."
)
_LOGS = Message("one table's logs, or a game's number (default: latest game)")


def configure(parser: argparse.ArgumentParser) -> None:
    add_logs_argument(parser, word(_LOGS))
    parser.add_argument(
        "--plain", action="store_true", help=worded("print the game, even in a terminal")
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument(
        "--html", type=Path, metavar=worded("FILE"), help=worded("write a self-contained page")
    )
    form.add_argument(
        "--seat", metavar=worded("NAME"), help=worded("show only what this player saw")
    )


def run(args: argparse.Namespace) -> int:
    return _run(_run_replay, args)


def _run(show: Callable[[Report, argparse.Namespace], None], args: argparse.Namespace) -> int:
    """Audit the game that the arguments name, and show it."""
    files = history.find_logs(args.logs)
    games = list(files.games()) if len(files) == 1 else []
    # A table that was started twice has two games. By default, the person's own comes first.
    if (count := max(len(files), len(games) if args.logs else 0)) > 1:
        raise CaratsError(
            Message("these logs are of {count} tables: replay one at a time", count=count)
        )
    log_files.complain(files.unreadable)
    if games:
        show(games[0].report, args)
    return EXIT_USAGE if files.unreadable else 0


def _run_replay(report: Report, args: argparse.Namespace) -> None:
    if args.html:
        from carats.client.reports.html.page import write_page

        write_page(report, args.html)
        written = Message("Wrote {path}", path=paths.shown(args.html))
        questions.tell(results.verdict_line(report), written)
        return
    viewer = None if args.seat is None else _seat_named(report, args.seat)
    if (story := story_of(report)) is None:
        questions.tell(*replay_text.ending(report))
    elif console.has_screen() and not args.plain:
        _step_through(story, viewer)
    else:
        questions.tell(*replay_text.Replay(story, viewer).transcript())


def _step_through(story: Story, viewer: int | None) -> None:
    from carats.client.storage import preferences
    from carats.client.ui.screen.screen_front import ScreenFront

    async def show() -> None:
        front = ScreenFront(preferences.load())
        await front.run(front.show_replay(story, viewer, _own_seat(story)))

    event_loop.run(show())


def _seat_named(report: Report, typed: str) -> int:
    """Return the seat that was typed, by its name in any letter case, or else by its colour."""
    if report.state is None:
        raise CaratsError(Message("no game starts in this log, so it has no seats"))
    if seats := notation.seats_called(typed, report.state, colour_first=False):
        return seats[0]
    raise CaratsError(unknown(Message("unknown player"), typed, report.state.names))


def _own_seat(story: Story) -> int:
    """Return the seat that was played from this home, or else the first person's."""
    own, seated = review.own_seat(story), story.report.referee.seated
    return min(range(len(seated)), key=lambda seat: (seat != own, seated[seat].bot))


def _configure_review(parser: argparse.ArgumentParser) -> None:
    add_logs_argument(parser, word(_LOGS))
    add = parser.add_argument
    add("--seat", metavar=worded("NAME"), help=worded("review this player (default: you)"))
    add("--json", action="store_true", help=worded("print the review as JSON"))


def _run_review(report: Report, args: argparse.Namespace) -> None:
    if (story := story_of(report)) is None:
        raise CaratsError(Message("no game starts in this log, so it has no seats"))
    seat = _own_seat(story) if args.seat is None else _seat_named(report, args.seat)
    reviewed = review.of_seat(story, seat)
    if args.json:
        print(json.dumps(_review_to_json(story, reviewed)))
        return
    questions.tell(*replay_text.review_lines(story.state, reviewed))
    for each in reviewed.mistakes:
        questions.tell("", sentences(Message("Sale {n}.", n=each.sale), review.mistake_words(each)))
    if par := review.par(story, seat):
        questions.tell("", review.par_words(par))


def _review_to_json(story: Story, reviewed: review.Review) -> dict[str, object]:
    par = review.par(story, reviewed.seat)
    return {
        "name": story.state.names[reviewed.seat],
        "score": reviewed.score,
        "par": par and par.value,
        "par_error": par and par.error,
        "parts": [{"name": part.name, "points": part.points} for part in reviewed.parts],
        "lost": reviewed.lost,
        "decisions": [
            {
                "sale": each.sale,
                "move": str(review.move_words(each.view, each.move)),
                "better": each.better and str(review.move_words(each.view, each.better)),
                "loss": each.loss,
                "marked": each.is_marked,
                "reason": str(each.reason),
            }
            for each in reviewed.decisions
        ],
        "redrawn": [str(story.state.colours[seat]) for seat in sorted(story.state.redrawn)],
        "stop": reviewed.stop and str(reviewed.stop),
    }


_REVIEW = Message(
    "Judge each move of a finished game by what its player knew then, and split the score "
    "into skill and luck."
)
COMMANDS = {"review": Command(_REVIEW, _configure_review, partial(_run, _run_review))}
