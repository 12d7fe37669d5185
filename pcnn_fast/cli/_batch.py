"""``pcnn-fast segment`` and ``pcnn-fast objects``: run the jobs, and tell the user how they went."""

import sys
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from importlib.metadata import version

from tqdm import tqdm

from pcnn_fast.cli._messages import count, say
from pcnn_fast.cli._methods import choose_method
from pcnn_fast.cli._plan import Plan
from pcnn_fast.cli._report import TABLE_COLUMNS, report_columns, report_rows, row_writer, table_rows
from pcnn_fast.cli._task import Outcome, Status, Task
from pcnn_fast.cli._workers import count_cores, run_in_workers

_SUMMARY: dict[Status, str] = {
    "written": "written",
    "replaced": "replaced (the input or options had changed)",
    "kept": "already up to date",
    "failed": "failed",
}


def run(arguments: Namespace) -> int:
    start = time.perf_counter()
    task = Task(choose_method(arguments), version("pcnn-fast"), arguments.overwrite)
    plan = Plan(arguments)
    tally: Counter[Status] = Counter()
    with ExitStack() as stack:
        tables = [
            (stack.enter_context(row_writer(path, columns)), rows)
            for path, columns, rows in (
                (arguments.report, report_columns(task.method), report_rows),
                (arguments.table, TABLE_COLUMNS, table_rows),
            )
            if path
        ]
        finished: Iterable[tuple[int, Outcome]]
        if len(plan) == 1:
            finished = enumerate(map(task, plan))
        else:
            n_workers = min(arguments.workers or count_cores(), len(plan))
            finished = stack.enter_context(closing(run_in_workers(task, plan, n_workers)))
        shown = len(plan) > 1 and not arguments.quiet and sys.stderr.isatty()
        progress = stack.enter_context(tqdm(finished, total=len(plan), unit="file", leave=False, disable=not shown))
        for outcome in _in_order(progress):
            tally[outcome.status] += 1
            for message in filter(None, [outcome.error, *(f"warning: {note}" for note in outcome.notes)]):
                with tqdm.external_write_mode(sys.stderr):
                    say(f"{outcome.source}: {message}")
            for write, rows in tables:
                for row in rows(outcome):
                    write(row)
    if not arguments.quiet:
        _summarise(tally, plan.n_ignored, time.perf_counter() - start)
    return 1 if tally["failed"] else 0


def _in_order(finished: Iterable[tuple[int, Outcome]]) -> Iterator[Outcome]:
    early = {}
    next_index = 0
    for index, outcome in finished:
        early[index] = outcome
        while next_index in early:
            yield early.pop(next_index)
            next_index += 1


def _summarise(tally: Counter[Status], n_ignored: int, seconds: float) -> None:
    parts = [f"{tally[status]:,} {words}" for status, words in _SUMMARY.items() if tally[status]]
    ignored = f"; {count(n_ignored, 'file')} of other types ignored" if n_ignored else ""
    print(f"{count(tally.total(), 'file')} in {seconds:.1f} s: {', '.join(parts)}{ignored}")
