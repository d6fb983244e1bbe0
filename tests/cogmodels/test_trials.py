import numpy as np
import pandas as pd
import pytest

from cogmodels.trials import COLUMNS, shared_credit, trial_table, write_trials

SCORES = np.array([[np.log(3), 0, -np.inf], [0, np.log(4), 0]]) - 5000
NAMES = {"agent": "model", "condition": "all", "items": ["x", "y"]}


def test_choices_and_probabilities():
    table = trial_table(SCORES, [0, 2], options=["a", "b", "c"], **NAMES)
    assert tuple(table.columns) == COLUMNS
    assert table[["choice", "answer", "correct"]].values.tolist() == [["a", "a", 1], ["b", "c", 0]]
    assert table["p_answer"].tolist() == pytest.approx([3 / 4, 1 / 6])


def test_unknown_answers_leave_their_columns_empty():
    table = trial_table(SCORES, None, **NAMES)
    assert table["choice"].tolist() == [0, 1]
    assert table[["answer", "correct", "p_answer"]].isna().all(axis=None)


@pytest.mark.parametrize("row", [[0, np.nan], [0, np.inf], [-np.inf, -np.inf]])
def test_scores_that_decide_nothing_are_an_error(row):
    with pytest.raises(ValueError, match="scores of y"):
        trial_table(np.array([[0, 1], row]), [0, 0], **NAMES)


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    names = NAMES | {"items": ["=1+1", "a,b"]}
    write_trials(tmp_path / "t.csv", trial_table(SCORES, [0, 2], probabilistic=False, **names))
    rows = (tmp_path / "t.csv").read_text().splitlines()
    assert rows[1:] == ["model,all,'=1+1,0,0,1,", 'model,all,"a,b",1,2,0,']


def test_options_beside_empty_cells_stay_whole_numbers(tmp_path):
    write_trials(tmp_path / "t.csv", pd.DataFrame({"choice": [0, None], "n": 1}, dtype=object))
    assert (tmp_path / "t.csv").read_text() == "choice,n\n0,1\n,1\n"


def test_ties_share_the_credit():
    credit = shared_credit(np.array([[0, 0, -np.inf], [-1, 0, -1]]))
    assert credit.tolist() == [[0.5, 0.5, 0], [0, 1, 0]]
