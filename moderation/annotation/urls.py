from django.urls import path, re_path

from moderation.annotation import views

_STREAM = f"(?P<name>{'|'.join(views.STREAMS)})"

urlpatterns = [
    path("label/", views.start, name="label"),
    path("label/<int:pk>/", views.label_post, name="label_post"),
    re_path(rf"^label/{_STREAM}/$", views.stream, name="label_stream"),
    re_path(rf"^label/{_STREAM}/unskip/$", views.unskip, name="label_unskip"),
]
