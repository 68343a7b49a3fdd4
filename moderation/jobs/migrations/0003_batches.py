from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_log_and_device"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("import", "Import a file"),
                    ("corpus", "Add public corpora"),
                    ("train", "Train a model"),
                    ("score", "Score posts"),
                    ("measure", "Compare a model with gold"),
                    ("batch", "Pick a batch"),
                    ("relabel", "Resolve labels again"),
                ],
                max_length=20,
            ),
        ),
    ]
