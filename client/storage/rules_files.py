"""Reading house rules from a file."""

from pathlib import Path

from carats import rules_file
from carats.client.storage import paths
from carats.errors import RulesError
from carats.messages import Message
from carats.rules import Rules
from carats.server.system import error_codes


def read(path: Path, *, may_wait: bool = True) -> Rules:
    """Read house rules from a file. Without `may_wait`, refuse a pipe, which could block."""
    shown = paths.shown(path)
    try:
        if not may_wait and path.exists() and not path.is_file():
            raise RulesError(
                Message("{path} is a folder or a device, not a rules file", path=shown)
            )
        with path.open("rb") as file:
            content = file.read(rules_file.MAX_BYTES + 1)
    except OSError as error:
        why = error_codes.file_reason(error)
        raise RulesError(
            Message("cannot read the rules file {path}: {why}", path=shown, why=why)
        ) from None
    try:
        return rules_file.parse(content)
    except RulesError as error:
        raise RulesError(Message("{path}: {problem}", path=shown, problem=error)) from None
