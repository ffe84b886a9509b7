"""Prints every figure beside its target: `python -m benchmarks [NAME...] [--data FOLDER]`.

Each `bench_NAME.py` has `run(data)`, which yields figures. `data` is a folder with `corpora/` and `eval/`, or None;
figures that need it are left out without it.
"""

import argparse
import importlib
import sys
from pathlib import Path

names = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(names)}")
parser.add_argument("--data", type=lambda text: Path(text).resolve())
args = parser.parse_args()

missed = 0
for name in args.names or names:
    print(f"\n{name}", flush=True)
    for figure in importlib.import_module(f"benchmarks.bench_{name}").run(args.data):
        bounds = (("at most", figure.at_most), ("at least", figure.at_least))
        target = ", ".join(f"{words} {bound:g}" for words, bound in bounds if bound is not None)
        verdict = "" if figure.met else "MISSED"
        missed += not figure.met
        value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
        print(f"  {figure.name:<72} {value:>8} {figure.unit:<3} {target:<14} {verdict}".rstrip(), flush=True)
sys.exit(1 if missed else 0)
