from django.urls import path

from moderation.exchange import privacy, views

urlpatterns = [
    path("sources/", views.source_list, name="sources"),
    path("sources/<int:pk>/", views.source_detail, name="source"),
    path("sources/import/", views.import_file, name="import"),
    path("sources/import/<int:pk>/", views.preview, name="import_preview"),
    path("sources/import/<int:pk>/rejected/", views.rejected, name="rejected"),
    path("sources/import/<int:pk>/undo/", views.undo_import, name="undo_import"),
    path("posts/export/", views.export, name="export"),
    path("privacy/", privacy.privacy, name="privacy"),
    path("sources/corpus/", views.add_corpus, name="add_corpus"),
    path("sources/starter/", views.starter, name="starter"),
    path("sources/remove-sample/", views.remove_sample, name="remove_sample"),
]
