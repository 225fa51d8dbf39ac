"""The host's password or invitation code, with wrong guesses slowed for each address."""

import secrets
import time

from carats.protocol.wire import invitation_codes, password

_MOST_ADDRESSES = 4096


class Gate:
    def __init__(self, secret: str, penalty_seconds: float) -> None:
        self.salt = secrets.token_bytes(password.SALT_BYTES)
        self.key = password.stretch(secret, self.salt)
        self.code = secret if invitation_codes.is_code(secret) else None  # A private host's.
        self._penalty = penalty_seconds
        self._closed_until: dict[str, float] = {}

    def wait_for(self, address: str) -> float:
        """Seconds until this address may try again; guessing in parallel gains nothing."""
        return max(0.0, self._closed_until.get(address, 0.0) - time.monotonic())

    def penalise(self, address: str) -> None:
        self._closed_until.pop(address, None)
        if len(self._closed_until) >= _MOST_ADDRESSES:
            del self._closed_until[next(iter(self._closed_until))]
        self._closed_until[address] = time.monotonic() + self._penalty
