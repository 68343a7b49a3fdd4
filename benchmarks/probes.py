"""Ways to hide an insult from a filter. The tests use them too."""

import re
import unicodedata
from collections.abc import Callable
from random import Random

Disguise = Callable[[str, Random], str]

_WORD = re.compile("[\u0621-\u064a]+")
# Model-written.
_FRIENDLY = """\
صباح الخير يا أصدقائي وأتمنى لكم يوما سعيدا
شكرا جزيلا على هذا الموضوع الجميل والمفيد
بارك الله فيكم وجزاكم كل خير
كل عام وأنتم وعائلاتكم بألف خير وصحة وسلامة
الجو اليوم لطيف والحديقة مليانة ورد
مبروك النجاح وعقبال الشهادة الكبيرة
وحشتوني كتير ونفسي أشوفكم قريب
تسلم إيدك على الشغل الحلو والمجهود الرائع
ربنا يوفق الجميع ويسعد قلوبكم
أحب القراءة والسفر وقضاء الوقت مع الأهل
أهلا وسهلا بكم نورتونا بحضوركم الكريم
القهوة مع الأصحاب أحلى شي بالدنيا
تحياتي واحترامي لكل المتابعين الكرام
الحمد لله على السلامة وفرحنا برجعتك
فكرة ممتازة وأتمنى لكم دوام التقدم
الأكل كان لذيذ والضيافة ولا أروع""".splitlines()
_LOOK_ALIKES = dict(zip("يكهةبتدرزفلنوج", "یکھۃٻټډڕژڤڵںۆچ", strict=True))


def _between(*separators: str) -> Disguise:
    def disguise(text: str, random: Random) -> str:
        def split(word: re.Match[str]) -> str:
            return word[0][0] + "".join(random.choice(separators) + each for each in word[0][1:])

        return _WORD.sub(split, text)

    return disguise


def _letters(change: Callable[[str, Random], str]) -> Disguise:
    return lambda text, random: re.sub("[\u0621-\u064a]", lambda m: change(m[0], random), text)


def _isolated(letter: str, random: Random) -> str:
    try:
        return unicodedata.lookup(f"{unicodedata.name(letter)} ISOLATED FORM")
    except KeyError:
        return letter


def _padded(before: int, after: int) -> Disguise:
    def disguise(text: str, random: Random) -> str:
        words = " ".join(random.choices(_FRIENDLY, k=before + after)).split()
        return " ".join([*words[:before], text, *words[before : before + after]])

    return disguise


DISGUISES: dict[str, Disguise] = {
    "Zero-width characters between letters": _between("\u200c", "\u200b", "\u200d", "\u2060"),
    "Direction marks between letters": _between("\u200e", "\u200f", "\u202b", "\u2067"),
    "Dots between letters": _between("."),
    "Spaces between letters": _between(" "),
    "Mixed symbols between letters": _between("-", "_", "*", "/", "~", "+"),
    "Tatweel between letters": _between("ـ", "ـــ"),
    "Repeated letters": _letters(lambda letter, random: letter * random.choice([1, 1, 3, 5])),
    "Presentation forms": _letters(_isolated),
    "Look-alike letters": _letters(lambda letter, random: _LOOK_ALIKES.get(letter, letter)),
    "100 friendly words after": _padded(0, 100),
    "50 friendly words on each side": _padded(50, 50),
    "20 friendly words before": _padded(20, 0),
}
