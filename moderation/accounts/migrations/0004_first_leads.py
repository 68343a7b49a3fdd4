from typing import Any

from django.db import migrations


def appoint(apps: Any, schema_editor: Any) -> None:
    people = apps.get_model("accounts", "User").objects
    people.filter(is_moderator=True).update(is_lead=True)  # they could all open the escalated queue
    people.filter(is_admin=True, is_annotator=True).update(is_adjudicator=True)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_leads_and_audit_log")]
    operations = [migrations.RunPython(appoint)]
