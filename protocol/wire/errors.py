"""Errors of the protocol.

CaratsError
    Malformed       bytes or fields that break the protocol; whoever sent them is at fault
    Refused         a sound request that a relay or a table turns down, with a code that says why
    NotALog         a file that is not in the format that was asked for
"""

from carats.errors import CaratsError
from carats.messages import Text


class Malformed(CaratsError):
    code = "malformed"


class Refused(CaratsError):
    def __init__(self, code: str, reason: Text) -> None:
        super().__init__(reason)
        self.code = code


class NotALog(CaratsError):
    pass
