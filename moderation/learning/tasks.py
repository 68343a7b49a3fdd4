from moderation.jobs.models import Job
from moderation.jobs.runner import handles
from moderation.learning.training import run_training

handles(Job.Kind.TRAIN)(run_training)
