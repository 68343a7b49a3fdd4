import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0003_batches"),
        ("labels", "0004_disputes"),
        ("posts", "0003_leases_and_indexes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("picking", "Picking posts"),
                            ("open", "Open"),
                            ("closed", "Closed"),
                        ],
                        default="picking",
                        max_length=10,
                    ),
                ),
                ("overlap", models.PositiveSmallIntegerField()),
                ("guidelines", models.TextField(blank=True)),
                ("filter", models.JSONField(default=dict)),
                (
                    "picking",
                    models.CharField(
                        choices=[
                            ("informative", "Most informative"),
                            ("suspect", "Probably mislabelled"),
                            ("random", "Random"),
                        ],
                        max_length=12,
                    ),
                ),
                ("size", models.PositiveIntegerField()),
                ("blind", models.BooleanField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "check_set",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="labels.goldset",
                    ),
                ),
                (
                    "gold_set",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to="labels.goldset"
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="jobs.job"
                    ),
                ),
                (
                    "people",
                    models.ManyToManyField(related_name="batches", to=settings.AUTH_USER_MODEL),
                ),
                ("tasks", models.ManyToManyField(related_name="+", to="labels.task")),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("is_check", models.BooleanField(default=False)),
                ("needed", models.PositiveSmallIntegerField()),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="annotation.batch",
                    ),
                ),
                (
                    "post",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batch_items",
                        to="posts.post",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("values", models.JSONField()),
                ("note", models.TextField(blank=True)),
                ("is_unsure", models.BooleanField(default=False)),
                (
                    "picked",
                    models.CharField(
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
                ("blind", models.BooleanField()),
                ("is_latest", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "post",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="posts.post",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="answers",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="annotation.item",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("needed__gt", 0)), fields=["batch", "position"], name="due"
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("batch", "post"), name="once_in_a_batch"),
        ),
    ]
