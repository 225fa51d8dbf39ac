"""A long run: `python -m tests.simulation --schedules 5000`. It prints any seed that fails."""

import argparse
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count, islice

from tests.simulation import handovers, schedule, world


def attempt(run, seed):
    counts = Counter()
    try:
        run(seed, counts)
    except Exception:
        print(f"seed {seed} fails:\n{traceback.format_exc(limit=-3)}", flush=True)
        counts["FAILED"] += 1
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--schedules", type=int, default=5000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, help="processes; one for each core by default")
    parser.add_argument("--handovers", action="store_true", help="aim each at one handover")
    parser.add_argument("--proofs", action="store_true", help="take only the seeds with proofs")
    args = parser.parse_args()
    suitable = (seed for seed in count(args.first) if world.has_proofs(seed) or not args.proofs)
    seeds = list(islice(suitable, args.schedules))
    run = partial(attempt, handovers.run if args.handovers else schedule.run)
    with ProcessPoolExecutor(args.jobs) as pool:
        counts = sum(pool.map(run, seeds, chunksize=5), Counter())
    print(f"{len(seeds)} schedules, {counts['FAILED']} failed")
    for name, times in sorted(counts.items()):
        print(f"{times:8}  {name}")
    return bool(counts["FAILED"])


if __name__ == "__main__":
    sys.exit(main())
