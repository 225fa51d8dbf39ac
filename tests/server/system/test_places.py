"""What differs between systems stays in `server/system`."""

import re

from tests.support.files import ROOT

DIFFERS = re.compile(
    r"sys\.platform|os\.name|\bisatty\(|os\.fsync|asyncio\.run\(|gethostname|os\.strerror"
    r"|import (?:fcntl|termios|msvcrt|resource|ctypes)\b"
)


def test_no_other_module_depends_on_the_system():
    found = [
        (path.name, match)
        for folder in ("protocol", "server", "client")
        for path in (ROOT / folder).rglob("*.py")
        if not path.is_relative_to(ROOT / "server" / "system")
        for match in DIFFERS.findall(path.read_text(encoding="utf-8"))
    ]
    assert found == []
