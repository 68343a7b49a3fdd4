import csv
import gzip
import io
import json
from datetime import UTC, datetime
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moderation.common.errors import Refused
from moderation.exchange import reading
from moderation.exchange.dates import read_time
from moderation.exchange.files import File
from moderation.exchange.reading import Layout, identify, read_entries

POSTS = [
    ("007", "صباح الخير, يا جماعة", "no"),
    ("1234567890123456789", 'قال "غبي"', "yes"),
    ("3", "NA", None),
]


def table(header=("id", "text", "offensive"), yes="yes", no="no", above=()):
    cells = {"yes": yes, "no": no, None: ""}
    return [*above, header, *([id, text, cells[label]] for id, text, label in POSTS)]


def delimited(rows, **dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerows(rows)
    return output.getvalue()


def workbook(*sheets):
    book, output = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(output)
    return output.getvalue()


def zipped(**members):
    output = io.BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return output.getvalue()


def lines(objects):
    return "\n".join(json.dumps(each, ensure_ascii=False) for each in objects)


def stray_cell():
    book, output = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1000000"] = "text"
    book.save(output)
    return output.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="posts.csv", columns="", **label_files):
        def saved(name, content):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
            return File.at(tmp_path / name)

        labels = {task: saved(task, text) for task, text in label_files.items()}
        file, layout = saved(name, content), Layout(columns.split(), "", labels)
        return identify(reading.read(file, layout))

    return read


def summary(entries):
    return [(e.post.external_id, e.post.text, e.labels.get("offensive")) for e in entries]


