"""Sheets as spreadsheets save them and people type them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knownface.base.errors import FootageError, RefusedError
from knownface.gallery import names
from knownface_tools.importing.photos import PhotoFolder
from knownface_tools.importing.sheet import read_sheet

CLEAN = 'name,group,from,until,hours\nZoë O\u2019Neil,Members,2997-01-14,2997-12-31,"Mon,Wed 10-18"\nJosé,,,,\n'
READ = [
    ("Zoë O\u2019Neil", "Members", "Mon,Wed 10:00-18:00, from 2997-01-14, until 2997-12-31"),
    ("José", None, "any time"),
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(data, **options):
        path = tmp_path_factory.getbasetemp() / "sheet.csv"
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_sheet(path, **options)

    return read


def people(sheet):
    return [(row.name, row.group, row.rule.applied_to(None).describe()) for row in sheet.rows]


def parted_by(separator):
    return CLEAN.replace(",", separator).replace(f"Mon{separator}", "Mon,")


SAVED = {
    "clean": CLEAN,
    "Excel's CSV UTF-8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's CSV": CLEAN.encode("cp1252"),
    "Excel's Unicode text": parted_by("\t").encode("utf-16"),
    "an old Mac": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\n" + parted_by(";").replace('"', ""),
    "a title": "Name,Rowing club\n,,,\n\n" + CLEAN + ",,,,\n\n",
    "typed": parted_by(", ").replace("name", " Full Name ").replace("until", "UNTIL").replace("\n", " \n"),
    "short rows": CLEAN.replace(",,,,\n", ""),
    "other columns": "".join(f",{n or 'Notes'},{line},\n" for n, line in enumerate(CLEAN.splitlines())),
    "two exports in one": CLEAN + CLEAN,
    "local dates": CLEAN.replace("2997-01-14", "14.01.2997").replace("2997-12-31", "12/31/2997 0:00"),
}


@pytest.mark.parametrize("how", SAVED)
def test_every_way_of_saving_gives_the_same_people(read, how):
    sheet = read(SAVED[how], grants=True)
    assert (people(sheet), sheet.failures) == (READ, {})


@given(
    st.text(st.characters(categories=["L", "P", "Zs"]), min_size=1, max_size=20).filter(names.key),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_name_comes_through(read, name, separator, encoding):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("hours", "name"), ("Tue", name)])
    assert people(read(text.getvalue().encode(encoding))) == [(names.clean(name), None, "Tue 00:00-24:00")]


def test_each_bad_row_fails_alone_with_its_line(read):
    rows = {
        "A,,01/02/2997,": "2 January 2997 or 1 February 2997; write it as YYYY-MM-DD, or add --dates",
        "B,,,9-5": "could mean",
        "C,,,Mon,Wed 10-18": "'Wed 10-18' is under no heading",
        ",,2997-01-01,": "name is missing",
        "D,2997-02-01,2997-01-01,": "can never open",
        "E,,46477,": "cannot read the date",
        "Twin,,,": "another row",
        "twin,,2997-01-01,": "another row",
    }
    text = 'name,from,until,hours\n"Good\nOne",,2001-01-01,\n' + "\n".join(rows)
    sheet = read(text)
    assert people(sheet) == [("Good One", None, "any time, until 2001-01-01")]
    assert sorted(sheet.failures) == list(range(4, 12))
    for line, cause in enumerate(rows.values(), 4):
        assert cause in sheet.failures[line]
    assert people(read(text, order="day-first"))[1] == ("A", None, "any time, until 2997-02-01")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("A,Mon,Wed 10-18", "more of the hours"),
        ("A,Mon,Wed,Fri 9-5", "more of the hours"),
        ("A,Mon,Lapsed,", "status: Lapsed"),
        ("A,Mon,Suspended until March,", "status: Suspended"),
        ("A,Mon,Not active,", "status: Not active"),
        ("A,Mon,Former member,", "status: Former"),
        ("A,Mon,left,", "status: left"),
        ("A,Mon,,FALSE", "active member: FALSE"),
        ("A,Mon,,FALSCH", "active member: FALSCH"),
        ("A,Mon,,yes,Yes", "banned?: Yes"),
    ],
)
def test_a_limit_in_an_ignored_column_fails_its_row(read, row, cause):
    sheet = read(f"name,hours,status,active member,banned?\n{row}\nB,Mon,left-handed,yes,no\n", grants=True)
    assert cause in sheet.failures[2] and [row.name for row in sheet.rows] == ["B"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no column called 'name'"),
        ("first,last\nA,B\n", "no column called 'name'"),
        ("name\n", "needs 1 to"),
        ("name\n" + "A\n" * 5001, "needs 1 to"),
        ("name,until,Until\nA,,\n", "two columns called 'until'"),
        ('name,notes\nA,"open\nB,\n', "line 2: not CSV"),
        (b"PK\3\4\0\0name", "save it as 'CSV UTF-8'"),
        (b"name\n" + b"x" * (4 << 20), "over 4 MiB"),
        *[(f"name,{heading}\nA,x\n", "call it 'until'") for heading in ("Expires", "End date", "untill")],
        *[(f"name,{heading}\nA,x\n", "call it 'until'") for heading in ("Paid to", "To date", "Exp. date")],
        ("Name;Bis\nA;31.12.2020\nB;01.02.2999\n", "call it 'until'"),
        ("name,until,form\nA,,2020-01-31\n", "call it 'from'"),
        ("Name;Zeiten\nA;Mo-Fr 10-18\n", "call it 'hours'"),
        ("name,Mon,Tue\nA,x,\n", "put the days in"),
        ("name,Opening times\nA,x\n", "call it 'hours'"),
        *[(f"name,{heading},hours\nA,Mon,9-17\n", "put the days in") for heading in ("Days", "day", "Weekdays")],
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_sheet_that_cannot_be_trusted_is_refused_whole(read, data, cause):
    with pytest.raises(RefusedError, match=cause):
        read(data, grants=True)


def test_a_club_list_with_its_usual_columns_is_read(read):
    cells = {"email": "a@example.org", "day phone": "0800-1800", "day of birth": "01/02/65", "joined": "2020-03-04"}
    cells |= {"number": "29990101", "reports to": "B", "photos allowed": "no", "wheelchair access": "no", "form": "7B"}
    cells |= {"room": "12", "house": "Red", "notes": "first aid has expired", "plays": "left", "banned": "none"}
    text = f"name,{','.join(cells)}\nA,{','.join(cells.values())}\n"
    assert people(read(text, grants=True)) == [("A", None, "any time")]


def test_a_row_that_ends_access_is_taken_whatever_else_it_says(read):
    assert people(read("name,until,status\nA,2020-01-01,Expired\n", grants=True))[0][2].endswith("until 2020-01-01")


def test_a_photo_is_found_however_its_name_was_spelt(tmp_path):
    for name in ("Zoe\u0308 O'Neil.JPG", "J._R._Smith.heic", "IMG_7.png", "sheet.csv", ".DS_Store"):
        (tmp_path / name).touch()
    folder = PhotoFolder(tmp_path)
    assert folder.of("zoë o\u2019neil") == [tmp_path / "Zoe\u0308 O'Neil.JPG"]
    assert folder.of("J. R. Smith") == [tmp_path / "J._R._Smith.heic"]
    assert folder.of("A", "img_7.PNG") == folder.of("A", "IMG_7") == [tmp_path / "IMG_7.png"]
    for wanted in (["sheet"], ["Zoë"], ["J. R. Smith", "other.jpg"]):
        with pytest.raises(FootageError, match="has no photo"):
            folder.of(*wanted)
