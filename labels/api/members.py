"""The team, and the reviewer stats."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.response import Response

from labels.actions.people import inviting, members, voiding
from labels.actions.retention import erasing
from labels.api.operations import Call, operation
from labels.api.paging import PageQuery, page, page_of
from labels.api.serializers import Count, StrictSerializer
from labels.models import Member, Role
from labels.queries.reports.reviewer_stats import members_named, reviewer_of, reviewers_of


class MemberQuery(PageQuery):
    role = serializers.ChoiceField(Role.values, required=False)
    name = serializers.CharField(required=False)


class PlaceSerializer(StrictSerializer):
    role = serializers.ChoiceField(Role.values)
    active = serializers.BooleanField(help_text="False for a member who was removed.")
    suspended = serializers.BooleanField()


class TeamMember(PlaceSerializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    has_account = serializers.BooleanField(help_text="False for a name known only from an import.")
    reviews = serializers.IntegerField()
    voided = serializers.IntegerField()
    accuracy = serializers.FloatField(allow_null=True, help_text="As of the run in force.")


class Newcomer(StrictSerializer):
    name = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(Role.values)
    token = serializers.BooleanField(default=False, help_text="Give a token in place of a link.")


class AddedMember(TeamMember):
    link = serializers.CharField(allow_null=True, help_text="Sets a new account's password, once.")
    token = serializers.CharField(allow_null=True, help_text="It is not shown again.")


class Invitations(StrictSerializer):
    role = serializers.ChoiceField(Role.values)
    count = serializers.IntegerField(min_value=1, max_value=inviting.MOST_AT_ONCE, default=1)


class Links(StrictSerializer):
    links = serializers.ListField(child=serializers.CharField())


class Link(StrictSerializer):
    link = serializers.CharField()


class Voiding(Count):
    url = serializers.CharField(help_text="The member, whose `reviews` is 0 when it is done.")


@operation("List the members", {200: page_of(TeamMember)}, query=MemberQuery)
def list_members(call: Call) -> object:
    members = call.project.members.all()
    if "role" in call.query:
        members = members.filter(role=call.query["role"])
    if "name" in call.query:
        members = members_named(members, call.query["name"])
    return page(call, members, lambda rows: _rendered(call, rows))


@operation("Add a member", {201: AddedMember}, body=Newcomer)
def add_member(call: Call) -> object:
    """A new account gets a link or a token. One that exists must be from a project of yours."""
    name, role, with_token = call.body["name"], Role(call.body["role"]), call.body["token"]
    member, key = inviting.enrol(call.member, name, role, with_token=with_token)
    link, token = (None, key) if with_token else (key, None)
    return {**_one(call, member.pk), "link": link, "token": token}


@operation("Read a member", {200: TeamMember})
def get_member(call: Call, member_id: int) -> object:
    return _one(call, reviewer_of(call.project, member_id).pk)


@operation("Change, suspend or restore a member", {200: TeamMember}, body=PlaceSerializer)
def change_member(call: Call, member_id: int) -> object:
    member, body = reviewer_of(call.project, member_id), call.body
    with transaction.atomic():
        if "suspended" in body:
            (voiding.suspend if body["suspended"] else voiding.reinstate)(call.member, member)
        names = {"role": "role", "active": "is_active"}
        if changes := {name: body[key] for key, name in names.items() if key in body}:
            members.update_member(member, call.member, **changes)
    return _one(call, member_id)


@operation("Remove a member", {204: None})
def remove_member(call: Call, member_id: int) -> None:
    """They lose access at once. Their reviews stand."""
    members.update_member(reviewer_of(call.project, member_id), call.member, is_active=False)


@operation("Void a member's reviews", {202: Voiding})
def void_reviews(call: Call, member_id: int) -> Response:
    """They are suspended, and their items are decided again without them."""
    count = voiding.void_reviews(call.member, reviewer_of(call.project, member_id))
    url = call.address_of("member", member_id)
    return Response({"count": count, "url": url}, 202, headers={"Location": url})


@operation("Make a removed member anonymous", {200: TeamMember})
def anonymize(call: Call, member_id: int) -> object:
    """Their reviews stay, under another name. This cannot be undone."""
    erasing.anonymize(reviewer_of(call.project, member_id), call.member)
    return _one(call, member_id)


@operation("Make a link that resets a member's password", {201: Link})
def reset_password(call: Call, member_id: int) -> object:
    """Only for a person who is in no project but those that you lead."""
    return {"link": inviting.password_link(call.member, reviewer_of(call.project, member_id))}


@operation("Make invitation links", {201: Links}, body=Invitations)
def invite(call: Call) -> object:
    """Each lets one person join, within seven days."""
    return {"links": inviting.invite(call.member, Role(call.body["role"]), call.body["count"])}


@operation("Revoke the unused links", {200: Count})
def revoke_invitations(call: Call) -> object:
    return {"count": inviting.revoke_invitations(call.member)}


def _one(call: Call, member_id: int) -> dict[str, Any]:
    return _rendered(call, Member.objects.filter(pk=member_id))[0]


def _rendered(call: Call, members: QuerySet[Member]) -> list[dict[str, Any]]:
    return [
        {
            "id": row.member.pk,
            "name": row.member.name,
            "role": row.member.role,
            "active": row.member.is_active,
            "suspended": row.member.is_suspended,
            "has_account": row.member.user_id is not None,
            "reviews": row.reviews,
            "voided": row.voided,
            "accuracy": row.stats.accuracy if row.stats else None,
        }
        for row in reviewers_of(call.project, list(members))
    ]
