"""The full-text index that `posts/search.py` reads.

On SQLite, a migration that rebuilds the table of posts drops the triggers, and must add them again.
"""

from typing import Any

from django.db import migrations

SQL = {
    "sqlite": [
        # The text is normalised already, and this tokeniser splits it at spaces alone.
        """CREATE VIRTUAL TABLE posts_search USING fts5(
            plain, content=posts_post, content_rowid=id, tokenize=ascii, detail=none, columnsize=0
        )""",
        """CREATE TRIGGER posts_search_add AFTER INSERT ON posts_post BEGIN
            INSERT INTO posts_search (rowid, plain) VALUES (new.id, new.plain);
        END""",
        """CREATE TRIGGER posts_search_erase AFTER DELETE ON posts_post BEGIN
            INSERT INTO posts_search (posts_search, rowid, plain) VALUES ('delete', old.id, old.plain);
        END""",
        "INSERT INTO posts_search (posts_search) VALUES ('rebuild')",
    ],
    "postgresql": [
        # Not `to_tsvector`, whose idea of a letter depends on the database's locale.
        r"""CREATE FUNCTION ghirbal_words(plain text) RETURNS tsvector
        LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
            SELECT array_to_tsvector(ARRAY(
                SELECT left(word, 60) FROM unnest(string_to_array(plain, ' ')) word WHERE word <> ''
            ))
        $$""",
        "CREATE INDEX posts_search ON posts_post USING gin (ghirbal_words(plain))",
    ],
}


def build(apps: Any, schema_editor: Any) -> None:
    for statement in SQL[schema_editor.connection.vendor]:
        schema_editor.execute(statement, None)


class Migration(migrations.Migration):
    dependencies = [("posts", "0003_leases_and_indexes")]
    operations = [migrations.RunPython(build)]
