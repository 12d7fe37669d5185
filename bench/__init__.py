"""Timings, and reproductions of the papers' tables. Run each from a checkout, as in ``python -m bench.speed``."""
