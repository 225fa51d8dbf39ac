"""What both fronts say of the proofs of the deal."""

from carats.client.model.snapshot import Seats, Snapshot
from carats.messages import Message, Plural, listed


def badge(snapshot: Snapshot) -> Message | None:
    """For a table in play. A spectator has checked nothing in time, so it never reads "proven"."""
    if snapshot.proofs.unproven:
        return Message("unproven deal")
    return Message("proven deal") if snapshot.seat is not None else None


def lobby_warning(snapshot: Snapshot) -> Message | None:
    guests = snapshot.lobby.guests if snapshot.lobby else ()
    names = [guest.name for guest in guests if not guest.proves]
    if not names or not snapshot.proofs.are_required:
        return None
    return Message("With --proven, you will not play a game with {who}.", who=listed(names))


def headline(snapshot: Snapshot) -> Message | None:
    """While the deal waits for proofs."""
    proofs = snapshot.proofs
    if not proofs.awaited:
        return None
    if proofs.is_working:
        done = {"made": proofs.made, "good": proofs.good, "all": proofs.expected}
        return Message("Proving the deal: {made} of {all} proofs made, {good} checked", **done)
    return Message("Waiting for {who} to prove the deal", who=_names(snapshot, proofs.awaited))


def trouble(snapshot: Snapshot) -> Message | None:
    proofs = snapshot.proofs
    if proofs.refused:
        return Message(
            "{who} will not prove the deal, so with --proven it cannot begin: `abandon` the table.",
            who=_names(snapshot, proofs.refused),
        )
    if proofs.failed:
        return Plural(
            "The proof of {who} has failed, so no card is dealt. Wait, or `abandon`.",
            "The proofs of {who} have failed, so no card is dealt. Wait, or `abandon`.",
            len(proofs.failed),
            who=_names(snapshot, proofs.failed),
        )
    return None


def _names(snapshot: Snapshot, seats: Seats) -> Message:
    return listed(snapshot.names(seats))
