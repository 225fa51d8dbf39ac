"""The game of 30 Carats. The names below are the public API, described in docs/bots.md."""

from carats.errors import CaratsError, IllegalMove, RulesError
from carats.items import Colour, Items
from carats.moves import (
    Accept,
    Bid,
    Claim,
    Decline,
    Insure,
    Move,
    Offer,
    Peek,
    Rate,
    SellToBank,
    TakeOption,
)
from carats.rules import Rules
from carats.state import Phase, State
from carats.view import Bot, View

__version__ = "1.0.0"

__all__ = [
    "Accept",
    "Bid",
    "Bot",
    "CaratsError",
    "Claim",
    "Colour",
    "Decline",
    "IllegalMove",
    "Insure",
    "Items",
    "Move",
    "Offer",
    "Peek",
    "Phase",
    "Rate",
    "Rules",
    "RulesError",
    "SellToBank",
    "State",
    "TakeOption",
    "View",
]
