"""The public corpora that Ghirbal knows: credit, terms, files, and what each label means."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from django.utils.translation import gettext, gettext_noop

from classifiers.data import NO, YES
from moderation.exchange.vocabulary import ANY_OTHER, HATE_CODES, Meanings


@dataclass(frozen=True)
class Part:
    file: str
    columns: str
    split: str = ""
    label_files: Mapping[str, str] = field(default_factory=dict)
    first_id: int = 1  # rows with no id of their own are numbered from here


@dataclass(frozen=True)
class Download:
    """A file in its authors' own GitHub repository."""

    repository: str
    commit: str
    path: str
    sha256: str
    member: str = ""  # the file to take from a ZIP archive


@dataclass(frozen=True)
class Corpus:
    name: str
    title: str
    credit: str
    terms: str
    parts: tuple[Part, ...]
    labels: Mapping[str, Meanings]  # column: value: task: class. What is not here stays unknown
    download: Download | None = None
    same_posts_as: str = ""
    test_only: bool = False

    @property
    def source(self) -> str:
        return self.same_posts_as or self.name

    @property
    def url(self) -> str:
        return f"https://github.com/{self.download.repository}" if self.download else ""

    @property
    def terms_text(self) -> str:
        return gettext(self.terms)


_NO_TERMS = gettext_noop("No licence is stated. Ask the authors before commercial use.")
_GPL_COPY = gettext_noop("This copy is in a GPL-3.0 repository.")
_REFORMATTED = "; reformatted by Liebeskind, Afawi, Litvak and Vanetik, 2024"
_OSACT4_CREDIT = "Mubarak, Darwish, Magdy, Elsayed and Al-Khalifa, 2020"


def _binary(task: str, yes: str, no: str) -> Meanings:
    return {yes: {task: YES}, no: {task: NO}}


