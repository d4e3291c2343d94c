"""
Times one simulation on one Dask worker and on two, each a process with one thread. It needs two idle cores.

    pip install './bindings/python[dask]'
    bindings/python/scripts/isolated python bench/dask_scaling.py

It exits with 1 if the results differ, or if two workers are less than 1.7 times as fast.
"""

import argparse
import sys
import time
from pathlib import Path

from distributed import Client, LocalCluster

from statblock import Results, simulate

SCENARIO = Path(__file__).parents[1] / "examples" / "balance.scenario"
SWEEP = {"kits.Witch.base.MaxHealth": [200, 210, 220, 230, 240]}
WANTED_RATIO = 1.7


def timed(seeds: int, client: Client | None) -> tuple[Results, float]:
    began = time.perf_counter()
    threads = 1 if client is None else None
    results = simulate(SCENARIO, seeds=seeds, sweep=SWEEP, client=client, threads=threads, progress=False)
    return results, time.perf_counter() - began


def seeds_for(seconds: float) -> int:
    """As many as one thread fights in about that time."""
    seeds = 16
    while (taken := timed(seeds, None)[1]) < seconds / 20:
        seeds *= 2
    return max(1, round(seeds * seconds / taken))


def on_workers(workers: int, seeds: int) -> tuple[Results, float]:
    """The time leaves out starting the cluster, and the workers' imports."""
    with (
        LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        timed(workers, client)
        return timed(seeds, client)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60, help="about how long one worker takes")
    seeds = seeds_for(parser.parse_args().seconds)
    alone, one = on_workers(1, seeds)
    shared, two = on_workers(2, seeds)
    print(f"{seeds:,} seeds at each of {sum(map(len, SWEEP.values()))} points")
    print(f"one worker {one:.1f} s, two workers {two:.1f} s: {one / two:.2f} times as fast")
    print("the results are the same" if alone == shared else "error: the results differ")
    return 0 if alone == shared and one / two >= WANTED_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
