"""What a session knows of the proofs of its deal."""

from carats.client.model.snapshot import Proofs
from carats.client.session.session import Session
from carats.protocol.table.deal_proofs import Progress
from carats.protocol.table.referee import Status


def proofs_of(session: Session) -> Proofs:
    referee, seat = session.referee, session.seat
    facts = Proofs(are_required=session.insists_on_proofs)
    if (proofs := referee.proofs) is None or (position := referee.position) is None:
        return facts
    relied_on = seat.verified if seat and not referee.keys_are_owed else proofs.provers
    facts = facts._replace(unproven=tuple(s for s in position.state.seats if s not in relied_on))
    if referee.status is not Status.DEALING or not referee.keys_are_owed:
        return facts
    progress = proofs.progress()
    expected = 2 * len(progress)
    good, made = (min(count, expected) for count in proofs.count)
    return facts._replace(
        refused=tuple(seat.refused_seats) if seat else (),
        awaited=tuple(proofs.lacking) if referee.awaits_proofs else (),
        failed=tuple(s for s in progress if progress[s] is Progress.FAILED),
        is_working=bool(session.jobs()),
        made=made,
        good=good,
        expected=expected,
    )
