import json
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from analyses.humans.options import ChoiceColumns
from analyses.turing.__main__ import main
from analyses.turing.humans import read_judgements
from analyses.turing.identification import crossed_interval, judge_table, level_table
from cogmodels.errors import UserError

HEADER = "participant,task,condition,item,choice\n"


def responses(rights, n=20, task="exemplars", condition="intact"):
    """Simulated judges, each right in so many of `n` trials."""
    return "".join(
        f"{judge},{task},{condition},c{item},{'machine' if item < right else 'person'}\n"
        for judge, right in rights.items()
        for item in range(n)
    )


def test_the_command_gives_levels_and_each_judges_test(tmp_path, monkeypatch, capsys):
    rights = {"007": 10, "'=1+1": 20, "<b>": 0, "NA": 15, "../x": 14}
    late = "007,exemplars,intact,c20,\nlate,dynamic,order,c0,\n"
    token = responses({"a": 18}, condition="token")
    (file := tmp_path / "in.csv").write_text(HEADER + token + responses(rights) + late)
    monkeypatch.setattr(
        sys, "argv", ["turing", "--humans", str(file), "--out", str(out := tmp_path / "out")]
    )
    main()
    levels = pd.read_csv(out / "id_levels.csv").set_index("condition")
    assert levels["published"].to_dict() == {"intact": 52, "token": 80, "order": 71}
    counts = ["judges", "n", "timeouts", "judges_above", "judges_below", "percent"]
    assert levels.loc["intact", counts].tolist() == pytest.approx([5, 100, 1, 2, 1, 59])
    assert np.isnan(levels.loc["token", "percent_low"])
    judges = pd.read_csv(out / "judges.csv", keep_default_na=False, na_values=[""])
    for judge, right in rights.items():
        row, test = judges.set_index("participant").loc[judge], stats.binomtest(right, 20)
        assert row["p_two_sided"] == pytest.approx(test.pvalue)
        assert row["p_above"] == pytest.approx(stats.binomtest(right, 20, 0.5, "greater").pvalue)
        ends = row["percent_low"] / 100, row["percent_high"] / 100
        assert ends == pytest.approx(test.proportion_ci())
    assert judges.set_index("participant").loc["late", "percent":].isna().all()
    assert "Published: Lake" in capsys.readouterr().out
    assert json.loads((out / "summary.json").read_text())["figures"]["id_levels"][0]["n"] == 100
    assert (out / "id_levels.png").exists()

    sys.argv[2] = str(file.replace(out / "judges.csv"))
    with pytest.raises(UserError, match="would be written there"):
        main()


@pytest.mark.parametrize(("judges", "items", "spread"), [(30, 50, 0.7), (8, 10, 0.7), (30, 50, 0)])
def test_the_interval_covers_the_rate_of_simulated_judges(judges, items, spread):
    generator, covered = np.random.default_rng(0), []
    truth = special.expit(0.5 + np.sqrt(2) * spread * generator.normal(size=10**6)).mean()
    judge, item = map(pd.Series, np.indices((judges, items)).reshape(2, -1))
    for _ in range(400):
        skill, ease = (generator.normal(0, spread, count) for count in (judges, items))
        correct = generator.random(len(judge)) < special.expit(0.5 + skill[judge] + ease[item])
        low, high = crossed_interval(pd.Series(correct, dtype=float), judge, item)
        covered.append(low < truth < high)
    assert 0.92 < np.mean(covered) < 0.995


def test_columns_can_be_named_and_judges_left_out(tmp_path, monkeypatch):
    header = "Subject,task,Model,item,Picked\n"
    (file := tmp_path / "in.csv").write_text(header + responses({"a": 10, "b": 0, "c": 16}))
    options = [
        "--columns.condition",
        "Model",
        "--columns.choice",
        "Picked",
        "--where",
        "subject!=b",
    ]
    monkeypatch.setattr(
        sys,
        "argv",
        ["turing", "--humans", str(file), "--out", str(out := tmp_path / "out"), *options],
    )
    main()
    (level,) = pd.read_csv(out / "id_levels.csv").itertuples()
    assert (level.condition, level.judges, level.percent) == ("intact", 2, 65)
    with pytest.raises(UserError, match="no row passes"):
        read_judgements(
            [file], columns=ChoiceColumns(choice="picked"), where=["item=c0", "item=c1"]
        )


def test_the_grids_of_an_alphabet_count_as_one_item(tmp_path):
    text = HEADER + responses(dict.fromkeys("abcdefghij", 40), 80, "alphabet")
    widths = []
    for names in ("alphabet {0}/grid {1}", "alphabet {0} grid {1}"):
        (file := tmp_path / "in.csv").write_text(text)
        table = pd.read_csv(file)
        table["item"] = [names.format(*divmod(int(item[1:]), 8)) for item in table["item"]]
        table.to_csv(file, index=False)
        trials = read_judgements([file])
        (level,) = level_table(trials, judge_table(trials)).itertuples()
        widths.append(level.percent_high - level.percent_low)
    assert widths[0] > 2 * widths[1]


def test_other_forms_of_a_file_give_the_same(tmp_path):
    (file := tmp_path / "in.csv").write_text(
        "My study\n\nParticipant;Task;Phase;Condition;Item;Choice;Answer\n"
        "a;Dynamic;Practice;Order;p;left;left\na;Dynamic;Test;Order;x;LEFT;left\n;;;;;;\n"
        "a;dynamic;test;order;y;left;right\na;dynamic;test;order;z;NA;left\n"
    )
    np.testing.assert_equal(read_judgements([file, file])["correct"].to_numpy(), [1, 0, np.nan])


def test_a_judges_first_attempt_at_a_study_stands(tmp_path):
    (file := tmp_path / "in.csv").write_text(
        "participant,task,phase,condition,trial,item,choice,rt,position,shown_at\n"
        "a,dynamic,test,order,1,x,person,700,1,2020-01-02T10:00:00.000Z\n"
        "a,dynamic,test,order,1,x,machine,900,2,2020-01-01T10:00:00.000Z\n"
    )
    trials = read_judgements([file])
    assert trials["correct"].tolist() == [1]
    assert trials.attrs["left_out"] == {"of a later attempt at the same study": 1}


def test_r_s_missing_values_and_a_practice_column(tmp_path):
    (file := tmp_path / "in.csv").write_text(
        "participant,task,condition,item,choice,answer,practice\n"
        "a,dynamic,order,NA,NA,NA,FALSE\na,dynamic,order,p,person,NA,TRUE\n"
        "a,dynamic,order,x,machine,NA,FALSE\na,dynamic,order,y,person,NA,FALSE\n"
    )
    assert read_judgements([file])["correct"].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("participant,item,choice\na,x,machine", "has no column task"),
        (HEADER, "has no rows"),
        (HEADER + "a,dynamic,intact,x,", "no test trial with a choice"),
        (HEADER + "a,oneshot,intact,x,machine", "row 2: task 'oneshot' is not a visual Turing"),
        (HEADER + "a,dynamic,intact,x,left", "row 2: choice 'left' is neither"),
        (
            HEADER[:-1] + ",answer\na,dynamic,intact,x,left,left\na,dynamic,intact,y,left,",
            "row 3: choice 'left' .* has no answer",
        ),
        (HEADER + ",dynamic,intact,x,machine", "row 2: names no participant"),
        (HEADER + "a,dynamic,intact,x,machine\na,dynamic,intact,x,person", "row 3: 'a' has judged"),
    ],
)
def test_mistakes_are_named(text, message, tmp_path):
    (file := tmp_path / "in.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        read_judgements([file])
