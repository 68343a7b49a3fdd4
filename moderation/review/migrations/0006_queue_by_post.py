from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("posts", "0004_search"),
        ("review", "0005_group_index"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="queueitem",
            index=models.Index(fields=["state", "post"], name="queue_by_post"),
        ),
    ]
