from django.urls import path, re_path

from labels.api import views

app_name = "api"
urlpatterns = [
    path("projects/<slug:slug>/next/", views.next_assignment, name="next"),
    path("assignments/<int:assignment_id>/review/", views.review, name="review"),
    path("assignments/<int:assignment_id>/skip/", views.skip, name="skip"),
    # An id is any text, slashes and line breaks included.
    re_path(r"^projects/(?P<slug>[-\w]+)/items/(?P<item_id>[\s\S]+)/\Z", views.item, name="item"),
    re_path("", views.unknown),
]
