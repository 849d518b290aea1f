from django.contrib import admin
from django.contrib.auth.models import Group
from django.urls import include, path, re_path

from labels.api.metrics import metrics

admin.autodiscover()
# Roles replace groups.
admin.site.unregister(Group)
handler500 = "labels.web.refusals.server_error"
urlpatterns = [
    re_path(r"^metrics/?\Z", metrics, name="metrics"),
    path("api/v1/", include("labels.api.urls")),
    path("admin/", admin.site.urls),
    path("", include("labels.ui.urls")),
]
