"""The Django admin. It writes only through the actions."""

from django.contrib import admin

from labels.admin import history, items, people, projects

admin.site.site_header = admin.site.site_title = "reviewflow admin"
admin.site.index_title = "People, projects and their history"
