from django.urls import path

from moderation.learning import views

urlpatterns = [
    path("model/", views.model, name="model"),
    path("model/retrain/", views.retrain, name="retrain"),
    path("model/recipes/", views.recipes, name="recipes"),
    path("model/<int:pk>/", views.model, name="version"),
    path("model/<int:pk>/retrain/", views.retrain, name="retrain"),
    path("model/<int:pk>/promote/", views.promote, name="promote"),
    path("evaluations/<int:pk>/<int:truth>/<int:verdict>/", views.cell, name="cell"),
]
