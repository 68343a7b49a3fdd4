import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_leads_and_audit_log"),
        ("labels", "0004_disputes"),
        ("posts", "0003_leases_and_indexes"),
        ("review", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Appeal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("upheld", "Decision upheld"),
                            ("overturned", "Decision overturned"),
                        ],
                        db_index=True,
                        default="open",
                        max_length=10,
                    ),
                ),
                ("response", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Band",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.BigIntegerField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Policy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("terms", models.JSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reporter", models.CharField(blank=True, max_length=255)),
                ("reason", models.TextField(blank=True)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                ("key", models.SlugField(primary_key=True, serialize=False)),
                ("names", models.JSONField()),
                ("texts", models.JSONField(default=dict)),
                ("shortcut", models.CharField(blank=True, max_length=1)),
                ("position", models.PositiveSmallIntegerField(default=0)),
                ("is_retired", models.BooleanField(default=False)),
            ],
            options={
                "ordering": ["is_retired", "position", "key"],
            },
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("day", models.DateField(primary_key=True, serialize=False)),
                ("scored", models.PositiveIntegerField(default=0)),
                ("flagged", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name="decision",
            name="causes",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="decision",
            name="grounds",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="decision",
            name="lead",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="followers",
                to="review.decision",
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="waited",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="queueitem",
            name="causes",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="queueitem",
            name="decision",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="review.decision",
            ),
        ),
        migrations.AddField(
            model_name="queueitem",
            name="group",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="queueitem",
            name="is_alert",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="queueitem",
            name="is_held",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="decision",
            name="created_at",
            field=models.DateTimeField(db_index=True, default=django.utils.timezone.now),
        ),
        migrations.AlterField(
            model_name="decision",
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
        migrations.AlterField(
            model_name="decision",
            name="reason",
            field=models.CharField(blank=True, max_length=50),
        ),
        migrations.AlterField(
            model_name="queueitem",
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
                default="flagged",
                max_length=12,
            ),
        ),
        migrations.AddIndex(
            model_name="queueitem",
            index=models.Index(fields=["group", "state"], name="review_queu_group_e1b711_idx"),
        ),
        migrations.AddIndex(
            model_name="queueitem",
            index=models.Index(
                condition=models.Q(("is_alert", True)), fields=["state"], name="alerts"
            ),
        ),
        migrations.AddIndex(
            model_name="queueitem",
            index=models.Index(
                condition=models.Q(("picked", "audit")), fields=["created_at"], name="audit_sample"
            ),
        ),
        migrations.AddField(
            model_name="appeal",
            name="decision",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="appeal",
                to="review.decision",
            ),
        ),
        migrations.AddField(
            model_name="appeal",
            name="key",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, to="accounts.apikey"
            ),
        ),
        migrations.AddField(
            model_name="appeal",
            name="ruling",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="ruled",
                to="review.decision",
            ),
        ),
        migrations.AddField(
            model_name="appeal",
            name="user",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="band",
            name="post",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="posts.post"
            ),
        ),
        migrations.AddField(
            model_name="note",
            name="post",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="notes", to="posts.post"
            ),
        ),
        migrations.AddField(
            model_name="note",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="report",
            name="post",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="reports", to="posts.post"
            ),
        ),
        migrations.AddField(
            model_name="rule",
            name="task",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="labels.task",
            ),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(
                condition=models.Q(("reporter", ""), _negated=True),
                fields=("post", "reporter"),
                name="one_report",
            ),
        ),
    ]
