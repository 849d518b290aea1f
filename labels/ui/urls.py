from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path, re_path

from labels.models import Queue
from labels.ui import connections, items, pages, work
from labels.ui.importing import data
from labels.ui.people import accounts, team
from labels.ui.projects import classes, closing, settings, wizard
from labels.ui.reports import overview, runs, verify

IN_A_PROJECT = [
    path("", overview.overview, name="overview"),
    path("welcome/<uidb64>/<token>/", accounts.Welcome.as_view(), name="welcome"),
    path("start/<slug:step>/", wizard.start, name="start"),
    path("review/", work.work, {"queue": Queue.REVIEW}, name="review"),
    path("expert/", work.work, {"queue": Queue.EXPERT}, name="expert"),
    path("items/", items.items, name="items"),
    path("item/", items.item, name="item"),
    path("verify/", verify.verify, name="verify"),
    path("image/", items.image, name="image"),
    path("team/", team.team, name="team"),
    path("team/<int:member_id>/", team.reviewer, name="reviewer"),
    path("classes/", classes.classes, name="classes"),
    path("classes/<int:class_id>/", classes.one_class, name="class"),
    path("guidelines/", classes.guidelines, name="guidelines"),
    path("runs/", runs.runs, name="runs"),
    path("runs/<int:run_id>/", runs.run, name="run"),
    path("runs/<int:run_id>/model/", runs.model, name="model"),
    path("data/", data.data, name="data"),
    path("data/<int:import_id>/", data.columns, name="columns"),
    re_path(r"^(?P<what>labels|reviews|corrected)\.(?P<ending>\w+)\Z", data.export, name="export"),
    path("api/", connections.connections, name="connections"),
    path("webhooks/<int:webhook_id>/", connections.webhook, name="webhook"),
    path("settings/", settings.settings, name="settings"),
    path("settings/<slug:section>/", settings.settings, name="save"),
    path("closing/", closing.closing, name="closing"),
    path("log/", settings.log, name="log"),
    path("jobs/", pages.jobs, name="jobs"),
]

urlpatterns = [
    path("", accounts.home, name="home"),
    path("projects/", accounts.projects, name="projects"),
    path("projects/new/", wizard.new_project, name="new-project"),
    path("sign-in/", LoginView.as_view(template_name="people/sign_in.html"), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", accounts.NewPassword.as_view(), name="password"),
    path("join/<slug:secret>/", accounts.join, name="join"),
    path("welcome/<uidb64>/<token>/", accounts.Welcome.as_view(), name="welcome"),
    path("p/<slug:slug>/", include(IN_A_PROJECT)),
]
