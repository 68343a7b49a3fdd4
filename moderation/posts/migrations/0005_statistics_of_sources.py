"""PostgreSQL gathers no statistics on a table of under 50 rows.

Without them it takes one source in eighty to be the team's own, and plans as if few posts were.
"""

from typing import Any

from django.db import migrations


def watch_sources(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("ALTER TABLE posts_source SET (autovacuum_analyze_threshold = 0)")


class Migration(migrations.Migration):
    dependencies = [("posts", "0004_search")]
    operations = [migrations.RunPython(watch_sources, migrations.RunPython.noop)]
