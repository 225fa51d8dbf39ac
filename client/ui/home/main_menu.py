"""The home menu, which `carats` alone opens, and its submenus for games and settings.

Everything that a player does starts here and comes back here. The menus are drawn by a `Front`, and
`ways_in` turns a choice into a game.
"""

import asyncio
import itertools
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from math import inf
from typing import Any

from carats.client.model import debrief
from carats.client.model.snapshot import Note
from carats.client.play.controller import Controller
from carats.client.play.local_game import Practice
from carats.client.play.settings import login_name
from carats.client.reports import games_text, review
from carats.client.reports.analysis import story_of
from carats.client.reports.history import History, PastGame
from carats.client.reports.html.page import write_page
from carats.client.reports.review import JudgedMove
from carats.client.session import old_seats, visits
from carats.client.session.old_seats import OldSeat
from carats.client.storage import paths, preferences
from carats.client.storage.preferences import Preferences
from carats.client.system import shell
from carats.client.text import keywords, languages, phrases, results
from carats.client.ui import attendance
from carats.client.ui.front import Front, Item, Menu, TextQuestion, ask_until_valid, pick
from carats.client.ui.home.ways_in import WayIn, WaysIn, WentBack
from carats.errors import CaratsError
from carats.items import GEMS
from carats.messages import InContext, Message, Plural, Text, joined, listed, sentences, speak
from carats.protocol.audit import Report, Verdict
from carats.protocol.wire import text
from carats.server.system.event_loop import stop_tasks

_MenuAction = Callable[[], Awaitable[object]]


