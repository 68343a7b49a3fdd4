"""Each corpus's layout and quirks, on made-up rows."""

import threading
import zipfile
from dataclasses import replace
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler

import openpyxl
import pytest
from django.core.management import CommandError

from moderation.exchange.corpora import CORPORA, STARTER
from moderation.learning.versions import live_version
from moderation.posts.models import Post, Source
from moderation.review.models import QueueItem
from tests.moderation.helpers import command, labels_of, work
from tests.support import sample_rows

BLANKS = ["null"] * 14
MPOLD = [
    "Id",
    "Platform",
    "Comment",
    "Majority_Label",
    "a",
    "b",
    "c",
    "Vulgar:V/HateSpeech:HS/None:-",
]
MLMA = "HITId,tweet,sentiment,directness,annotator_sentiment,target,group\n"
# The files in the order of the corpus's parts, each followed by its label files; then each post's
# labels, by the first letter of a task: a capital is a yes.
CASES = {
    "osact4": (
        [
            '"أول\tOFF\tHS\nثان\tNOT_OFF\tNOT_HS\r\n',
            "ثالث\tOFF\tNOT_HS\n",
            "رابع, هنا\n",
            "OFF\n",
            "NOT_HS\n",
        ],
        ["OH", "oh", "Oh", "Oh"],
    ),
    "offenseval2020": (
        [
            'id\ttweet\tsubtask_a\n1\t"أول\tOFF\n2\tثان\tNOT\n',
            "id\ttweet\tsubtask_a\n7001\tثالث\tOFF\n",
            "id\ttweet\n8001\tرابع, هنا\n",
            "8001,OFF\n",
        ],
        ["O", "o", "O", "O"],
    ),
    "osact5": (
        ["1\tأول\tOFF\tHS6\tVLG\tNOT_VIO\n", "2\tثان\tOFF\tNOT_HS\tNOT_VLG\tVIO\n"],
        ["OH(gender)Vv", "OhvV"],
    ),
    "l-hsab": (
        ['Tweet\tClass\n"أول\nسطر"\tnormal\nثان\tabusive\nثالث\thate\n'],
        ["oh", "Oh", "OH"],
    ),
    "mpold": (
        [
            [
                MPOLD,
                [1, "Twitter", "أول", "Non-Offensive", 100, 3, 3, "-"],
                [2, "Twitter", "ثان", "Offensive", 100, 3, 3, "HS"],
                [3, "Twitter", "ثالث", "Offensive", 100, 3, 3, "V"],
            ]
        ],
        ["ohv", "OH", "OhV"],
    ),
    "mlma": ([MLMA + "1,أول,normal,a,b,c,d\n2,ثان,hateful_normal,a,b,c,d\n"], ["o", "O"]),
    "alakrot": (
        [
            [
                ["a", "data id", "text ID ", "b", "text", "offensive", *BLANKS],
                ["null", "z", 1, "null", "أول", 1, *BLANKS],
            ]
        ],
        ["O"],
    ),
    "mubarak2017": (
        [
            [
                ["a", "text ID ", "b", "text", "offensive", *BLANKS],
                ["null", 1, "null", "أول", 0, *BLANKS],
            ]
        ],
        ["o"],
    ),
    "hatecheck": (
        [
            "mhc_case_id,functionality,test_case,label_gold"
            + ",x" * 11
            + "\na-1,f,أول,non-hateful"
            + "," * 11
        ],
        ["h"],
    ),
}


def write(folder, name, contents=None):
    folder.mkdir(exist_ok=True)
    names = [n for part in CORPORA[name].parts for n in (part.file, *part.label_files.values())]
    for file, content in zip(names, contents or CASES[name][0], strict=True):
        if isinstance(content, str):
            (folder / file).write_bytes(content.encode())
        else:
            book = openpyxl.Workbook()
            for row in content:
                book.active.append(row)
            book.save(folder / file)
    return folder


