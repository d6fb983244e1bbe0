import numpy as np
import openpyxl
import pandas as pd
import pytest

from analyses import humans
from analyses.humans import Columns, Item, Model
from analyses.humans.cells import numbers
from analyses.humans.command import trial_rows
from analyses.humans.tables import as_text, read_table
from cogmodels.errors import UserError

ITEMS = [Item("a", 4, 0), Item("b", 3, 1), Item("07", 4, 2)]
# participant, item, choice (-1 for a timeout), rt
TRIALS = [
    ("007", "a", 0, 1234.5),
    ("007", "b", 2, 987.25),
    ("NA", "07", -1, None),
    ("NA", "a", 3, 50),
]
CLEAN = "participant,item,choice,rt\n007,a,0,1234.5\n007,b,2,987.25\nNA,07,,\nNA,a,3,50\n"
SAVED = {
    "clean": CLEAN,
    "excel": "\ufeffMy study; wave 2;;\r\n;;;\r\nSubject ID;Item;Choice;RT\r\n007;a;0;1.234,5\r\n"
    "007;B;2;987,25\r\n;;;\r\nNA;7;;\r\nNA;a;3;50\r\nTotal;;;2271,75\r\n",
    "r": '"","participant","item","choice","correct","rt"\n"1","007","a",0,TRUE,1234.5\n'
    '"2","007","b",2,FALSE,987.25\n"3","NA","07",NA,NA,NA\n"4","NA","a",3,FALSE,5e+01\n',
    "r's write.table": '"participant" "item" "choice" "rt"\n"1" "007" "a" 0 1234.5\n'
    '"2" "007" "b" 2 987.25\n"3" "NA" "07" NA NA\n"4" "NA" "a" 3 50\n',
    "jspsych": "trial_type,stimulus,participant,phase,item,response,rt\n"
    'instructions,"<p>Hello,\n""you""</p>",007,,,0,4000\nbutton,x,007,practice,warm-up,1,10\n'
    "fixation,+,007,test,a,null,null\nbutton,x,007,test,a,0,1234.5\n"
    "button,x,007,test,img/b.png,2,987.25\nbutton,x,NA,test,07,null,null\nbutton,x,NA,test,a,3,50\n",
    "from 1": CLEAN.replace(",3,", ",4,").replace(",2,", ",3,").replace(",0,", ",1,"),
    "letters": CLEAN.replace(",3,", ",d,").replace(",2,", ",C,").replace(",0,", ",A,"),
    "spss": CLEAN.replace("07,,", "07,#NULL!,."),
    "pictures": CLEAN.replace(",a,", ",items/a/matrix.png,").replace(
        ",b,", ",items\\b\\Matrix.GIF,"
    ),
    "mean accuracy": CLEAN.replace("\n", ",0.5\n").replace("rt,0.5", "rt,accuracy"),
    "tabs": CLEAN.replace(",", "\t"),
    "joined twice": CLEAN + CLEAN.replace("NA,07,,\n", ""),
}


