from typing import Any

from django.db import migrations

TARGETS = [
    ("race", "Race or nationality", "العِرق أو الجنسية"),
    ("religion", "Religion", "الدين"),
    ("ideology", "Ideology", "الانتماء الفكري"),
    ("disability", "Disability", "الإعاقة"),
    ("social_class", "Social class", "الطبقة الاجتماعية"),
    ("gender", "Gender", "الجنس"),
]
CLASSES = [{"key": key, "names": {"en": en, "ar": ar}} for key, en, ar in TARGETS]
TASKS: list[tuple[str, str, str, dict[str, Any]]] = [
    ("offensive", "Offensive", "مسيء", {}),
    ("hate", "Hate speech", "خطاب كراهية", {"implies_id": "offensive"}),
    ("hate_target", "Target of hate", "هدف الكراهية", {"parent_id": "hate", "classes": CLASSES}),
    ("vulgar", "Vulgar", "بذيء", {}),
    ("violent", "Violent", "عنيف", {}),
]


def add_tasks(apps: Any, schema_editor: Any) -> None:
    for position, (key, en, ar, rest) in enumerate(TASKS):
        apps.get_model("labels", "Task").objects.create(
            key=key, names={"en": en, "ar": ar}, position=position, **rest
        )


class Migration(migrations.Migration):
    dependencies = [("labels", "0001_initial")]
    operations = [migrations.RunPython(add_tasks)]
