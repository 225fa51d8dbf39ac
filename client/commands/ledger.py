"""The command `carats ledger`, which adds up an evening or a league of games."""

import argparse
import json
import re
import sys
import unicodedata
from calendar import monthrange
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal

from carats.client.commands import EXIT_USAGE, arguments
from carats.client.commands.parser import add_logs_argument
from carats.client.reports import games_text, history, log_files
from carats.client.reports.history import History
from carats.client.reports.ledger import EveningGame, Evenings, Ledger
from carats.client.session import visits
from carats.client.text import keywords, phrases
from carats.client.text.keywords import Keyword
from carats.errors import CaratsError, unknown
from carats.messages import Message, unaccented, word, worded
from carats.protocol.wire.text import folded, printable

DESCRIPTION = Message(
    "Add up an evening: games, wins, points, shark balances and the payments that settle them. "
    "With no LOG, it is your latest evening with other people, as the screen counted it; "
    "--since and --with make a league of several. Every log is audited, and a table counts "
    "once."
)


def configure(parser: argparse.ArgumentParser) -> None:
    add_logs_argument(parser, worded("logs, folders or numbers of games"))
    add = parser.add_argument
    add(
        "--since",
        type=lambda typed: read_date(typed, date.today()),
        metavar=worded("DATE"),
        help=worded("all your games from this day on"),
    )
    add(
        "--with",
        dest="company",
        action="append",
        default=[],
        type=arguments.name,
        metavar=worded("NAME"),
        help=worded("all your games with this player; it can be repeated"),
    )
    add("--solo", action="store_true", help=worded("count games alone against bots too"))
    # Provisional games always count, which is what this option asked for in release 1.1.
    add("--partial", action="store_true", help=argparse.SUPPRESS)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--json", action="store_true", help=worded("print the ledger as JSON"))
    add("--csv", action="store_true", help=worded("print the standings for a spreadsheet"))


def run(args: argparse.Namespace) -> int:
    visits.complete_logs(args.logs)
    return _ledger_from_logs(args) if args.logs else _ledger_from_history(args)


def _ledger_from_logs(args: argparse.Namespace) -> int:
    if args.since or args.company:
        raise CaratsError(Message("--since and --with choose among your own games: name no log"))
    files = history.find_logs(args.logs)
    games = [EveningGame(s.table, s, logs) for logs, s in files.described(log_files.summarize_game)]
    if games:
        started = (g.table for g in games if g.table and g.summary and not g.summary.is_mere_lobby)
        # The ledger passes over what it has seen, so `games` adds only those of no evening.
        _print_ledger(Ledger([*Evenings(games, {}).of(started), games], files.unreadable), args)
    log_files.complain(files.unreadable)
    return EXIT_USAGE if files.unreadable else 0


def _ledger_from_history(args: argparse.Namespace) -> int:
    past, is_league = History(), bool(args.since or args.company)
    evenings = _league(past, args) if is_league else [past.latest_evening(solo=args.solo)]
    days = [day for evening in evenings for day in past.days(evening)]
    _print_ledger(Ledger(evenings), args, _title(days, args.solo, is_league))
    log_files.complain(past.unreadable)
    return 0


def _print_ledger(ledger: Ledger, args: argparse.Namespace, *title: Message) -> None:
    if args.json:
        print(json.dumps(ledger.to_json()))
    elif args.csv:
        rows = ledger.to_json()["players"]
        for row in rows:
            row |= {key: row[key] and Decimal(row[key]) for key in ("balance", "due")}
        games_text.print_csv(("name", "bot", "games", "wins", "points", "balance", "due"), rows)
        for line in (*ledger.caveats(), *(game.message for game in ledger.left_out)):
            print(word(line), file=sys.stderr)
    else:
        print("\n".join(map(word, [*title, *ledger.lines()])))


def _league(past: History, args: argparse.Namespace) -> list[list[EveningGame]]:
    """Choose games by day and by company. A game with no log goes with the rest of its evening."""
    evenings, wanted = past.evenings(solo=args.solo), set(map(folded, args.company))
    known = _who_played(game for evening in past.evenings(solo=True) for game in evening)
    for name in args.company:
        if known and folded(name) not in known:
            raise CaratsError(unknown(Message("no game with"), name, sorted(known.values())))
    league = []
    for evening in evenings:
        dated = zip(evening, past.days(evening), strict=True)
        games = [game for game, day in dated if day >= (args.since or date.min)]
        if wanted <= _who_played(evening).keys():
            league.append([g for g in games if not g.summary or wanted <= _who_played([g]).keys()])
    return league


def _who_played(games: Iterable[EveningGame]) -> dict[str, str]:
    players = (player for game in games if game.summary for player in game.summary.players)
    return {folded(player.name): player.name for player in players}


def _title(days: list[date], solo: bool, is_league: bool) -> Message:
    if not days:
        if solo:
            return Message("There is no such game here. `carats games` lists yours.")
        return Message("There is no such game with other people. --solo counts those with bots.")
    first, last = phrases.day(min(days)), phrases.day(max(days))
    if is_league:
        return Message("Your games from {first} to {last}.", first=first, last=last)
    return Message("The evening of {day}.", day=first)


# Reading `--since`: a date as people write it, in English or in the player's language.
#
# What is typed is first reduced to English words and numbers. Those either count back from today,
# or fit one of a few formats of `strptime`.

