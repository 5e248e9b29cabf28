"""Speed and memory against peers. `python -m benchmarks.NAME` runs one, and `make bench` runs all.

`__main__.py` lists them by kind, and `harness.py` says how they are timed.
"""
