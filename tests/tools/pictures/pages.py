"""The pages that have a picture. Each is made by a function of the `FullScreen`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from carats import Phase
from carats.client.model.snapshot import Handovers, Holder, Standings
from carats.client.reports.ledger import Account
from carats.client.ui.input.interpreter import Page
from carats.client.ui.input.notation import write_move
from carats.protocol.table.lobby import Customs, Help
from tests.tools.pictures import display, home_pages, tables
from tests.tools.pictures.tables import EVERYTHING, NAMES, first, front, snapshot_of

SNAPSHOTS = Path(__file__).parents[2] / "pictures" / "snapshots"
SIZES = ((80, 24), (140, 42))
LONG_NAMES = ("Ada", "山田太郎" * 6, "Maximiliane von Hohenberg", *NAMES[3:])
STANDINGS = Standings(
    2,
    tuple(Account(name, 2, int(n < 2), 410 - 90 * n, None) for n, name in enumerate(NAMES)),
    (),
    (),
)


def _at(phase, seats=4, rules=None, round=1):
    """Return a game at seat 0's first move in this phase, from that round on."""
    return first(
        seats,
        lambda game: (
            game.actors[-1:] == (0,) and game.state.phase is phase and game.state.round >= round
        ),
        rules,
    )


def _moving(phase, screen, seats=4, rules=None, choice=1, round=1, **changes):
    now = snapshot_of(_at(phase, seats, rules, round), **changes)
    moves = now.view.legal_moves
    return front(screen, now, write_move(moves[choice % len(moves)], now.view))


def _after_sale(screen):
    game = first(
        4,
        lambda game: (
            game.state.phase is Phase.LOT and game.state.sale_number > 5 and game.actors != (0,)
        ),
    )
    return front(screen, snapshot_of(game))


def _watching(seats, screen):
    game = first(seats, lambda game: game.state.phase is Phase.CLOSE and game.state.round == 1)
    evening = STANDINGS._replace(players=STANDINGS.players[:seats])
    return front(screen, snapshot_of(game, None, standings=evening))


def _final_cards(screen):
    now = snapshot_of(first(6, lambda game: game.is_over), is_ending=True, in_suspense=True)
    return front(screen, replace(now, face_up=(0, 1, 2, 3), notes=now.notes[:-2]))


def _turned_to(page, screen):
    now = snapshot_of(_at(Phase.LOT, 6, EVERYTHING))
    return front(screen, replace(now, guesses=((now.state.colours[2], -10),)), page=page)


PAGES = {
    "lobby": lambda screen: front(screen, tables.lobby()),
    "lobby-standings": lambda screen: front(screen, tables.lobby(6, standings=STANDINGS)),
    "lot": partial(_moving, Phase.LOT, choice=40, round=0),
    "bid": partial(_moving, Phase.SEALED_BIDS, choice=30),
    "close": partial(_moving, Phase.CLOSE, seats=6, rules=EVERYTHING),
    "option": partial(_moving, Phase.OPTION, seats=3, rules=EVERYTHING, choice=0),
    "ratings": partial(_moving, Phase.GRIDS, seats=6, rules=EVERYTHING),
    "open-screens": partial(
        _moving,
        Phase.OPEN_BID,
        seats=6,
        rules=replace(EVERYTHING, open_screens=True),
        choice=50,
        round=0,
        names=LONG_NAMES,
    ),
    "take": partial(_moving, Phase.CLOSE),
    "bank": partial(_moving, Phase.CLOSE, choice=-1, is_solo=True),
    "customs": partial(
        _moving,
        Phase.SEALED_BIDS,
        customs=Customs(30, Help.TALLY),
        handovers=Handovers((Holder(1, None), Holder(2, "Cy"))),
    ),
    "no-help": partial(_moving, Phase.CLOSE, customs=Customs(None, Help.NONE)),
    "swap": _after_sale,
    "watch": partial(_watching, 6),
    "watch-four": partial(_watching, 4),
    "final-cards": _final_cards,
    "notebook": partial(_turned_to, Page.NOTEBOOK),
    "help": partial(_turned_to, Page.HELP),
    **home_pages.PAGES,
    "debrief": partial(home_pages.debrief, 4),
    "debrief-six": partial(home_pages.debrief, 6, rules=EVERYTHING, standings=STANDINGS),
    "debrief-watch": partial(home_pages.debrief, 5, seat=None),
}


async def each_shown(names, size, theme="dark"):
    """Yield each page's file name, and the display while it shows that page."""
    async with display.opened(size) as shown:
        shown.screen.set_theme(theme)
        shown.screen.animator.is_on = False
        for name in names:
            await shown.show(PAGES[name](shown.screen))
            yield f"{name}-{size[0]}x{size[1]}", shown
