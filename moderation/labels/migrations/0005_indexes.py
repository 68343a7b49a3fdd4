from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labels", "0004_disputes"),
        ("posts", "0004_search"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["task", "value", "post"], name="labels_by_value"),
        ),
    ]
