"""`--humans`: people's own trials of matrices beside the models'."""

from dataclasses import replace
from functools import partial

import numpy as np

from analyses.humans import command
from analyses.humans.matching import match
from analyses.humans.names import find_items
from analyses.humans.records import Item, Model
from analyses.raven_humans import mars
from analyses.raven_humans.options import Options
from analyses.rule_model.split import DEVELOPMENT, HELD_OUT, HELD_OUT_HALF
from cogmodels.errors import UserError
from cogmodels.storage import Arrays, fingerprint
from copinet.answering import RULES, option_log_probs
from copinet.networks.settings import SHIPPED
from copinet.pictures.items import PictureItem, open_items, read_items

_BLOCK = 128  # items between saves


def compare_with_people(options: Options, started: float) -> str:
    """The models answer only the items that people saw. Returns the report."""
    for name in ("data", "split", "count"):
        if getattr(options, name) != getattr(Options, name):
            raise UserError(f"--{name} does not go with --humans. Give what people saw as --items.")
    responses, published = mars.read_people(options)
    if (source := options.items or published) is None:
        raise UserError("--humans needs the items that people saw. Add --items PATH.")
    with open_items(source) as readers:
        known = list(readers)
    shown = np.unique(find_items(responses.table["item"], known))
    pictures = read_items(source, [known[position] for position in shown])
    trials = match(
        responses, [Item(p.name, len(p.options), p.answer, p.template, p.files) for p in pictures]
    )
    names = list(dict.fromkeys((*SHIPPED, RULES) if options.models is None else options.models))
    own = command.prepare(options, trials, names, options.folder)
    counted = options.timeouts == "wrong"
    baselines = mars.feature_baselines(published, trials, counted) if published else []

    models, origins = _answers(names, pictures, options) if names else ([], {})
    fitted, held_out = (mars.in_templates(trials.items, half) for half in (DEVELOPMENT, HELD_OUT))
    report = command.finish(
        options,
        trials,
        [replace(m, fitted_on=fitted) if m.name == RULES else m for m in (*models, *own)],
        out=options.folder,
        seed=options.seed,
        started=started,
        provenance=origins,
        baselines=baselines,
        subsets={HELD_OUT_HALF: held_out} if held_out else None,
    )
    title = "MaRs-IB (responses: Zorowitz et al.; items: Chierchia et al. 2019)"
    return f"People and models on {title if published else f'the items in {source}'}\n{report}"


def _answers(
    names: list[str], pictures: list[PictureItem], options: Options
) -> tuple[list[Model], dict[str, object]]:
    """The models' answers, and fingerprints of all that they depend on."""
    # These load torch, which a user's own models do not need.
    from analyses.raven_humans import kept
    from copinet.induction.parameters import load_parameters
    from copinet.networks.models import load_model

    identities = {
        name: kept.identity(load_parameters() if name == RULES else load_model(name).network)
        for name in names
    }
    blocks = [pictures[start : start + _BLOCK] for start in range(0, len(pictures), _BLOCK)]
    contents = [fingerprint([(p.context, p.options, p.configuration) for p in b]) for b in blocks]
    models = []
    for name in names:
        keys = [(identities[name], each, options.device, options.precision) for each in contents]
        parts = kept.kept_map(partial(_answer, name, options), blocks, keys, options.folder, name)
        pairs = zip(blocks, parts, strict=True)
        scores = {p.name: part[str(i)] for block, part in pairs for i, p in enumerate(block)}
        models.append(Model(name, scores))
    kept.discard(options.folder)
    return models, {"models": identities, "items_fingerprint": fingerprint(contents)}


def _answer(model: str, options: Options, items: list[PictureItem]) -> Arrays:
    # bfloat16 rounds near options to a tie, and small probabilities matter here.
    precision = "float32" if options.precision == "auto" else options.precision
    found = option_log_probs(model, items, device=options.device, precision=precision)
    return {str(position): log_probs for position, log_probs in enumerate(found)}