class Home:
    """The main menu, and whatever lasts from one game to the next."""

    def __init__(self, front: Front, chosen: Preferences) -> None:
        self._front = front
        self._news: list[Note] = []  # For the next menu to show, once.
        self.settings = SettingsMenu(front, chosen, self._news)
        self._background = BackgroundTables()
        self._last: Text | None = None  # The label of the item to come back to.

    async def run(self) -> None:
        """Show the menu again and again, until the person quits."""
        try:
            while await self._do_one():
                pass
        finally:
            await self._background.stop()

    async def _do_one(self) -> bool:
        """Show the menu and do what is chosen. Return False if the person quits."""
        menu = self.menu(await _unfinished_games())
        choice = await self._front.choose(menu)
        self._last = next(item.label for item in menu.items if item.value is choice)
        if choice is None:
            return self._background.is_hosting and not await self._confirm_stop_hosting()
        try:
            with suppress(WentBack):
                await choice()
        except CaratsError as error:
            self._news.append(Note.of_error(error))
        return True

    def menu(self, games: list[OldSeat]) -> Menu[_MenuAction | None]:
        """Build the main menu, given the games that could be continued."""
        chosen = self.settings.chosen
        play = partial(self._sit, WaysIn.play)
        bots = Message("against bots, at level {level}", level=keywords.LEVELS[chosen.level])
        items: list[Item[_MenuAction | None]] = [
            Item(self._run_tutorial, Message("Learn"), Message("a guided game of three minutes")),
            Item(play, Message("Play"), bots),
        ]
        if games:
            count = Plural("{count} unfinished game", "{count} unfinished games", len(games))
            items.append(Item(partial(self._continue_game, games), Message("Continue"), count))
        host, join = (partial(self._play_with_friends, way) for way in (WaysIn.host, WaysIn.join))
        look_back = partial(_browse_past_games, self._front, chosen)
        puzzles = Message("past mistakes, as puzzles")
        own = Message("you are {name}", name=self.settings.name)
        items += [
            Item(host, InContext("a verb", "Host"), Message("open a table for friends")),
            Item(join, Message("Join"), Message("sit down at a friend's table")),
            Item(partial(self._sit, WaysIn.watch), Message("Watch"), Message("follow a table")),
            Item(partial(_practise, self._front), Message("Practice"), puzzles),
            Item(look_back, Message("Past games"), Message("results and replays")),
            Item(self.settings.run, Message("Settings"), own),
            Item(None, Message("Quit")),
        ]
        inbox = [game for game in games if game.is_slow and _awaits_player(game)][:_MOST_IN_INBOX]
        others = _news_of_kept_games([game for game in games if game not in inbox])
        news, self._news[:] = [*self._news, *self._status_notes(), *others], []
        items[:0] = map(self._inbox_item, inbox)
        labels, focus = [item.label for item in items], 0 if chosen.is_new or inbox else 1
        if self._last in labels and not (inbox and self._last == Message("Continue")):
            focus = labels.index(self._last)
        elif not inbox and any(map(_keeps_others_waiting, games)):
            focus = labels.index(Message("Continue"))
        return Menu(Message("Home"), items, news=news, focus=focus, is_main=True)

    def _inbox_item(self, game: OldSeat) -> Item[_MenuAction | None]:
        """Return an item that opens a game that awaits the person, in the usual way."""
        label, detail = game.table_name or game.when, sentences(game.standing, game.title)
        return Item(self._ways_back(game)[0].value, label, detail)

    def _status_notes(self) -> list[Note]:
        if self._background.is_hosting:
            who = listed(self._background.company or [Message("the others")])
            hosting = Message("You are still hosting for {who}. Keep Carats open.", who=who)
            return [Note(hosting, "warning")]
        if self.settings.chosen.is_new and not self._news:
            return [Note(Message("New here? Learn teaches you by playing."), "lesson")]
        return []

    async def _confirm_stop_hosting(self) -> bool:
        warning = Message("Their table stalls until you are back, or one of them hosts it.")
        items = [Item(False, Message("Keep hosting")), Item(True, Message("Quit anyway"))]
        menu = Menu(Message("Others are still at your table"), items, news=[Note(warning)])
        return await self._front.choose(menu) is not False

    async def _run_tutorial(self) -> None:
        if await attendance.teach(self._front, self.settings.name):
            self._mark_not_new()
            self._last = None
            self._news.append(Note(Message("You know the game. Now Play one for real!"), "good"))

    def _mark_not_new(self) -> None:
        if self.settings.chosen.is_new:
            self.settings.change(is_new=False)

    async def _play_with_friends(self, way_in: WayIn) -> None:
        if self.settings.chosen.name or await self.settings.ask_name():
            await self._sit(way_in)

    async def _continue_game(self, games: list[OldSeat]) -> None:
        """Let the person pick an unfinished game, and then go back to it or give it up."""
        listing = [Item(game, game.when, _game_summary(game)) for game in games]
        if not (game := await self._front.choose(Menu(Message("Continue"), listing))):
            return
        items, give_up = self._ways_back(game), partial(self._offer_to_give_up_seat, game)
        items.append(Item(give_up, Message("Give it up"), Message("for good; its log is kept")))
        if choice := await self._front.choose(Menu(game.title, items, news=[Note(game.standing)])):
            await choice()

    def _ways_back(self, game: OldSeat) -> list[Item[_MenuAction]]:
        """Return the menu items that lead back to a game, the usual one first."""
        go_on, own = Message("Go on"), Message("take your seat back")
        host = partial(WaysIn.host_again, game=game)
        rejoin = partial(WaysIn.rejoin, game=game, address=game.address)
        elsewhere = (
            partial(WaysIn.rejoin_elsewhere, game=game),
            Message("Type an address"),
            Message("if the table is hosted elsewhere now"),
        )
        if game.address is None:
            ways = [(partial(WaysIn.play, resume=game.id), go_on, own)]
        elif game.is_over:
            ways = [(rejoin, Message("Go to the table"), Message("to see how it went"))]
        elif self._background.hosts(game.saved.table):
            ways = [(rejoin, go_on, own)]
        elif game.is_host:
            ways = [(host, go_on, Message("host the table again")), elsewhere]
        else:
            ways = [
                (rejoin, go_on, Message("at {address}", address=game.address)),
                elsewhere,
                (host, Message("Host it here"), Message("if nobody else hosts it")),
            ]
        return [Item(partial(self._sit, way), label, detail) for way, label, detail in ways]

    async def _offer_to_give_up_seat(self, game: OldSeat) -> None:
        items = [Item(False, Message("Keep it")), Item(True, Message("Give it up"))]
        menu = Menu(Message("Give it up?"), items, news=[Note(game.loss_on_giving_up, "warning")])
        if await self._front.choose(menu):
            old_seats.give_up(game)
            self._news.append(Note(Message("You have given that game up.")))

    async def _sit(self, way_in: WayIn) -> None:
        """Start a game in this way, and stay at its table until the person leaves."""
        if not (controller := await way_in(WaysIn(self._front, self._news, self.settings.chosen))):
            return
        controller.on_turn.append(self._mark_not_new)
        try:
            await attendance.attend(controller, self._front, owns_terminal=True)
        finally:
            await self._background.take_over(controller)
        if controller.departure.keeps_seat and controller.arrived.is_set():
            kept = Message("Your seat is kept: Continue takes it back.")
            if controller.departure.is_adjourned:
                kept = Message("The game is adjourned. On any day, each of you chooses Continue.")
            self._news.append(Note(kept, "good"))
            self._last = Message("Continue")
        self._news += map(Note, controller.departure.seat_code_lines)


