from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("labels.api.urls")),
    path("admin/", admin.site.urls),
    path("", include("labels.ui.urls")),
]
