"""Going back to an unfinished game against bots."""

from contextlib import ExitStack

from carats.client.play.questions import Questions
from carats.client.session import old_seats, seats
from carats.client.storage import seat_files
from carats.client.storage.seat_files import SeatFile
from carats.messages import Message, listed


async def offer_unfinished(questions: Questions) -> SeatFile | None:
    """The latest game that can go on, unless its owner gives it up. Any other is left alone."""
    bot_paths = seats.house_bot_paths()
    for own in seat_files.claim_each(lambda ticket: ticket.command == "play"):
        bots = seats.take_all(bot_paths.get(own.saved.table or b"", []))
        with ExitStack() as locks, ExitStack() as own_lock:
            own_lock.callback(own.close)
            for bot in bots:
                locks.callback(bot.close)
            # A lobby of one's own bots holds nothing to go on with.
            has_started = any(each.saved.has_started for each in (own, *bots))
            if has_started and (not bots or old_seats.is_over(own.saved)):
                continue
            if has_started and await _resumes(bots, questions):
                own_lock.pop_all()
                return own
            for seat_file in (own, *bots):
                seat_file.discard()
            if has_started:
                return None
    return None


async def _resumes(bots: list[SeatFile], questions: Questions) -> bool:
    rivals = listed(sorted(bot.saved.ticket.name for bot in bots))
    return await questions.confirm(
        Message("You have an unfinished game against {rivals}.", rivals=rivals),
        Message("Press Enter to resume it, or type `no` to give it up for a new one."),
        default=True,
    )