_ALL = [
    Corpus(
        "osact4",
        "OSACT4",
        _OSACT4_CREDIT,
        _NO_TERMS,
        (
            Part("OSACT2020-sharedTask-train.txt", "text,off,hs", "train"),
            Part("OSACT2020-sharedTask-dev.txt", "text,off,hs", "dev", first_id=7001),
            Part(
                "OSACT2020-sharedTask-test-tweets.txt",
                "text",
                "test",
                {
                    "off": "OSACT2020-sharedTask-test-taskA-gold-labels.txt",
                    "hs": "OSACT2020-sharedTask-test-taskB-gold-labels.txt",
                },
                first_id=8001,
            ),
        ),
        {"off": _binary("offensive", "OFF", "NOT_OFF"), "hs": _binary("hate", "HS", "NOT_HS")},
    ),
    Corpus(
        "offenseval2020",
        "OffensEval 2020",
        f"{_OSACT4_CREDIT}; Zampieri et al., 2020",
        _NO_TERMS,
        (
            Part("offenseval-ar-training-v1.tsv", "id,text,off", "train"),
            Part("offenseval-ar-dev-v1.tsv", "id,text,off", "dev"),
            Part(
                "offenseval-ar-test-tweets-v1.tsv",
                "id,text",
                "test",
                {"off": "arabic-goldlabels.csv"},
            ),
        ),
        {"off": _binary("offensive", "OFF", "NOT")},
        same_posts_as="osact4",
    ),
    Corpus(
        "osact5",
        "OSACT5",
        "Mubarak, Al-Khalifa and Al-Thubaity, 2022",
        _NO_TERMS,
        (
            Part("OSACT2022-sharedTask-train.txt", "id,text,off,hs,vlg,vio", "train"),
            Part("OSACT2022-sharedTask-dev.txt", "id,text,off,hs,vlg,vio", "dev"),
        ),
        {
            "off": _binary("offensive", "OFF", "NOT_OFF"),
            "hs": {"NOT_HS": {"hate": NO}} | HATE_CODES,
            "vlg": _binary("vulgar", "VLG", "NOT_VLG"),
            "vio": _binary("violent", "VIO", "NOT_VIO"),
        },
    ),
    Corpus(
        "l-hsab",
        "L-HSAB",
        "Mulki, Haddad, Bechikh Ali and Alshabani, 2019",
        _NO_TERMS,
        (Part("L-HSAB", "text,class"),),
        {
            "class": {
                "normal": {"offensive": NO, "hate": NO},
                "abusive": {"offensive": YES, "hate": NO},
                "hate": {"offensive": YES, "hate": YES},
            }
        },
        Download(
            "Hala-Mulki/L-HSAB-First-Arabic-Levantine-HateSpeech-Dataset",
            "9abf6b6d05f484b67cd85a4a61476c51b5cc1910",
            "Dataset/L-HSAB",
            "3fc5e06ab624b47e404a0530388631c4894c323ca038e726ce6dd3d0e6a371e3",
        ),
    ),
    Corpus(
        "mpold",
        "MPOLD",
        "Chowdhury, Mubarak, Abdelali, Jung, Jansen and Salminen, 2020",
        "Apache-2.0",
        (
            Part(
                _MPOLD := "Arabic_offensive_comment_detection_annotation_4000_selected.xlsx",
                "id,meta:platform,text,majority,-,-,-,kind",
            ),
        ),
        {
            "majority": _binary("offensive", "Offensive", "Non-Offensive"),
            # A comment has one kind, so a hateful one may or may not be vulgar too.
            "kind": {
                "HS": {"hate": YES},
                "V": {"hate": NO, "vulgar": YES},
                "-": {"hate": NO, "vulgar": NO},
            },
        },
        Download(
            "shammur/Arabic-Offensive-Multi-Platform-SocialMedia-Comment-Dataset",
            "7c5a7d23ac03adffedc907ea4a3aef5f01375c5c",
            f"data/{_MPOLD}",
            "5d23b0865cec1a2e5c86715e32540edb9d68fd896dc318db26925ad62832409d",
        ),
    ),
    Corpus(
        "mlma",
        "MLMA",
        "Ousidhoum, Lin, Zhang, Song and Yeung, 2019",
        "MIT",
        (Part("ar_dataset.csv", "id,text,sentiment,meta:directness,-,meta:target,meta:group"),),
        # Its "hateful" is a tone, often aimed at one person, so it does not map to hate.
        {"sentiment": _binary("offensive", ANY_OTHER, "normal")},
        Download(
            "HKUST-KnowComp/MLMA_hate_speech",
            "479836984aebfbd8a0270ca92018980f745e4c44",
            "hate_speech_mlma.zip",
            "56db7efb1b64a2570f63d0cdb48d119c5e32eccff13f3c22bf17a4331956dc43",
            member="hate_speech_mlma/ar_dataset.csv",
        ),
    ),
    Corpus(
        "alakrot",
        "Alakrot",
        f"Alakrot, Murray and Nikolov, 2018{_REFORMATTED}",
        _GPL_COPY,
        (Part("arabic_off_lang_dataset_ID4.xlsx", "-,-,id,-,text,off" + ",-" * 14),),
        {"off": _binary("offensive", "1", "0")},
    ),
    Corpus(
        "mubarak2017",
        "Mubarak 2017",
        f"Mubarak, Darwish and Magdy, 2017{_REFORMATTED}",
        _GPL_COPY,
        (Part("arabic_off_lang_dataset_ID7.xlsx", "-,id,-,text,off" + ",-" * 14),),
        {"off": _binary("offensive", "1", "0")},
    ),
    Corpus(
        "hatecheck",
        "Multilingual HateCheck",
        "Röttger et al., 2022",
        "CC BY 4.0",
        (
            Part(
                _HATECHECK := "hatecheck_cases_final_arabic.csv",
                "id,meta:functionality,text,gold,meta:target" + ",-" * 10,
                "test",
            ),
        ),
        {"gold": _binary("hate", "hateful", "non-hateful")},
        Download(
            "rewire-online/multilingual-hatecheck",
            "a03f2caf2023a402d85064bda243e46d280408f0",
            f"MHC Final Cases/{_HATECHECK}",
            "134d39c3b691801e24ab53fb14d3214fea69eb2b3c5288b3f00e31ca0ece1bee",
        ),
        test_only=True,
    ),
]

CORPORA = {corpus.name: corpus for corpus in _ALL}
STARTER = [corpus for corpus in _ALL if corpus.download and not corpus.test_only]
