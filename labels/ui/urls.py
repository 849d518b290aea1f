from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from labels.models import Queue
from labels.ui import accounts, lead, reviewers, work

urlpatterns = [
    path("", accounts.home, name="home"),
    path("sign-in/", LoginView.as_view(template_name="sign_in.html"), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("welcome/<uidb64>/<token>/", accounts.Welcome.as_view(), name="welcome"),
    path("p/<slug:slug>/welcome/<uidb64>/<token>/", accounts.Welcome.as_view(), name="welcome"),
    path("p/<slug:slug>/", lead.overview, name="overview"),
    path("p/<slug:slug>/review/", work.work, {"queue": Queue.REVIEW}, name="review"),
    path("p/<slug:slug>/expert/", work.work, {"queue": Queue.EXPERT}, name="expert"),
    path("p/<slug:slug>/retrain/", lead.retrain, name="retrain"),
    path("p/<slug:slug>/budget/", lead.budget, name="budget"),
    path("p/<slug:slug>/reviewers/", reviewers.reviewers, name="reviewers"),
    path("p/<slug:slug>/reviewers/<int:member_id>/", reviewers.reviewer, name="reviewer"),
    path("p/<slug:slug>/data/", lead.data, name="data"),
    path("p/<slug:slug>/fields/", lead.fields, name="fields"),
    path("p/<slug:slug>/labels.<slug:ending>", lead.export, name="export"),
    path("p/<slug:slug>/item/", lead.item, name="item"),
]