# Tables that the person has left.


class BackgroundTables:
    """The relays and house bots that go on for the others after their owner has left the table."""

    def __init__(self) -> None:
        self._tables: dict[asyncio.Task[None], Controller] = {}

    @property
    def company(self) -> list[str]:
        """The names of the people for whom a table is still hosted."""
        return [name for table in self._running() for name in table.snapshot.company]

    @property
    def is_hosting(self) -> bool:
        return bool(self._running())

    def hosts(self, table: bytes | None) -> bool:
        """Whether the table with this id is one of those that run in the background."""
        return any((own := each.snapshot.table) and own.id == table for each in self._running())

    async def take_over(self, controller: Controller) -> None:
        """Keep hosting a table that the person has left, or close it if nobody needs it."""
        if controller.departure.is_still_needed:
            self._tables[asyncio.create_task(_keep_hosting(controller))] = controller
        else:
            await controller.departure.close()

    async def stop(self) -> None:
        await stop_tasks(self._tables)

    def _running(self) -> list[Controller]:
        return [controller for task, controller in self._tables.items() if not task.done()]


async def _keep_hosting(controller: Controller) -> None:
    try:
        with suppress(CaratsError):  # The others' screens show that their host has gone.
            await controller.departure.host_on(controller.snapshot.company, lambda news: None)
    finally:
        await controller.departure.close()


# The unfinished and adjourned games that the menu offers to continue.

_MOST_NEWS = 2
_MOST_IN_INBOX = 3  # The rest come first under Continue.


async def _unfinished_games() -> list[OldSeat]:
    """Return the person's games as their hosts have them now, without the seats of bots."""

    def own() -> list[OldSeat]:
        found = filter(None, old_seats.every_seat().values())
        return [
            seat for seat in found if not (seat.ticket.strategy or seat.referee.status.is_final)
        ]

    await visits.refresh(games := await asyncio.to_thread(own))
    kept = [game for game in games if not game.is_over or (game.is_fresh and game.referee.game)]
    return sorted(kept, key=lambda game: (not _awaits_player(game), game.deadline or inf))


def _awaits_player(game: OldSeat) -> bool:
    return bool(game.address and (game.is_my_move or game.decision))


def _keeps_others_waiting(game: OldSeat) -> bool:
    return bool(game.address and game.state == "playing" and not game.is_adjourned)


