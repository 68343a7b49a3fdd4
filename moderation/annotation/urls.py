from django.urls import path, re_path

from moderation.annotation.streams import STREAMS
from moderation.annotation.views import adjudication, desk, history, managing

urlpatterns = [
    path("label/", desk.start, name="label"),
    path("label/<int:pk>/", desk.one_post, name="label_post"),
    path("label/batch/<int:pk>/", desk.in_batch, name="label_batch"),
    re_path(rf"^label/(?P<name>{'|'.join(STREAMS)})/$", desk.stream, name="label_stream"),
    path("label/mine/", history.mine, name="my_labels"),
    path("label/mine/<int:pk>/", history.revise, name="revise"),
    path("adjudicate/", adjudication.desk, name="adjudicate"),
    path("adjudicate/<int:pk>/", adjudication.again, name="adjudicate_post"),
    path("batches/", managing.batch_list, name="batches"),
    path("batches/new/", managing.new_batch, name="new_batch"),
    path("batches/<int:pk>/", managing.batch_detail, name="batch"),
    path("batches/<int:pk>/close/", managing.close_batch, name="close_batch"),
    path("batches/<int:pk>/gold/", managing.make_gold, name="make_gold"),
    path("labellers/", managing.labellers, name="labellers"),
    path("labellers/<int:pk>/", managing.set_aside, name="set_aside"),
    path("tasks/", managing.edit_task, name="tasks"),
    path("tasks/<slug:name>/", managing.edit_task, name="task"),
]
