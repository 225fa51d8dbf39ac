"""What a seat can do beyond the first release, which it announces in `can` right after `join`.

A seat with no `can` is taken for a released client. To add a feature, name it here, and ask
`Lobby.can` before relying on another seat for it.
"""

from carats.protocol.wire import limits
from carats.protocol.wire.encoding import array, fields

PROOFS = "proofs"
HANDOVER = "handover"
CUSTOMS = "customs"
ADJOURN = "adjourn"
EVENING = "evening"

ALL = frozenset({PROOFS, HANDOVER, CUSTOMS, ADJOURN, EVENING})


def write(features: frozenset[str]) -> object:
    return {"features": sorted(features)}


def read(payload: object) -> frozenset[str]:
    """The features that this client knows. A later one may announce others."""
    listed = array(fields(payload, "features")[0], 0, limits.FEATURES)
    return frozenset(feature for feature in ALL if feature in listed)
