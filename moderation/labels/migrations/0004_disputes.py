import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_leads_and_audit_log"),
        ("labels", "0003_gold_corrections"),
        ("posts", "0003_leases_and_indexes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Dispute",
            fields=[
                (
                    "post",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="dispute",
                        serialize=False,
                        to="posts.post",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SetAside",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="set_aside",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="goldset",
            name="is_fair",
            field=models.BooleanField(default=True),
        ),
        migrations.AlterField(
            model_name="annotation",
            name="picked",
            field=models.CharField(
                choices=[
                    ("imported", "Imported"),
                    ("random", "Random"),
                    ("flagged", "Flagged"),
                    ("informative", "Informative"),
                    ("browsed", "Browsed"),
                    ("audit", "Audit"),
                ],
                max_length=12,
            ),
        ),
    ]
