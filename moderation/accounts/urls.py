from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from moderation.accounts import views
from moderation.accounts.access import Can, allow

_sign_in = LoginView.as_view(template_name="accounts/sign_in.html")

urlpatterns = [
    path("sign-in/", allow(Can.VISIT)(_sign_in), name="sign_in"),
    path("sign-out/", allow(Can.VISIT)(LogoutView.as_view()), name="sign_out"),
    path("password/", allow(Can.BROWSE)(views.ChangePassword.as_view()), name="password"),
    path("comfort/", views.comfort, name="comfort"),
    path("people/", views.people, name="people"),
    path("people/<int:pk>/", views.person, name="person"),
]
