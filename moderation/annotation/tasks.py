from moderation.annotation import picking
from moderation.jobs.models import Job
from moderation.jobs.runner import handles

handles(Job.Kind.BATCH)(picking.run_picking)
