"""Lists a person's past games as text, JSON or CSV, for `carats games` and the home screen."""

import csv
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from carats.client.reports import review
from carats.client.reports.history import PastGame
from carats.client.text import keywords, phrases, results
from carats.client.text.typeset import columns
from carats.messages import Message, Plural, Text, clauses, joined, listed
from carats.protocol.audit import Verdict
from carats.strategies import LEVELS

_FORMULA_STARTS = ("=", "+", "-", "@")
_TREND_GAMES = 8


def _wins_by_level(games: Sequence[PastGame]) -> dict[str | None, list[bool]]:
    """Say which fair solo games were won against each level, easiest first and unknown last."""
    wins: dict[str | None, list[bool]] = {level: [] for level in (*LEVELS, None)}
    for game in games:
        if game.you and game.summary.is_solo and game.summary.verdict is Verdict.FAIR:
            wins[game.level if game.level in LEVELS else None].append(game.you.has_won)
    return {level: won for level, won in wins.items() if won}


def to_json(games: Sequence[PastGame]) -> dict[str, Any]:
    """Return what `carats games --json` prints."""
    wins = _wins_by_level(games).items()
    record = [{"level": level, "games": len(won), "wins": sum(won)} for level, won in wins]
    return {"games": list(map(game_json, games)), "record": record}


def game_json(game: PastGame) -> dict[str, Any]:
    return {
        "number": game.number,
        "when": game.when.isoformat(),
        "table": game.summary.table,
        "logs": [str(log) for log in game.logs],
        "you": game.you.name if game.you else None,
        "with": game.others,
        "place": game.you.rank if game.you else None,
        "score": game.you.score if game.you else None,
        "winners": game.summary.winners,
        "verdict": game.summary.verdict.value,
        "solo": game.summary.is_solo,
        "level": game.level,
        "handovers": [
            {"name": player.name, "to": player.handed_to, "taken_by": player.taken_by}
            for player in game.summary.players
            if player.handed_to
        ],
    }


def lines(games: Sequence[PastGame]) -> list[Text]:
    """Return the text that `carats games` prints."""
    if not games:
        return [Message("There is no game here yet. `carats play` starts one.")]
    told: list[Text] = [*_rows(games), "", *record_lines(games)]
    told += progress_lines(review.progress(games))
    if not all(game.is_seat_known for game in games):
        told.append(Message("? means that the log does not say which seat was yours: add --name."))
    return [*told, Message("`carats replay 1` goes through the latest game.")]


def _rows(games: Sequence[PastGame]) -> list[Message]:
    """Return a heading, and a line for each game. The names come last, since they may run on."""
    heading = ["", Message("when"), Message("verdict"), Message("place"), Message("score")]
    table: list[list[object]] = [heading]
    for game in games:
        when = phrases.day_and_time(game.when)
        table.append([game.number, when, _verdict(game), *_standing(game)])
    company = [Message("with"), *map(_company, games)]
    return [joined("  ", pair) for pair in zip(columns(table, left=4), company, strict=True)]


def gist(game: PastGame) -> Message:
    """Describe one game in a few words, for a menu."""
    company = _company(game)
    if game.you is None or game.you.rank is None:
        return Message("{verdict}: {company}", verdict=_verdict(game), company=company)
    place, score = _standing(game)
    if game.summary.is_solo and game.level:
        company = _describe_bots(game.level)
    return Message(
        "{place}, score {score}, with {company}", place=place, score=score, company=company
    )


def record_lines(games: Sequence[PastGame]) -> list[Message]:
    """Tell how many solo games the person has won against each level of bots."""
    return [
        Plural(
            "Against {bots}: won {wins} of {count} game.",
            "Against {bots}: won {wins} of {count} games.",
            len(won),
            wins=sum(won),
            bots=_describe_bots(level),
        )
        for level, won in _wins_by_level(games).items()
    ]


def progress_lines(progress: review.Progress) -> list[Message]:
    """Tell a person's rating beside those of the bots, and the trend of the points they lose."""
    if progress.rating is None:
        return []
    levels = (joined(" ", [keywords.LEVELS[name], n]) for name, (n, _) in review.LEVELS.items())
    rating = {"levels": joined(", ", levels), **progress.rating._asdict()}
    lost = joined(", ", progress.lost[-_TREND_GAMES:])
    return [
        Message("Your rating: {value}, give or take {error}. Bots: {levels}.", **rating),
        Message("Points lost per game, latest last: {points}.", points=lost),
    ]


def _describe_bots(level: str | None) -> Message:
    if level is None:
        return Message("bots of an unknown level")
    return Message("{level} bots", level=keywords.LEVELS.get(level, level))


def _verdict(game: PastGame) -> Message:
    """Return a game's verdict, or "handed over" if its log ends because the person went home."""
    if game.summary.verdict is Verdict.UNFINISHED and game.you and game.you.handed_to:
        return Message("handed over")
    return results.VERDICT_WORDS[game.summary.verdict]


def _standing(game: PastGame) -> tuple[Text, Text]:
    """Return the cells for the person's place and score."""
    if game.was_watched:
        return Message("watched"), "-"
    if not game.is_seat_known:
        return "?", "?"
    if game.you is None or game.you.rank is None:
        return "-", "-"
    place = Message("{place} of {seats}", place=game.you.rank, seats=len(game.summary.players))
    return place, str(game.you.score)


def _company(game: PastGame) -> Message:
    """Say who else played in a game."""
    names, winners = listed(game.others), game.summary.winners
    if game.you is None and winners:
        names = Message("{names}; won by {winners}", names=names, winners=listed(winners))
    elif game.level:
        names = Message("{names} ({bots})", names=names, bots=_describe_bots(game.level))
    return clauses([names, *game.summary.handovers])


def print_csv(keys: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Print these keys of each row as CSV, under a heading. `carats ledger` uses it too.

    All text is quoted, so that a spreadsheet which splits at semicolons keeps a name in one cell.
    """
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(keys)
    writer.writerows([_cell(row[key]) for key in keys] for row in rows)


def _cell(value: object) -> object:
    """Return a value as a number or as text. An apostrophe keeps text from being a formula."""
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, list):
        value = ", ".join(value)
    if not isinstance(value, str):
        return value
    is_formula = unicodedata.normalize("NFKC", value).lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value