def _news_of_kept_games(games: list[OldSeat]) -> list[Note]:
    """Return how the latest games with other people stand, if their hosts have just said so."""
    told = [game for game in games if game.is_fresh and game.referee.game and not game.is_adjourned]
    return [Note(joined(". ", [game.title, game.standing])) for game in told[:_MOST_NEWS]]


def _game_summary(game: OldSeat) -> Message:
    if game.is_adjourned:
        return Message("adjourned, with {others}", others=listed(game.others))
    if not game.others:
        return Message("an empty lobby")
    return joined(". ", [Message("with {others}", others=listed(game.others)), game.standing])


# Past games, each with its debrief, its replay and its web page.

_PUZZLES = 3  # In a batch.


async def _browse_past_games(front: Front, chosen: Preferences) -> None:
    past = await front.wait(Message("Reading your games…"), asyncio.to_thread(History))
    if past is None:
        return
    if not past.games:
        raise CaratsError(Message("you have no past games yet"))
    items = [
        Item(game, phrases.day_and_time(game.when), games_text.gist(game)) for game in past.games
    ]
    rating = asyncio.to_thread(review.progress, past.games)
    told = games_text.record_lines(past.games)
    if progress := await front.wait(Message("Reviewing your games…"), rating):
        told += games_text.progress_lines(progress)
    news, focus = [*map(Note, told)], 0
    while game := await front.choose(Menu(Message("Past games"), items, news=news, focus=focus)):
        focus = past.games.index(game)
        if report := await front.wait(Message("Checking the log…"), asyncio.to_thread(game.report)):
            await _show_game(front, game, report, chosen)


def _outcome(report: Report, seat: int | None) -> Message:
    """Return a past game's verdict, unless its log ends early because this person handed over."""
    was_handed_over = seat is not None and report.referee.handovers.of_seat(seat)
    if was_handed_over and report.verdict is Verdict.UNFINISHED:
        return Message("You handed your seat over and left. Those who stayed have the result.")
    return results.verdict_line(report)


async def _show_game(front: Front, game: PastGame, report: Report, chosen: Preferences) -> None:
    seat = game.summary.players.index(game.you) if game.you else None
    story, news = story_of(report), [Note(_outcome(report, seat))]

    async def open_page() -> None:
        page = game.logs[0].with_suffix(".html")
        write_page(report, page)
        shell.show(page)
        written = Message("The page is {path}", path=paths.shown(page))
        news[1:] = [Note(written, "good"), Note(shell.OPENING)]

    items: list[Item[_MenuAction]] = []
    if story and (told := debrief.of_past_game(story, seat)):
        why = Message("why the game went as it did")
        items.append(Item(partial(front.show_debrief, told, report), Message("Looking back"), why))
    if story:
        how = Message("go through the game, move by move")
        items.append(Item(partial(front.show_replay, story, seat), Message("Replay"), how))
    if story and seat is not None and (moves := review.of_seat(story, seat).decisions):
        again = partial(_play_on, front, moves, chosen)
        where = Message("from one of your moves, against bots")
        items.append(Item(again, Message("Play on"), where))
    items.append(Item(open_page, Message("Open it in a browser")))
    while look := await front.choose(Menu(games_text.gist(game), items, news=news)):
        await look()


async def _play_on(front: Front, moves: Sequence[JudgedMove], chosen: Preferences) -> None:
    """Let the person pick one of their moves in a past game, and play on from just before it."""
    items = []
    for each in moves:
        words = review.move_words(each.view, each.move)
        if each.is_marked:
            words = Message("mistake: {move}", move=words)
        items.append(Item(each.view, Message("Sale {number}", number=each.sale), words))
    worst = max(range(len(moves)), key=lambda number: moves[number].loss)
    if view := await front.choose(Menu(Message("Play on from here"), items, focus=worst)):
        await attendance.play_on(front, view, chosen)


