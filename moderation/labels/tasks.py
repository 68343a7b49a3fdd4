from moderation.jobs.models import Job
from moderation.jobs.runner import handles
from moderation.labels import aside

handles(Job.Kind.RELABEL)(aside.run_relabel)
