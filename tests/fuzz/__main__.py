"""`python -m tests.fuzz [--rounds N] [--seed N]`, within 512 MiB and a second of CPU a round."""

import argparse
import sys
from collections import Counter
from random import Random

from carats import CaratsError
from tests.fuzz.targets import TARGETS, game

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=3000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()

if sys.platform == "linux":
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (512 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (args.rounds + 10,) * 2)

assert {"ballot", "resign", "vouch", "spare", "claim"} <= {entry.kind for entry in game().wire}
for target, share in TARGETS.items():
    outcomes = Counter()
    for number in range(args.rounds * share):
        seed = f"{args.seed}/{target.__name__}/{number}"
        try:
            target(Random(seed))
            outcomes["taken"] += 1
        except CaratsError:
            outcomes["refused"] += 1
        except BaseException:
            print(f"fails: {seed}", file=sys.stderr)
            raise
    print(f"{target.__name__}: {outcomes['taken']} taken, {outcomes['refused']} refused")
