from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("posts", "0004_search"),
        ("review", "0003_first_rules"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="queueitem",
            index=models.Index(fields=["state", "created_at"], name="queue_by_age"),
        ),
    ]
