from typing import Any

from django.db import migrations, models


def fill(apps: Any, schema_editor: Any) -> None:
    """Without a gate, every version went live, and only `fast` was trained unasked."""
    versions = apps.get_model("learning", "ModelVersion").objects
    versions.update(promoted_at=models.F("created_at"))
    versions.exclude(recipe="fast", settings={}).update(recipe_chosen=True)


class Migration(migrations.Migration):
    dependencies = [("learning", "0003_gate_and_plan")]
    operations = [migrations.RunPython(fill)]
