from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("learning", "0004_earlier_versions"),
    ]

    operations = [
        migrations.AddField(
            model_name="modelversion",
            name="digests",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="retrainplan",
            name="erased_at",
            field=models.DateTimeField(null=True),
        ),
    ]