async def _practise(front: Front) -> None:
    """Set puzzles until the person leaves. Finding them takes a while, so they come in batches."""
    looking = Message("Looking for puzzles…")
    if (past := await front.wait(looking, asyncio.to_thread(History))) is None:
        return
    puzzles = review.puzzles(past.games, secrets.randbits(64))
    for first in itertools.count(1, _PUZZLES):
        batch = await front.wait(
            looking, asyncio.to_thread(list, itertools.islice(puzzles, _PUZZLES))
        )
        if not batch or not await attendance.play_locally(front, Practice(batch, first)):
            return


# Settings.

LANGUAGES: Mapping[str, Text] = {"": Message("the system's"), **languages.NAMES}
_PACES = {
    2.0: InContext("a pause", "long"),
    1.0: InContext("a pause", "normal"),
    0.4: InContext("a pause", "short"),
    0: InContext("a pause", "none"),
}
_SWITCH = {True: InContext("animation", "on"), False: InContext("animation", "off")}
_BELL = {False: InContext("a bell", "off"), True: InContext("a bell", "on")}
_COLOURS: dict[str | None, Text] = {None: InContext("a colour", "any")}
_COLOURS |= {str(gem): gem.message for gem in GEMS}


class SettingsMenu:
    """The person's preferences, and the menu that changes them."""

    def __init__(self, front: Front, chosen: Preferences, news: list[Note]) -> None:
        self.chosen = chosen
        self._front, self._news = front, news
        news += (Note(problem, "warning") for problem in preferences.problems())

    @property
    def name(self) -> str:
        return self.chosen.name or login_name()

    def change(self, **changes: Any) -> None:
        """Apply these settings at once, and remember them for later runs."""
        self.chosen = self.chosen._replace(**changes)
        if "language" in changes:
            speak(languages.first_of([self.chosen.language, *languages.asked_for_by_environment()]))
        self._front.apply(self.chosen)
        try:
            preferences.remember(**changes)
        except CaratsError as error:
            lost = Message("The settings last only until you quit: {reason}.", reason=error)
            self._news.append(Note(lost, "warning"))

    async def run(self) -> None:
        menu = self.menu()
        while (edit := await self._front.choose(menu)) is not None:
            await edit()
            menu = self.menu(focus=[item.value for item in menu.items].index(edit))

    def menu(self, focus: int = 0) -> Menu[_MenuAction]:
        themes = self._front.themes
        settings: dict[str, tuple[Message, Mapping[Any, Text]]] = {
            "language": (Message("Language"), LANGUAGES),
            "colour": (Message("Your colour"), _COLOURS),
            "level": (Message("Level of the bots"), keywords.LEVELS),
            "pace": (Message("Pause before a bot's move"), _PACES),
            "theme": (Message("Theme"), themes),
            "animation": (Message("Animation"), _SWITCH if themes else {}),
            "bell": (Message("Bell at your move"), _BELL),
        }
        items: list[Item[_MenuAction]] = [Item(self.ask_name, Message("Name"), self.name)]
        for key, (label, choices) in settings.items():
            if len(choices) > 1:  # Plain lines have no themes, and no animation.
                value = getattr(self.chosen, key)
                shown = choices.get(value) or text.printable(str(value))
                items.append(Item(partial(self._pick_setting, key, label, choices), label, shown))
        news, self._news[:] = self._news[:], []
        return Menu(Message("Settings"), items, news=news, focus=focus)

    async def _pick_setting(self, key: str, label: Message, choices: Mapping[Any, Text]) -> None:
        current = getattr(self.chosen, key)
        if (value := await pick(self._front, label, choices, current)) != current:
            self.change(**{key: value})

    async def ask_name(self) -> bool:
        """Ask for the person's name and remember it. Return False if they go back."""
        asking = Message(
            "Your name, as the others will see it. Enter keeps {name}.", name=self.name
        )
        question = TextQuestion(Message("Name"), asking)
        if name := await ask_until_valid(self._front, question, self._parse_name):
            self.change(name=name)
        return name is not None

    def _parse_name(self, typed: str) -> str:
        return text.typed_name(typed.strip() or self.name)
