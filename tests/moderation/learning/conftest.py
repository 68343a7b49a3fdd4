import pytest

from moderation.learning.versions import live_version
from tests.moderation.helpers import command, retrain
from tests.support import sample_rows


@pytest.fixture
def first(tmp_path):
    """A live `fast` model of the sample's texts as a feed of our own, with an ample dev split."""
    rows = sample_rows()
    for split, places in (("train", (0, 1, 2, 3)), ("dev", (4, 5)), ("test", (6,))):
        own = [row for index, row in enumerate(rows) if index % 7 in places]
        file = tmp_path / f"{split}.tsv"
        file.write_text("".join(f"{r['text']}\t{r['offensive']}\t{r['hate']}\n" for r in own))
        columns = "--columns=text,offensive,hate"
        command("import_posts", file, "--source", "feed", "--split", split, columns)
    retrain()
    return live_version()
