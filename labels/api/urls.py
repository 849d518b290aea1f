from django.urls import URLPattern, URLResolver, include, path, re_path, register_converter
from django.urls.converters import StringConverter
from rest_framework.parsers import MultiPartParser

from labels.api import (
    classes,
    events,
    files,
    items,
    manual,
    members,
    projects,
    reviewing,
    runs,
    tokens,
)
from labels.api.operations import resource


class AnyText(StringConverter):
    """Matches an item's id, which is any text, slashes and line breaks included."""

    regex = r"[\s\S]+"


register_converter(AnyText, "text")

A_WEBHOOK = [
    path("", resource(patch=events.change_webhook, delete=events.remove_webhook)),
    path("secret/", resource(post=events.rotate_secret)),
    path("retry/", resource(post=events.retry_deliveries)),
    path("deliveries/", resource(get=events.list_deliveries)),
    path("deliveries/<int:delivery_id>/retry/", resource(post=events.retry_delivery)),
]
A_PROJECT = resource(
    get=projects.get_project, patch=projects.change_project, delete=projects.delete_project
)
A_MEMBER = resource(
    get=members.get_member, patch=members.change_member, delete=members.remove_member
)
IN_A_PROJECT: list[URLPattern | URLResolver] = [
    path("next/", resource(post=reviewing.next_assignment)),
    path("", A_PROJECT),
    path("archive/", resource(post=projects.archive_project, delete=projects.unarchive_project)),
    path("summary/", resource(get=projects.get_summary)),
    path("schedule/", resource(get=projects.get_schedule, patch=projects.change_schedule)),
    path("log/", resource(get=projects.list_log)),
    path("classes/", resource(get=classes.list_classes, post=classes.add_class)),
    path("classes/<int:class_id>/", resource(patch=classes.change_class)),
    path("classes/<int:class_id>/merge/", resource(post=classes.merge_class)),
    path("fields/", resource(get=classes.list_fields)),
    path("fields/<int:field_id>/", resource(patch=classes.change_field)),
    path("members/", resource(get=members.list_members, post=members.add_member)),
    path("members/<int:member_id>/", A_MEMBER, name="member"),
    path("members/<int:member_id>/void/", resource(post=members.void_reviews)),
    path("members/<int:member_id>/anonymize/", resource(post=members.anonymize)),
    path("members/<int:member_id>/reset/", resource(post=members.reset_password)),
    path("invitations/", resource(post=members.invite, delete=members.revoke_invitations)),
    path("items/", resource(get=items.list_items, post=files.add_items)),
    path(
        "items/<text:item_id>/",
        resource(get=items.get_item, patch=items.rule_on_item, delete=items.erase_item),
    ),
    path("labels/", resource(get=items.list_labels)),
    path("referrals/", resource(post=items.refer_items)),
    path("erasures/", resource(post=items.erase_items)),
    path("reviews/", resource(get=items.list_reviews, post=files.add_reviews)),
    path(
        "imports/",
        resource((MultiPartParser,), get=files.list_imports, post=files.import_file),
        name="imports",
    ),
    path("imports/<int:import_id>/", resource(get=files.get_import), name="import"),
    path("exports/labels/", resource(get=files.export_labels)),
    path("exports/reviews/", resource(get=files.export_reviews)),
    path("runs/", resource(get=runs.list_runs, post=runs.retrain)),
    path("runs/<int:run_id>/", resource(get=runs.get_run), name="run"),
    path("runs/<int:run_id>/model/", resource(get=runs.get_model)),
    path("flags/", resource(get=runs.list_flags)),
    path("score/", resource(post=runs.score_rows)),
    path("verification/", resource(get=runs.get_verification)),
    path("verification/models/<int:model_id>/", resource(delete=runs.remove_model)),
    path("feed/", resource(get=events.get_feed)),
    path("webhooks/", resource(get=events.list_webhooks, post=events.add_webhook)),
    path("webhooks/<int:webhook_id>/", include(A_WEBHOOK)),
]

app_name = "api"
urlpatterns = [
    path("assignments/<int:assignment_id>/review/", resource(post=reviewing.review)),
    path("assignments/<int:assignment_id>/skip/", resource(post=reviewing.skip)),
    path("projects/<slug:slug>/", include(IN_A_PROJECT)),
    path("projects/", resource(get=projects.list_projects, post=projects.create_project)),
    path("tokens/", resource(get=tokens.list_tokens, post=tokens.issue_token)),
    path("tokens/<int:token_id>/", resource(delete=tokens.revoke_token)),
    path("schema/", manual.schema, name="schema"),
    path("docs/", manual.docs, name="docs"),
    re_path("", manual.unknown),
]
