"""From the options to each table's rows, and the runs that they need."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch

from analyses.matrix_tables.options import Options
from analyses.matrix_tables.problems import ProblemSet, problem_set, users_data
from analyses.matrix_tables.runs import Run
from analyses.matrix_tables.tables import ALL, TABLES, Table
from cogmodels.errors import UserError
from copinet.networks.registry import REGISTRY
from copinet.problems.layouts import CONFIGURATION_NAMES


@dataclass(frozen=True)
class Row:
    network: str
    trained_on: str  # a configuration, or ALL
    size: int  # of its training set
    paper_size: int  # of the paper's training set that it stands for
    run: Run | None  # None if it has less than a batch to train on, or nothing to validate on


@dataclass(frozen=True)
class Plan:
    table: Table
    problems: ProblemSet
    budget: str  # in words
    rows: list[Row]


def make_plans(options: Options) -> list[Plan]:
    data = users_data(options.data)
    if options.tables:
        tables = [table for table in TABLES if table.name in options.tables]
    else:
        tables = [table for table in TABLES if table.family in data or not data]
    families = dict.fromkeys(table.family for table in tables)
    for family, path in data.items():
        if family not in families:
            raise UserError(f"{path}: none of --tables is on its kind of problems. Leave it out.")
    sets = {family: problem_set(family, data.get(family), options) for family in families}
    return [_plan(table, sets[table.family], options) for table in tables]


def distinct_runs(plans: list[Plan]) -> list[Run]:
    """The longest come first, so that devices finish at about the same time."""
    runs = {row.run.folder: row.run for plan in plans for row in plan.rows if row.run}
    return sorted(runs.values(), key=lambda run: -run.training.steps)


def _plan(table: Table, problems: ProblemSet, options: Options) -> Plan:
    budget, rows = options.budget_for(table.family), []
    if len(problems.train) < budget.batch_size:
        raise UserError(
            f"{problems.label}: {len(problems.train)} for training are fewer than a batch of "
            f"{budget.batch_size}. Give more, or a smaller --batch-size."
        )
    for network in dict.fromkeys(options.models or table.networks):
        entry = REGISTRY[network]
        with torch.device("meta"):  # makes no weights
            entry.build().require(problems.test.source().configurations)
        for trained_on, paper_size, own in _training_sets(table, problems):
            size, run = len(own.train), None
            if size >= budget.batch_size and len(own.val):
                training = budget.training(entry.training, size, options.seed)
                run = Run(network, own, training, options.out / "runs")
            rows.append(Row(network, trained_on, size, paper_size, run))
    return Plan(table, problems, options.budget_in_words(table.family), rows)


def _training_sets(table: Table, problems: ProblemSet) -> Iterator[tuple[str, int, ProblemSet]]:
    full = table.sizes[-1]
    if table.transfer:
        yield from ((name, full, problems.of_configuration(name)) for name in CONFIGURATION_NAMES)
    for size in table.sizes:  # each is the same share of our full set as of the paper's
        yield ALL, size, problems.of_size(round(size * len(problems.train) / full))
