"""The caller's own tokens."""

from rest_framework import serializers

from labels.actions.people import members
from labels.api.operations import Call, operation
from labels.api.paging import PageQuery, page_of, serialized_page
from labels.api.serializers import StrictModelSerializer
from labels.models import Token
from labels.queries.access import token_of


class OwnToken(StrictModelSerializer):
    class Meta:
        model = Token
        fields: tuple[str, ...] = ("id", "name", "ending", "created_at")


class IssuedToken(OwnToken):
    token = serializers.CharField(help_text="It is not shown again.")

    class Meta(OwnToken.Meta):
        fields = (*OwnToken.Meta.fields, "token")


@operation("List your tokens", {200: page_of(OwnToken)}, role=None, query=PageQuery)
def list_tokens(call: Call) -> object:
    return serialized_page(call, call.user.tokens.all(), OwnToken)


@operation("Make a token", {201: IssuedToken}, role=None, body=OwnToken)
def issue_token(call: Call) -> object:
    """It acts as you, in all of your projects."""
    secret = members.issue_token(call.user, **call.body)
    return {**OwnToken(Token.objects.get(digest=Token.digest_of(secret))).data, "token": secret}


@operation("Revoke a token", {204: None}, role=None)
def revoke_token(call: Call, token_id: int) -> None:
    members.revoke_token(token_of(call.user, token_id))
