from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_first_leads"),
    ]

    operations = [
        migrations.AddField(
            model_name="apikey",
            name="minute",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="apikey",
            name="per_minute",
            field=models.PositiveIntegerField(default=6000),
        ),
        migrations.AddField(
            model_name="apikey",
            name="used",
            field=models.PositiveIntegerField(default=0),
        ),
    ]
