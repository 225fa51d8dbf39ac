"""Print each figure beside its yardstick. Run it on an idle Linux machine."""

import argparse
from functools import partial

from tests.bench import commands, engine, home, limits, proofs, protocol, relay, terminal

PARTS = {
    "audit": protocol.audit,
    "deal": protocol.deal,
    "proofs": proofs.against_bare_calls,
    "proven-deal": proofs.one_seats_deal,
    "curdleproofs": proofs.against_curdleproofs,
    "growth": protocol.growth,
    "engine": engine.engine,
    "relay": partial(relay.throughput, encrypted=False),
    "relay-tls": partial(relay.throughput, encrypted=True),
    "siege": relay.siege,
    "tables": relay.many_tables,
    "logs": limits.logs,
    "frames": limits.frames,
    "commands": commands.commands,
    "first-decision": terminal.first_decision,
    "home": home.full_home,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
for name in parser.parse_args().only:
    for figure in PARTS[name]():
        print(figure, flush=True)