OBJECTS = [
    {"id": id, "text": text, "offensive": label and label == "yes"} for id, text, label in POSTS
]
AS_SAVED = {
    "clean.csv": delimited(table()),
    "bom.csv": delimited(table()).encode("utf-8-sig"),
    "windows.csv": delimited(table()).encode("cp1256"),
    "unicode.txt": delimited(table(), delimiter="\t").encode("utf-16"),
    "semicolons.csv": "sep=;\n" + delimited(table(), delimiter=";"),
    "mac.csv": delimited(table(), lineterminator="\r", quoting=csv.QUOTE_ALL),
    "title.csv": delimited(table(above=[["Comments", "", ""], []])) + ",,\n\n",
    "arabic.csv": delimited(table(("المعرّف", "النص", "مسيء"), "مسيء", "غير مسيء")),
    "capitals.csv": delimited(table((" ID", "Tweet ", "Is_Offensive"), "TRUE", "0.0")),
    "label.csv": delimited(table(("id", "text", "label"), "OFF", "NOT")),
    "joined.csv": delimited(table()) * 2,
    "typed.csv": 'id, text, offensive\n007, "صباح الخير, يا جماعة", no\n'
    '1234567890123456789, قال "غبي", yes\n3, NA,',
    "book.xlsx": workbook([["notes"]], table(yes=1, no=0, above=[["Export"]])),
    "lines.jsonl": "\n".join(map(json.dumps, OBJECTS)),
    "list.json": json.dumps(OBJECTS, indent=2),
    "packed.csv.gz": gzip.compress(delimited(table()).encode()),
    "packed.jsonl.gz": gzip.compress(lines(OBJECTS).encode()),
    "packed.zip": zipped(posts_csv=delimited(table())),
    "arabic.xlsx": workbook(table(("المعرّف", "النص", "مسيء"), "نعم", "لا", above=[[], ["عنوان"]])),
    "gaps.jsonl": "\r\n" + lines(OBJECTS).replace("\n", "\r\n\r\n"),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_file_as_people_save_it_equals_the_clean_one(read, name):
    assert summary(read(AS_SAVED[name], name)) == POSTS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1256"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "json"])
def test_each_encoding_with_each_delimiter_and_quoting(read, encoding, delimiter):
    if delimiter == "json":
        assert summary(read(lines(OBJECTS).encode(encoding), "posts.jsonl")) == POSTS
        return
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
        text = delimited(table(above=[["تقرير"], []]), delimiter=delimiter, quoting=quoting)
        assert summary(read(text.encode(encoding))) == POSTS


def test_results_of_xs_api(read):
    short = {"id": "1234567890123456789", "text": "أنا &amp; أنت", "author_id": "7"}
    long = {"id": "2", "text": "بداية…", "note_tweet": {"text": "بداية ونهاية"}}
    short |= {"conversation_id": "5", "created_at": "2024-03-25T00:00:00.000Z"}
    page = {"data": [short, long], "includes": {"users": [{"id": "7", "username": "sami"}]}}
    for text in (json.dumps(page, indent=2), lines([page, {"meta": {"result_count": 0}}])):
        one, other = (entry.post for entry in read(text, "results.json"))
        assert (one.external_id, one.text, one.author) == (short["id"], "أنا & أنت", "sami")
        assert (one.thread, one.posted_at.year, other.text) == ("5", 2024, "بداية ونهاية")


def test_a_label_studio_export(read):
    def said(choice, **more):
        result = {"from_name": "verdict", "type": "choices", "value": {"choices": [choice]}}
        return {"result": [result], **more}

    yes, no = "Offensive", "Not offensive"
    cases = [
        [said(yes), said(yes), said(no)],
        [said(yes), said(yes), said(no, ground_truth=True)],
        [said(yes), said(no)],
        [said(yes, was_cancelled=True)],
    ]
    tasks = [
        {"id": n, "data": {"sentence": f"نص {n}"}, "annotations": own, "predictions": [said(yes)]}
        for n, own in enumerate(cases)
    ]
    found = summary(read(json.dumps(tasks), "project-1.json"))
    assert found == [
        (str(n), f"نص {n}", label) for n, label in enumerate(["yes", "no", None, None])
    ]


def test_a_doccano_export(read):
    def member(*labels):
        return lines(
            {"id": n, "text": f"نص {n}", "label": own, "Comments": []}
            for n, own in enumerate(labels)
        )

    one = member(["Hate", "Vulgar"], ["Not offensive"], [])
    expected = [{"hate": "yes", "vulgar": "yes"}, {"offensive": "no"}, {}]
    assert [entry.labels for entry in read(zipped(all_jsonl=one), "export.zip")] == expected
    assert read("id,text,label\n1,نص,Hate#Vulgar\n")[0].labels == expected[0]
    people = zipped(a_jsonl=one, b_jsonl=member([], ["Offensive"], ["Violent"]))
    assert [e.labels for e in read(people, "export.zip")] == [expected[0], {}, {"violent": "yes"}]


@pytest.mark.parametrize("header", [[], [("no.", "text", "x")], [("a", "b", "c")]])
def test_named_columns_work_with_or_without_a_header(read, header):
    assert summary(read(delimited([*header, *table()[1:]]), columns="id text offensive")) == POSTS


@pytest.mark.parametrize(
    "texts", [['"أول', "ثان", "ثالث"], ['"أول', "ثان", 'ثالث"'], ['"أول" ثان', "ثالث"]]
)
def test_stray_quotes_in_an_unquoted_file_swallow_no_row(read, texts):
    entries = read("".join(f"{text}\tOFF\n" for text in texts), "posts.txt", "text offensive")
    assert [entry.post.text for entry in entries] == texts


def test_a_quoted_tsv_may_hold_line_breaks(read):
    entries = read('text\toffensive\n"سطر\nآخر"\tno\nثان\tno\n', "posts")
    assert [(entry.line, entry.post.text) for entry in entries] == [(2, "سطر\nآخر"), (4, "ثان")]


def test_plain_lines_are_whole_posts(read):
    lines = ["أهلا, بكم", '"ثان, هنا', "تعليق"]
    assert [entry.post.text for entry in read("\r\n".join(lines), "posts.txt")] == lines


@given(
    st.lists(
        st.text('اب ,;"\t\n😀', min_size=1).map(lambda text: f"{text}م"), min_size=1, max_size=5
    ),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_a_quoted_file(read, texts, delimiter):
    rows = [("id", "text", "hate"), *((i, text, "no") for i, text in enumerate(texts))]
    assert [entry.post.text for entry in read(delimited(rows, delimiter=delimiter))] == texts


@pytest.mark.parametrize(
    "labels", ["OFF\nNOT_OFF\n", "offensive\n1\n0", "id,label\n2,NOT\n1,OFF\n"]
)
def test_labels_in_a_file_of_their_own(read, labels):
    entries = read("id,text\n1,أول\n2,ثان\n", offensive=labels)
    assert [entry.labels["offensive"] for entry in entries] == ["yes", "no"]


def test_other_columns_are_kept(read):
    [entry] = read("text,hate,user,date,likes\nنص,HS2,someone,01/02/2024,7\n")
    assert entry.labels == {"hate": "yes", "hate_target": "religion"}
    assert (entry.post.author, entry.post.metadata) == (
        "someone",
        {"time": "01/02/2024", "likes": "7"},
    )


def test_what_no_database_can_store_is_replaced(read):
    assert read('{"text": "نص\\ud83d\\u0000"}', "a.jsonl")[0].post.text == "نص\ufffd\ufffd"


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "holds no posts"),
        (bytes(range(256)) * 9, {}, "not a CSV"),
        (b"PK\x03\x04 broken", {}, "not a workbook"),
        (workbook(table(), table()), {}, "several sheets"),
        (stray_cell(), {}, "stray cells"),
        (gzip.compress(b"text\n" * 9)[:-9], {}, "not a workbook or an archive"),
        (zipped(a_csv="text", b_csv="text"), {}, "several files"),
        ('{"text": ' + "[" * 40 + "]" * 40 + "}", {}, "nested 32 deep"),
        ('{"text": ' + "[" * 100_000, {}, "nested 32 deep"),
        ("text,label\nنص,Offensive#Not offensive\n", {}, "is not a label"),
        (("text\n" + "صباح الخير\n" * 5).encode() + b"\xd8", {}, "garbled"),
        ("a,b\n1,2\n", {}, "No column is headed"),
        ("tweet,comment\n1,2\n", {}, "Two columns"),
        ("text,label\nنص,1\n", {}, "not clear what “label” labels"),
        ("text,offensive\nنص,no\nنص,maybe\n", {}, "line 3: “maybe” is not a label"),
        ("text,offensive\nنص,-1\n", {}, "“-1” is not a label"),
        ("text,offensive\nنص, وفاصلة,no\n", {}, "line 2: Cells in this row: 3"),
        ('text,offensive\n"نص,no\nآخر,no\n', {}, "line 2: A quotation mark"),
        ("id,text\n1,أول\n1,ثان\n", {}, "line 3: The id “1” is also on line 2"),
        ("text,split\nنص,later\n", {}, "train, dev or test"),
        ("text\n" + "ن" * 50_001, {}, "over the limit"),
        ('{"text": "نص"}\n{"text"', {}, "line 2: This is not a JSON"),
        ("أول,no\n", {"columns": "text ofensive"}, "“ofensive” is not a kind of column"),
        ("text\nأول\nثان\n", {"offensive": "OFF\n"}, "Labels in this file: 1. Posts: 2"),
        ("id,text\n1,نص\n", {"offensive": "9,OFF\n"}, "No post has the id “9”"),
    ],
    ids=lambda value: (
        value if isinstance(value, str) and value.isascii() and len(value) < 40 else ""
    ),
)
def test_a_bad_file_is_refused_with_its_cause(read, content, options, cause):
    with pytest.raises(Refused, match=cause):
        read(content, **options)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**31)
    with pytest.raises(Refused, match="larger than 256 MB"):
        read_entries(File.at(tmp_path / "huge.csv"), Layout())


def test_a_file_that_unpacks_past_the_limit_is_refused(read):
    with pytest.raises(Refused, match="larger than 256 MB"):
        read(gzip.compress(bytes(2**24)) * 200, "posts.csv.gz")


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-25",
        "2024-03-25T03:00+03:00",
        "25/03/2024",
        "3/25/2024",
        "Mon Mar 25 00:00:00 +0000 2024",
        "1711324800000",
        "45376",
    ],
)
def test_usual_spellings_of_a_time(text):
    assert read_time(text) == datetime(2024, 3, 25, tzinfo=UTC)


@pytest.mark.parametrize(
    "text", ["01/02/2024", "10:30", "March 2024", "أمس", "0001-01-01", "9" * 30]
)
def test_an_unclear_time_is_not_guessed(text):
    assert read_time(text) is None