@pytest.fixture
def save(tmp_path):
    def write(text, name="people.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


def read(*paths, items=ITEMS, **settings):
    trials = humans.match(humans.read_responses(*paths, **settings), items)
    return [
        (row.participant, trials.items[row.item].name, row.choice, row.rt if row.rt > 0 else None)
        for row in trials.table.itertuples()
    ]


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_trials(save, form):
    assert read(save(SAVED[form])) == TRIALS


def test_a_workbook_with_notes_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("data")
    for row in ["My study"], [], ["Participant", "Item", "Choice", "RT"], *TRIALS:
        sheet.append([None if cell == -1 else cell for cell in row])
    book.save(path := tmp_path / "people.xlsx")
    assert read(path) == TRIALS
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(UserError, match="both fit"):
        read(path)


def test_a_folder_of_files_that_differ_in_form(save):
    save("item;rt;choice\na;1234,5;0\nb;987,25;2\n", "all/1.csv")
    save("junk", "all/._1.csv")
    folder = save("item,choice,rt\n07,,\na,3,50.0\n", "all/2.CSV").parent
    found = read(folder, folder / "1.csv")
    assert [row[1:] for row in found] == [row[1:] for row in TRIALS]
    assert len({row[0] for row in found}) == 2
    save("item,rt\na,5\n", "all/3.csv")
    with pytest.raises(UserError, match=r"3\.csv: lacks the other files' column choice"):
        read(folder)


def test_columns_are_mapped_and_rows_chosen(save):
    path = save(CLEAN.replace("participant,item,choice", "Who,Puzzle,Key Pressed"))
    columns = Columns(participant="who", item="Puzzle", choice="key.pressed")
    assert read(path, columns=columns) == TRIALS
    assert read(path, columns=columns, where=["who!=NA"]) == TRIALS[:2]
    with pytest.raises(UserError, match=r"no row .* has that value"):
        read(path, columns=columns, where=["who!=7"])


def test_options_that_could_count_from_0_or_1(save):
    path = save("participant,item,choice\np,a,1\np,b,2\n")
    with pytest.raises(UserError, match="--first-option"):
        read(path)
    assert [row[2] for row in read(path, first_option="1")] == [0, 1]
    for column, cells, choices in (
        ("correct", (1, 1), [0, 1]),
        ("correct", (0, 0), [1, 2]),
        ("answer", (1, 2), [0, 1]),
        ("answer", (0, 1), [1, 2]),
    ):
        path = save("participant,item,choice,{}\np,a,1,{}\np,b,2,{}\n".format(column, *cells))
        assert [row[2] for row in read(path)] == choices


def test_only_a_studys_own_files_are_known_to_count_from_0(save):
    own = "participant,task,phase,condition,trial,item,choice,rt\np,m,test,,1,a,1,900\n"
    study = save(own.replace(",rt", ",rt,position").replace("900", "800,3"), "study.csv")
    assert read(study)[0][2] == 1
    for files in [save(own)], [study, save(own)]:
        with pytest.raises(UserError, match="--first-option"):
            read(*files)


def test_a_studys_first_attempt_stands_and_other_files_may_repeat(save):
    def attempt(name, choice, day=None):
        time = f"2020-01-0{day}T10:00:00.000Z" if day else ""
        header = "participant,task,phase,condition,trial,item,choice,rt,position,shown_at"
        return save(f"{header}\np,m,test,,1,a,{choice},900,1,{time}\n", name)

    for files in (
        [attempt("a.csv", 2, day=2), attempt("a (1).csv", 1, day=1)],
        [attempt("b (1).csv", 2), attempt("b.csv", 1)],
    ):
        assert read(*files) == [("p", "a", 1, 900)]
    assert humans.read_responses(*files).left_out == {"of a later attempt at the same study": 1}
    with pytest.raises(UserError, match="which came first"):
        read(attempt("c.csv", 1), attempt("d.csv", 2))
    assert len(read(save("participant,item,choice,rt\np,a,0,900\np,a,1,800\n"))) == 2


def test_an_optional_column_can_be_turned_off(save):
    path = save("participant,item,choice,accuracy\np,a,0,0\np,b,0,1\n")
    with pytest.raises(UserError, match="marks choice"):
        read(path)
    assert [row[2] for row in read(path, columns=Columns(correct="none"))] == [0, 0]


def test_a_choice_may_be_an_options_file(save):
    items = [Item("a", 3, 0, files=("b-correct.png", "c.png", "d.png"))]
    text = "participant,item,choice\np,a,c.png\nq,a,items/a/D.PNG\n"
    assert [row[2] for row in read(save(text), items=items)] == [1, 2]
    for wrong, known in (text.replace("s/a/", "s/z/"), items), (text, ITEMS):
        with pytest.raises(UserError, match="is no option"):
            read(save(wrong), items=known)


def test_excels_unicode_text_is_named(tmp_path):
    (path := tmp_path / "people.txt").write_text(SAVED["tabs"], "utf-16")
    with pytest.raises(UserError, match="UTF-16"):
        read(path)


def test_a_comparisons_own_trials_are_read_again(save):
    trials = humans.match(humans.read_responses(save(CLEAN)), ITEMS)
    model = Model("m", {item.name: np.arange(item.size) for item in ITEMS})
    assert read(save(trial_rows(trials, [model]).to_csv(index=False))) == TRIALS


def test_numbers_are_options_names_or_places_but_never_both(save):
    items = [Item("a", tuple(f"run/{n:02}.png" for n in range(1, 13)), 0)]
    path = save("participant,item,choice\np,a,1\nq,a,02\nr,a,12\n")
    assert [row[2] for row in read(path, items=items)] == [0, 1, 11]
    with pytest.raises(UserError, match="row 3: choice '0' could be a place or a name"):
        read(save("participant,item,choice\np,a,11\nq,a,0\n"), items=items)


@pytest.mark.parametrize(
    ("column", "practice", "test"),
    [
        ("block", "Practice 1", "1"),
        ("task", "practice_trial", "practiced"),
        ("practice", "WAHR", 0),
    ],
)
def test_practice_is_left_out_however_it_is_marked(save, column, practice, test):
    path = save(f"participant,item,choice,{column}\np,a,3,{practice}\np,a,0,{test}\n")
    assert read(path) == [("p", "a", 0, None)]
    assert humans.read_responses(path).left_out == {"of practice": 1}


def test_named_options_and_answers_from_the_file(save):
    items = [Item("run1/test/item1.png", ("run1/training/x.png", "run1/training/y.png"))]
    text = "participant,item,choice,answer\np,run1\\test\\item1.png,run1/training/y.png,X\n"
    trials = humans.match(humans.read_responses(save(text)), items)
    assert (trials.table.choice.item(), trials.items[0].answer) == (1, 0)
    with pytest.raises(UserError, match="is no option"):
        read(save(text.replace("run1/tr", "run2/tr")), items=items)
    with pytest.raises(UserError, match=r"answer to item .* is unknown"):
        read(save(text.replace(",X", ",")), items=items)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "p,zebra,0,1\n", "row 6: the models have no item 'zebra'"),
        (CLEAN + "p,b,3,1\n", "row 6: choice 3 is not among the 3 options of item b"),
        (CLEAN + "p,b,-99,1\n", "row 6: choice '-99' is no option.* 3 options, or leave .* empty"),
        (CLEAN + "p,demo/b,0,1\n", "row 6: item 'demo/b' and 'b' fit one item"),
        ("participant,item,choice\np,practice/a,0\np,b,0\n", "no item 'practice/a'"),
        (CLEAN + "NA,a,1,60\n", "row 4: participant 'NA' looks like a missing ID"),
        (CLEAN + "#N/A,a,1,60\n", "row 6: participant '#N/A' looks like a missing ID"),
        (CLEAN + "p,x/b,0,1\np,y/b,0,1\n", "fit one item"),
        (CLEAN + "p,b,0,1,5\n", "row 6: has more cells"),
        (CLEAN + 'p,b,0,"1\np,a,0,1\n', "broken quotation"),
        (CLEAN + ",b,0,1\n", "row 6: names no participant"),
        (CLEAN + "p,b,0,slow\n", "row 6: rt 'slow' is not a number"),
        ("participant,item,choice,answer\np,a,0,0\np,b,0,2\n", "row 3: gives 2 as the answer"),
        ("participant,item,choice,correct\np,a,0,1\np,b,2,1\n", "marks choice"),
        ("subject,subj,item,choice\np,p,a,0\n", "--columns.participant"),
        ("participant,item,pick\np,a,0\n", "--columns.choice"),
        ("participant,item,choice\np,a,\n", "no trial has a choice"),
        ("participant,item,choice\n", "no rows"),
        ("", "no row names the columns"),
    ],
)
def test_mistakes_name_the_file_and_the_cause(save, text, cause):
    with pytest.raises(UserError, match=rf"people\.csv.*{cause}"):
        read(save(text.replace("007,b,", "007,x/b,") if "x/b" in text else text))


