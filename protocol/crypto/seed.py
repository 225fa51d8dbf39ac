"""All that a seat derives from its seed, and that anyone can derive once it is disclosed."""

from functools import cached_property

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from carats.protocol.crypto import curve, toss
from carats.protocol.wire.encoding import digest, labelled


def derive(secret: bytes, label: str, *parts: object, size: int = 32) -> bytes:
    """Derive bytes for one labelled purpose from a secret, by HKDF."""
    return HKDF(SHA256(), size, salt=None, info=labelled(label, *parts)).derive(secret)


class Seed:
    """A seat's secret for one game, from which all its keys, salts and toss links come."""

    def __init__(self, secret: bytes, table: bytes, author: bytes) -> None:
        self.secret, self._table, self._author = secret, table, author
        self._card_keys: dict[tuple[int, int], int] = {}

    @property
    def commitment(self) -> bytes:
        """The hash that binds the seat to this seed until it is disclosed."""
        return digest("seed", self._table, self._author, self.secret)

    def lock(self, deck: int) -> int:
        """Return the scalar with which this seat locks a whole deck while shuffling it."""
        return self._derive_scalar("lock", deck)

    def card_key(self, deck: int, place: int) -> int:
        """Return this seat's key to the card at one place."""
        if (deck, place) not in self._card_keys:
            self._card_keys[deck, place] = self._derive_scalar("card-key", deck, place)
        return self._card_keys[deck, place]

    def shuffle_secret(self, statement: bytes, name: str, index: int) -> int:
        """Return one of the random scalars of the proof of a shuffle.

        Two proofs with one nonce would give the lock away, so the scalar depends on `statement`,
        the hash of the entry's id, the deck and everything else that the proof is about.
        """
        return self._derive_scalar("shuffle-secret", statement, name, index)

    def nonce(self, relock_id: bytes, deck: int, place: int, *points: bytes) -> int:
        """Return the nonce for one place in the proof of a relock.

        Two answers with one nonce would give a card key away, so it depends on the `points` that
        the challenge covers.
        """
        return self._derive_scalar("nonce", relock_id, deck, place, *points)

    def salt(self, step: int) -> bytes:
        """Return the salt of this seat's sealed bid or grid at a step."""
        return derive(self.secret, "salt", self._table, self._author, step)

    @cached_property
    def links(self) -> list[bytes]:
        """The toss chain: the anchor, then the link for each toss."""
        links = [derive(self.secret, "chain", self._table, self._author)]
        for index in range(toss.CHAIN_LENGTH, 0, -1):
            links.append(toss.link_before(self._table, self._author, index, links[-1]))
        return links[::-1]

    def _derive_scalar(self, label: str, *index: object) -> int:
        # 128 spare bits make the bias of the reduction negligible.
        wide = derive(self.secret, label, self._table, self._author, *index, size=48)
        return curve.to_scalar(wide)
