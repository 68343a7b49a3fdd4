from django.urls import path

from moderation.review import browser, views
from moderation.review.models import QueueItem

urlpatterns = [
    path("review/", views.desk, {"state": QueueItem.State.WAITING}, name="review"),
    path("review/escalated/", views.desk, {"state": QueueItem.State.ESCALATED}, name="escalated"),
    path("review/unskip/", views.unskip, name="review_unskip"),
    path("review/<int:pk>/", views.one_post, name="review_post"),
    path("review/<int:pk>/decide/", views.decide, name="decide"),
    path("decisions/<int:pk>/undo/", views.undo, name="undo"),
    path("posts/", browser.post_list, name="posts"),
    path("posts/<int:pk>/", browser.post_detail, name="post"),
]
