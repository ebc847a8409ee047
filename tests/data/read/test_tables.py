import numpy as np
import openpyxl
import pytest

from mark1.data import DataError, derive, load, load_inputs, load_like
from mark1.data.read import grid

HEADER = ["length", "mass", "site", "species"]
ROWS = [
    [1.5, 1200.25, "north bay", "wren"],
    [-2.125, 950.0, "east", "great tit"],
    [3.75, "", "east", "wren"],
    [4.0, 2100.5, "", "great tit"],
    [5.25, 1800.75, "north bay", "robin"],
    [6.5, 1000.0, "east", "robin"],
]


def csv(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


CLEAN = csv([HEADER, *ROWS])


def test_numbers_categories_gaps_and_labels_are_read(write):
    data = load(write(CLEAN))
    length, mass, site = data.inputs.columns
    assert data.inputs.schema.names == ("length", "mass", "site")
    assert length.tolist() == [row[0] for row in ROWS]
    assert np.isnan(mass).tolist() == [row[1] == "" for row in ROWS]
    assert site.tolist() == [row[2] for row in ROWS]
    assert [data.classes[label] for label in data.labels] == [row[3] for row in ROWS]


SAVED_AS = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"').replace("1000.0", '"1,000"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "titles": "Birds, by site\nExported:,2024-05-01,,\n\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "stray spaces": CLEAN.replace(",", " ,  ").replace("north bay", "north\N{NO-BREAK SPACE}bay"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "missing marks": CLEAN.replace("3.75,,", "3.75,n/a,").replace(",,", ",?,"),
    "typeset signs": CLEAN.replace("-", "\N{MINUS SIGN}").replace("950.0", "$950"),
    "units": csv([HEADER, *([f"{row[0]} cm", *row[1:]] for row in ROWS)]),
    "no header": csv(ROWS),
    "header twice": csv([HEADER, *ROWS[:3], HEADER, *ROWS[3:]]),
    "semicolons at the ends": CLEAN.replace("\n", ";\n"),
    "serial monitor": "".join(f"09:15:00.020 -> {line}\n" for line in CLEAN.splitlines()),
    "named readings": csv([HEADER, *([f"x:{row[0]}", *row[1:]] for row in ROWS)]),
    "totals with a label": CLEAN + "18.875,7051.5,,all\n",
    "totals": CLEAN + "Total,7051.5,,\n",
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_result(write, form):
    assert load(write(SAVED_AS[form])).sha256() == load(write(CLEAN)).sha256()


def test_a_workbook_gives_the_clean_result(write, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About these data"])
    sheet = book.create_sheet()
    for row in [["Birds"], [], HEADER, *ROWS]:
        sheet.append([None, *(None if cell == "" else cell for cell in row)])
    book.save(tmp_path / "birds.xlsx")
    assert load(tmp_path / "birds.xlsx").sha256() == load(write(CLEAN)).sha256()


@pytest.mark.parametrize("label", ["species", " Species", "1"])
def test_the_label_is_found_by_name_or_number(write, label):
    first = write(csv([row[-1], *row[:-1]] for row in [HEADER, *ROWS]), "first.csv")
    assert load(first, label=label).sha256() == load(write(CLEAN)).sha256()


@pytest.mark.parametrize("header", ["400,410,420,kind", "0,1,2,3"])
def test_numbers_can_head_columns(write, header):
    data = load(write(f"{header}\n.5,.2,.4,7\n.1,.9,.3,8\n.2,.2,.1,7\n"))
    assert (len(data), data.classes) == (3, ("7", "8"))


def test_a_first_row_full_of_gaps_is_no_title(write):
    assert len(load(write("u,,,,p\n" + "u,1,2,3,p\nv,4,5,6,q\n" * 2))) == 5


def test_labels_keep_their_spelling_and_numbers_sort_by_value(write):
    data = load(write("x,y\n1,10\n2,9\n3,007\n4,9.0\n5,=A1\n"))
    assert data.classes == ("9", "10", "007", "=A1")


def test_the_user_is_told_of_unlabelled_rows_and_near_spellings(write):
    notes = load(write(CLEAN + "1,2,east,\n1,2,east,Wren\n")).notes
    assert "line 8" in notes[0]
    assert "'Wren', 'wren'" in notes[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'x,s,y\n1,",a\n2,b,b\n3,",a\n4,b,b\n',
            "line 2 has a quote that joins the rows up to line 4",
        ),
        ("x;y\n3.077;a\n441;b\n", "'3.077', whose point may mark decimals or thousands"),
        ("x,y\n1.5 kg,a\n200 g,b\n2.5 kg,a\n", "'1.5 kg', and another cell '200 g'|'200 g', and"),
        ("x,y\n15%,a\n20,b\n", "'15%', and another cell '20'"),
        ("x,y\n01/02/2024,a\n03/02/2024,b\n", "line 2.*day may come first or second"),
        (
            csv([["x", "y"], *([f"<0.{n}" if n % 3 == 2 else n / 7, n % 2] for n in range(30))]),
            "line 4.*'<0.2'",
        ),
        (
            csv([["x", "y"], *([n % 7, n % 12 / 100] for n in range(60))]),
            "'y', looks like readings",
        ),
        (
            csv([["x", "y"], *([n % 7, f"w{n % 25}"] for n in range(30))]),
            "'y', differs in most rows",
        ),
        (
            csv([["x", "z", "y"], *([f"[{n}] {n / 4}", n % 3, n % 2] for n in range(30))]),
            "join some text",
        ),
        ("", "is empty"),
        (csv([HEADER]), "no rows"),
        ("a\n1\n2\n", "only one column"),
        (CLEAN[:-12], "line 7 has 2 of the table's 4 cells.*truncated"),
        (CLEAN[:-3], "truncated.*'rob'"),
        (CLEAN.replace("east,wren", 'east,"wren'), "line 4.*quotation never ends"),
        (CLEAN.replace("3.75", "3,75"), "line 4 has 5 cells"),
        (CLEAN.replace("3.75", "3.7S"), "line 4, column 'length' holds '3.7S'"),
        ("x;y\n1,234;a\n2,500;b\n", "'1,234', whose comma may mark decimals or thousands"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("x,y\n1,a\n2,a\n", "only one class"),
        (csv([["x", "y"], *([n, n * 1.01] for n in range(40))]), "'y' is continuous"),
        (csv([["x", "y"], *([n, n % 33 * 5] for n in range(40))]), "'y' is continuous"),
        (csv([["x", "y"], *([n, f"p{n}"] for n in range(40))]), "like an identifier"),
        (csv([["x", "y"], *([n, f"c{n % 65}"] for n in range(200))]), "too many classes, 65"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_table_gets_a_message_that_names_the_cause(write, text, message):
    with pytest.raises(DataError, match=message):
        load(write(text))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("birds.csv", {"label": "kind"}, "no column 'kind'.*'species'"),
        ("birds.csv", {"hop": 2}, "give --window too"),
        ("birds.xlsx", {}, "damaged"),
        ("birds.xls", {}, "save it as .xlsx"),
        ("birds.mark1", {}, "is a model, not data"),
    ],
)
def test_a_wrong_option_or_format_is_refused(write, name, options, message):
    with pytest.raises(DataError, match=message):
        load(write(CLEAN, name), **options)


def test_the_label_may_be_a_columns_number(write):
    assert load(write(CLEAN), label=3).classes == ("east", "north bay")


def test_too_many_cells_are_refused(write, monkeypatch):
    monkeypatch.setattr(grid, "MAX_CELLS", 20)
    with pytest.raises(DataError, match="over 20 cells"):
        load(write(CLEAN))


@pytest.mark.parametrize(
    ("name", "cell"), [("", str), ("n", str), ("PatientId", lambda n: n * n), ("who", "p{}".format)]
)
def test_an_identifier_cannot_give_a_sorted_table_away(write, name, cell):
    rows = [[cell(n), n * 7 % 5, n // 20] for n in range(40)]
    data = load(write(csv([[name, "x", "y"], *rows])))
    encoder = derive(data)[1]
    assert {test.column for test in encoder.tests} == {1}
    assert "identifier" in data.notes[0]
    assert len(encoder.encode(load_inputs(write("x\n3\n"), encoder))) == 1


@pytest.fixture
def trained(write):
    data = load(write(CLEAN, "train.csv"))
    encoder = derive(data)[1]
    return data, encoder, encoder.encode(data.inputs)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        csv([site, "note", mass, length] for length, mass, site, _ in [HEADER, *ROWS]),
        CLEAN.replace("length,mass", "Length , MASS"),
        csv(row[:-1] for row in ROWS),
    ],
    ids=["same", "other order and no label", "other case", "no header"],
)
def test_predicting_matches_columns_by_name_and_keeps_row_order(write, trained, text):
    _, encoder, pictures = trained
    assert (encoder.encode(load_inputs(write(text), encoder)) == pictures).all()


def test_a_row_alone_is_read_as_it_was_among_the_others(write, trained):
    _, encoder, pictures = trained
    for row, picture in zip(ROWS, pictures, strict=True):
        assert (encoder.encode(load_inputs(write(csv([HEADER, row])), encoder)) == picture).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("length,site\n1,east\n", "needs the column 'mass'"),
        (CLEAN.replace("950.0", "big"), "'big'"),
    ],
    ids=["column", "cell"],
)
def test_predicting_names_what_is_wrong(write, trained, text, message):
    with pytest.raises(DataError, match=message):
        load_inputs(write(text), trained[1])


def test_a_test_file_takes_the_training_classes(write, trained):
    data, encoder, _ = trained
    test = load_like(write(csv([HEADER, ROWS[0]])), encoder, data.classes)
    assert (test.classes, test.labels.tolist()) == (data.classes, [2])
    with pytest.raises(DataError, match=r"lacks \('owl'"):
        load_like(write(CLEAN.replace("robin", "owl")), encoder, data.classes)


@pytest.mark.parametrize(
    "labels", [("3.1", "3.10", "3.2"), ("Cl", "K", "Na"), ("APAC", "EU", "NA")]
)
def test_every_class_survives_as_it_was_spelled(write, labels):
    data = load(write([["x", "y"], *([n % 5, labels[n % 3]] for n in range(9))]))
    assert (data.classes, data.labels.tolist()) == (labels, [0, 1, 2] * 3)


def test_what_is_merged_or_left_out_is_told(write):
    text = "Birds\n\nx,z,y\n1,1,9\n2,1,9.0\nx,z,y\n3,1,8\n4,1,?\n5,1,8\n6,1,Total\n"
    data = load(write(text))
    assert (len(data), data.classes) == (4, ("8", "9"))
    for told in ("1 title line", "repeat the header", "no label ('?')", "totals", "'9.0'"):
        assert told in " ".join(data.notes)


@pytest.mark.parametrize("header", [["minutes", "genres", "y"], None])
def test_a_separator_inside_every_cell_does_not_beat_the_real_one(write, header):
    rows = [[90 + n, "war|drama", "ab"[n % 2]] for n in range(8)]
    data = load(write([header, *rows] if header else rows))
    assert data.inputs.columns[1].tolist() == ["war|drama"] * 8


@pytest.mark.parametrize("header", ["2019,2020,y", "2020,2010,y", "2024-01-31,2024-02-29,y"])
def test_years_and_dates_can_head_columns(write, header):
    data = load(write(header + "\n" + "1.5,0.5,a\n2.5,0.25,b\n" * 5))
    assert (len(data), data.classes) == (10, ("a", "b"))


def test_a_rare_first_class_is_no_header(write):
    assert len(load(write("2,0.4,rare\n" + "1.5,0.5,a\n2.5,0.25,b\n" * 5))) == 11


def test_a_cell_may_hold_lines_of_text(write):
    data = load(write('x,note,y\n1,"one, two\nthree, four, five",a\n2,six,b\n'))
    assert data.inputs.columns[1].tolist() == ["one, two three, four, five", "six"]


def test_formulas_without_saved_values_and_other_sheets_are_told(tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("More")):
        for row in [HEADER, *ROWS]:
            sheet.append([None if cell == "" else cell for cell in row])
    book.save(path := tmp_path / "birds.xlsx")
    assert "left out 'More'" in load(path).notes[0]
    book.active["B3"] = "=A3*2"
    book.save(path)
    with pytest.raises(DataError, match="cell B3 has a formula whose value was never saved"):
        load(path)


def test_rising_numbers_after_a_word_are_no_header(write):
    text = "red,0.1,5.2,9.9,a\nblue,0.3,4.1,9.1,b\nblue,0.2,6.5,10.5,b\n"
    data = load(write(text))
    assert len(data) == len(load_inputs(write(text), derive(data)[1])) == 3


def test_subtotals_are_left_out_and_a_plus_sign_makes_no_class(write):
    data = load(write("x,y\n1,+1\n2,1\n3,Total\n4,-1\n4,Total\n"))
    assert (data.classes, data.labels.tolist()) == (("-1", "1"), [1, 1, 0])
