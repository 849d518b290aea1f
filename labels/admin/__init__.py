"""The Django admin: a thin door that writes only through the actions."""

from django.contrib import admin

from labels.admin import items, people, projects, records

__all__ = ["items", "people", "projects", "records"]

admin.site.site_header = admin.site.site_title = "reviewflow admin"
admin.site.index_title = "People, projects and their history"
