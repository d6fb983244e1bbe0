"""Which figures there are. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    title: str
    maker: str  # module.function in this package: (path without a suffix, Inputs) -> Exhibit
    analysis: str | None = None  # whose tables it shows, if any
    tables: tuple[str, ...] = ()  # for matrix_tables: which of its --tables


def _matrix_table(title: str, name: str) -> Entry:
    return Entry(title, "matrices.paper_table", "matrix_tables", (name,))


SECTIONS = {
    "Overview": {"overview": Entry("Both kinds of model at work", "overview.overview")},
    "CoPINet": {
        "problem": Entry("A problem and its solution", "problem.problem"),
        "table1": _matrix_table("Table 1: baselines and ablations, RAVEN's kind of problems", "1"),
        "table2": _matrix_table("Table 2: training-set size, RAVEN's kind of problems", "2"),
        "table3": _matrix_table("Table 3: training-set size, PGM's kind of problems", "3"),
        "table4": _matrix_table("Table 4: baselines, PGM's kind of problems", "4"),
        "table5": _matrix_table("Table 5: ablations, PGM's kind of problems", "5"),
        "figure2": Entry(
            "Figure 2: training-set size", "matrices.figure2", "matrix_tables", ("2", "3")
        ),
        "transfer": _matrix_table("Transfer between configurations", "transfer"),
        "bias": Entry("Controls for bias in the options", "raven.bias", "raven_humans"),
        "by-rule": Entry("Accuracy by rule", "raven.by_rule", "raven_humans"),
        "raven-people": Entry("Beside people, by configuration", "raven.people", "raven_humans"),
        "mars-networks": Entry(
            "Models beside people, item by item", "mars.networks", "raven_humans_mars"
        ),
        "mars-rules": Entry("The rule model beside people", "mars.rule_model", "rule_model"),
    },
    "Bayesian Program Learning": {
        "hierarchy": Entry("From primitives to images", "hierarchy.hierarchy"),
        "primitives": Entry("Learned primitives and their transitions", "primitives.primitives"),
        "statistics": Entry("Counts, start positions and relations", "counts.statistics"),
        "inference": Entry("From an image to programs", "inference.steps"),
        "strokes": Entry("People's strokes", "people.strokes"),
        "parses": Entry("People's strokes beside the model's", "people.parses"),
        "agreement": Entry("Parses against pen traces", "scores.agreement", "parsing"),
        "two-way": Entry("The two-way classification score", "two_way.two_way"),
        "oneshot": Entry("One-shot classification", "scores.oneshot", "oneshot_table"),
        "generation": Entry("The generative tasks", "grids.generation"),
        "grids": Entry("The generative tasks, beside people's drawings", "people.grids"),
        "judge": Entry("A machine judge", "scores.judge", "turing"),
        "five-tasks": Entry("The five tasks", "five_tasks.five_tasks", "oneshot_table"),
    },
}
FIGURES = {name: entry for section in SECTIONS.values() for name, entry in section.items()}
