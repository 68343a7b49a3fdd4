from django.urls import path

from moderation.learning.views import evaluations, retrains, thresholds, versions

_CELL = "evaluations/<int:pk>/<int:truth>/<int:verdict>/"

urlpatterns = [
    path("model/", versions.model, name="model"),
    path("model/retrain/", retrains.retrain, name="retrain"),
    path("model/recipes/", retrains.recipes, name="recipes"),
    path("model/schedule/", retrains.schedule, name="schedule"),
    path("model/<int:pk>/", versions.model, name="version"),
    path("model/<int:pk>/card/", versions.model_card, name="model_card"),
    path("model/<int:pk>/retrain/", retrains.retrain, name="retrain"),
    path("model/<int:pk>/promote/", versions.promote, name="promote"),
    path("model/<int:pk>/measure/", versions.measure, name="measure"),
    path("model/<int:pk>/thresholds/<slug:name>/", thresholds.slider, name="threshold"),
    path("model/<int:pk>/thresholds/<slug:name>/save/", thresholds.save, name="set_threshold"),
    path("evaluations/<int:pk>/", evaluations.detail, name="evaluation"),
    path("evaluations/<int:pk>/beside/<int:other>/", evaluations.compare, name="compare"),
    path(_CELL, evaluations.cell, name="cell"),
    path(_CELL + "<int:post>/", evaluations.correct, name="correct_gold"),
]
