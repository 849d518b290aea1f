"""The Django admin: a thin door that writes only through the actions."""

from importlib import import_module

from django.apps import apps
from django.contrib import admin

from labels.admin import items, people, projects, records

__all__ = ["items", "people", "projects", "records"]

admin.site.site_header = admin.site.site_title = "reviewflow admin"
admin.site.index_title = "People, projects and their records"

# Beat's own rows are derived from each project's schedule, and roles replace groups.
for app in map(apps.get_app_config, ["auth", "django_celery_beat"]):
    import_module(f"{app.name}.admin")
    admin.site.unregister([each for each in app.get_models() if admin.site.is_registered(each)])