_MONTHS = (
    Keyword("january"),
    Keyword("february"),
    Keyword("march"),
    Keyword("april"),
    Keyword("may"),
    Keyword("june"),
    Keyword("july"),
    Keyword("august"),
    Keyword("september"),
    Keyword("october"),
    Keyword("november"),
    Keyword("december"),
)
_WEEKDAYS = (
    Keyword("monday"),
    Keyword("tuesday"),
    Keyword("wednesday"),
    Keyword("thursday"),
    Keyword("friday"),
    Keyword("saturday"),
    Keyword("sunday"),
)
_DAYS_IN = {Keyword("day"): 1, Keyword("week"): 7}
_MONTHS_IN = {Keyword("month"): 1, Keyword("year"): 12}
_DAYS_AGO = {Keyword("today"): 0, Keyword("yesterday"): 1}
_LAST = Keyword("last")
_FILLERS = (Keyword("ago"), Keyword("one", "a", "an"), Keyword("the", "of", "st", "nd", "rd", "th"))
_WITH_YEAR = (
    *("%Y %m %d", "%Y %m", "%Y", "%m %Y", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y"),
    *("%Y %B %d", "%Y %B", "%B %Y", "%d %B %Y", "%B %d %Y", "%d %B %y", "%B %d %y"),
)
_WITHOUT_YEAR = ("%d %m", "%m %d", "%d %B", "%B %d", "%B")
# A time of day, and the marks for year, month and day in Chinese, Japanese and Korean.
_IGNORED = re.compile(r"(t|,? (at )?)\d\d?:\d\d(:[\d.]+)?$|[\u5e74\u6708\u65e5\ub144\uc6d4\uc77c]")
_LONGEST = 60


def read_date(typed: str, today: date) -> date:
    """Return the day that was typed. With no year, it is the latest such day.

    A month or a year alone stands for its first day. Raises `CaratsError` if the text is no date,
    or could be either of two.
    """
    found: set[date] = set()
    if len(typed) <= _LONGEST:
        with suppress(ValueError, OverflowError):
            words = _words_in(typed)
            found = _counted_back(words, today) or _on_the_calendar(words, today)
    shown = printable(typed, _LONGEST)
    if not found:
        raise CaratsError(
            Message(
                "'{typed}' is not a date. Write {today}, `3 March`, `friday` or `2 weeks ago`",
                typed=shown,
                today=today,
            )
        )
    first, *others = sorted(found)
    if others:
        raise CaratsError(
            Message(
                "'{typed}' could be {first} or {second}: write the one that you mean",
                typed=shown,
                first=first,
                second=others[0],
            )
        )
    return first


def _words_in(typed: str) -> list[Keyword | str]:
    """Return the keywords and the numbers in a text. Raises `ValueError` for any other word."""
    plain = _IGNORED.sub(" ", unicodedata.normalize("NFKC", typed).lower().strip())
    plain = unaccented(plain).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    plain = re.sub(r"^(\d{4})(\d\d)(\d\d)\b", r"\1 \2 \3", plain)
    names = (*_MONTHS, *_WEEKDAYS)
    every = (*names, *_DAYS_IN, *_MONTHS_IN, *_DAYS_AGO, _LAST, *_FILLERS)
    known = {spelling: each for each in every for spelling in each.english}
    known |= {f"{each.template}s": each for each in (*_DAYS_IN, *_MONTHS_IN)}
    known |= {unaccented(spelling): each for each in every for spelling in each.own}
    words: list[Keyword | str] = []
    for token in re.findall(rf"\d+|(?:{keywords.pattern(known)})\b|[^\W\d_]+", plain):
        begun = (each for each in names if token[2:] and keywords.begins(token, *each))
        if token.isdecimal():
            words.append(f"{int(token):0{len(token)}}")
        elif meant := known.get(token) or next(begun, None):
            words.append(meant)
        else:
            raise ValueError(token)
    return [word for word in words if word not in _FILLERS]


def _counted_back(words: list[Keyword | str], today: date) -> set[date]:
    """Return the day that words such as `friday` or `2 weeks ago` mean, or an empty set."""
    match [word for word in words if word != _LAST]:
        case [Keyword() as day] if day in _DAYS_AGO:
            return {today - timedelta(_DAYS_AGO[day])}
        case [Keyword() as day] if day in _WEEKDAYS:
            days = (today.weekday() - _WEEKDAYS.index(day)) % 7
            return {today - timedelta(days or 7 * (_LAST in words))}
        case [*number, Keyword() as unit] if unit in _DAYS_IN | _MONTHS_IN:
            count = int(" ".join(map(str, number)) or 1)
            if unit in _DAYS_IN:
                return {today - timedelta(count * _DAYS_IN[unit])}
            year, month = divmod(12 * today.year + today.month - 1 - count * _MONTHS_IN[unit], 12)
            return {date(year, month + 1, min(today.day, monthrange(year, month + 1)[1]))}
    return set()


def _on_the_calendar(words: list[Keyword | str], today: date) -> set[date]:
    """Return every day that words such as `3 March` or `4 5 2026` could mean."""
    written = " ".join(str(word) for word in words if word not in _WEEKDAYS)
    found = {_parse_date(written, form) for form in _WITH_YEAR}
    for form in _WITHOUT_YEAR:
        # Leap years are at most eight apart.
        days = (_parse_date(f"{written} {today.year - back}", f"{form} %Y") for back in range(9))
        found.add(next((day for day in days if day and day <= today), None))
    return {day for day in found if day}


def _parse_date(written: str, form: str) -> date | None:
    with suppress(ValueError):
        return datetime.strptime(written, form).date()
    return None
