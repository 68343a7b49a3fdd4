from django.urls import path

from moderation.review.models import QueueItem
from moderation.review.views import appeals, browser, desk, oversight, policy

urlpatterns = [
    path("review/", desk.waiting, {"state": QueueItem.State.WAITING}, name="review"),
    path(
        "review/escalated/", desk.escalated, {"state": QueueItem.State.ESCALATED}, name="escalated"
    ),
    path("review/<int:pk>/", desk.one_post, name="review_post"),
    path("review/appeals/", appeals.appeal_list, name="appeals"),
    path("review/appeals/<int:pk>/", appeals.appeal_detail, name="appeal"),
    path("decisions/<int:pk>/undo/", desk.undo, name="undo"),
    path("posts/", browser.post_list, name="posts"),
    path("posts/decide/", browser.decide_many, name="decide_many"),
    path("posts/<int:pk>/", browser.post_detail, name="post"),
    path("posts/<int:pk>/note/", browser.add_note, name="note"),
    path("posts/<int:pk>/appeal/", appeals.file_appeal, name="file_appeal"),
    path("policy/", policy.edit, name="policy"),
    path("rules/", policy.edit_rule, name="rules"),
    path("rules/<slug:name>/", policy.edit_rule, name="rule"),
    path("dashboard/", oversight.overview, name="dashboard"),
    path("transparency/", oversight.report, name="transparency"),
    path("log/", oversight.log, name="log"),
]