def letters(post):
    labels = labels_of(post)
    keys = [
        key for key in ("offensive", "hate", "hate_target", "vulgar", "violent") if key in labels
    ]
    return "".join({"yes": k[0].upper(), "no": k[0]}.get(labels[k], f"({labels[k]})") for k in keys)


@pytest.mark.parametrize("name", CORPORA)
def test_labels_map_to_tasks_and_a_second_run_adds_nothing(signed_in, admin, tmp_path, name):
    folder = write(tmp_path / name, name)
    assert CORPORA[name].credit in command("add_corpus", name, "--from", folder)
    again = command("add_corpus", name, "--from", folder)
    assert " 0 posts added, 0 edited" in again and " 0 labels added" in again
    assert [letters(post) for post in Post.objects.order_by("pk")] == CASES[name][1]
    source = Source.objects.get()
    assert source.use == ("test_only" if name == "hatecheck" else "own")
    page = signed_in(admin).get(f"/sources/{source.pk}/").text
    assert CORPORA[name].credit in page and CORPORA[name].terms in page


def test_offenseval_is_the_same_posts_as_osact4(tmp_path):
    for name in ("offenseval2020", "osact4"):
        command("add_corpus", name, "--from", write(tmp_path / name, name))
    found = [(post.split, letters(post)) for post in Post.objects.order_by("pk")]
    assert found == [("train", "OH"), ("train", "oh"), ("dev", "Oh"), ("test", "Oh")]


def test_a_missing_file_or_download_is_named(tmp_path):
    with pytest.raises(CommandError, match="lacks these files of OSACT5: OSACT2022"):
        command("add_corpus", "osact5", "--from", tmp_path)
    with pytest.raises(CommandError, match="--from"):
        command("add_corpus", "osact5")


@pytest.fixture
def mirror(settings, tmp_path, monkeypatch):
    """A local server with a stand-in for each starter corpus, pinned by its own hash."""
    kinds = {"yes": "abusive", "no": "normal"}
    many = "Tweet\tClass\n" + "".join(
        f"{r['text']}\t{kinds[r['offensive']]}\n" for r in sample_rows()
    )
    served = {}
    for corpus in STARTER:
        pinned = corpus.download
        path = tmp_path / "www" / pinned.repository / pinned.commit / pinned.path
        path.parent.mkdir(parents=True)
        folder = write(
            tmp_path / corpus.name, corpus.name, [many] if corpus.name == "l-hsab" else None
        )
        if pinned.member:
            with zipfile.ZipFile(path, "w") as archive:
                archive.write(folder / corpus.parts[0].file, pinned.member)
        else:
            (folder / corpus.parts[0].file).rename(path)
        pinned = replace(pinned, sha256=sha256(path.read_bytes()).hexdigest())
        monkeypatch.setitem(CORPORA, corpus.name, replace(corpus, download=pinned))
        served[corpus.name] = path
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "www")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.CORPUS_MIRROR = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield served
        server.shutdown()


def test_a_corpus_downloads_from_its_pinned_commit(mirror):
    assert "2 posts added" in command("add_corpus", "mlma")


def test_a_download_with_another_hash_is_refused(mirror):
    mirror["l-hsab"].write_text("Tweet\tClass\nنص\tnormal\n")
    with pytest.raises(CommandError, match="not the file that Ghirbal expects"):
        command("add_corpus", "l-hsab")
    assert not Source.objects.exists()


def test_one_click_gives_a_starter_model(signed_in, admin, mirror):
    signed_in(admin).post("/sources/starter/")
    work()
    assert set(Source.objects.values_list("name", "use")) == {(n, "auxiliary") for n in mirror}
    assert "offensive" in live_version().thresholds
    assert not QueueItem.objects.exists()
    assert "Get the starter model" not in signed_in(admin).get("/").text


def test_a_failed_starter_says_what_to_do_and_stores_nothing(signed_in, admin, mirror):
    mirror["mlma"].unlink()
    job_page = signed_in(admin).post("/sources/starter/").url
    work()
    assert "ghirbal add_corpus mlma --from" in signed_in(admin).get(job_page).text
    assert not Source.objects.exists()
