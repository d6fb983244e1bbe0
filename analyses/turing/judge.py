"""The machine judge: a support-vector classifier, never tested on a character that it has seen."""

import numpy as np
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

FOLDS = 10


def verdicts(
    people: np.ndarray,  # [drawings, features]
    machine: np.ndarray,  # the same: row by row, of the same group as `people`
    groups: np.ndarray,  # [drawings], counting from 0: a character, an alphabet or a grid
) -> np.ndarray:  # bool [2, drawings]: whether each was taken for the machine's
    """Each group is judged after training on the groups of the other folds."""
    judge = make_pipeline(StandardScaler(), SVC())
    by_machine = np.repeat([False, True], len(groups))
    folds = PredefinedSplit(np.tile(groups % FOLDS, 2))
    taken = cross_val_predict(judge, np.concatenate([people, machine]), by_machine, cv=folds)
    return taken.reshape(2, -1)