def test_numbers_in_doubt_are_refused():
    def parse(*texts):
        return numbers(as_text(pd.DataFrame({"x": texts})).x).tolist()

    assert parse("6.088", "12") == parse("6,088", "12") == [6.088, 12]
    assert parse("1,234.5", "987", "25%") == [1234.5, 987, 0.25]
    with pytest.raises(UserError, match="thousands"):
        parse("1,234", "987")


def test_a_table_is_found_without_knowing_its_columns(save):
    table = read_table(save("Results;;\n\nJudge;Pair;Said\n007;1;'=x\n"))
    assert table.to_dict("records") == [{"judge": "007", "pair": "1", "said": "=x"}]


def test_models_survive_a_file_even_when_sure(tmp_path):
    generator = np.random.default_rng(0)
    items = [*ITEMS, Item("-c", ("=x", "y"), 0)]
    model = Model("@m", {item.name: generator.normal(0, 2000, item.size) for item in items})
    humans.write_models(tmp_path / "m.csv", [model], items)
    (back,) = humans.read_models(tmp_path / "m.csv", items)
    assert back.name == "@m"
    np.testing.assert_allclose(back.log_probs(items), model.log_probs(items))


def test_a_users_model(save):
    text = "Item;Option;Probability\nb;3;0\nb;1;0,25\nb;2;0,75\nunseen;1;1\n"
    (model,) = humans.read_models(save(text, "mine.csv"), ITEMS[1:2])
    assert model.name == "mine"
    assert np.exp(model.scores["b"]) == pytest.approx([0.25, 0.75, 0])
    for wrong, items, cause in (
        (text, ITEMS, "0 rows for item a"),
        (text.replace("0,75", "0,5"), ITEMS[1:2], "add up to 0.75"),
        (text.replace("b;3", "b;2"), ITEMS[1:2], "repeated"),
        (text.replace("0,25", "-0,25"), ITEMS[1:2], "row 3: needs a probability"),
    ):
        with pytest.raises(UserError, match=cause):
            humans.read_models(save(wrong, "mine.csv"), items)
