from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("posts", "0004_search"),
        ("review", "0004_indexes"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="queueitem",
            name="review_queu_group_e1b711_idx",
        ),
        migrations.AddIndex(
            model_name="queueitem",
            index=models.Index(
                fields=["group", "state", "-priority", "post"], name="queue_by_group"
            ),
        ),
    ]
