from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from labels.actions.people import members
from labels.actions.people.inviting import admins_password_link
from labels.actions.people.links import invitation_link
from labels.admin.base import EditableAdmin, ReadOnlyAdmin, admin_of, row_action
from labels.errors import Conflict
from labels.models import Member, Token, User
from labels.queries.access import existing_projects


class Memberships(admin.TabularInline):  # type: ignore[type-arg]
    model = Member
    fields = readonly_fields = ("project", "role", "is_active")
    show_change_link = True
    can_delete = False
    max_num = 0


@admin.register(User)
class UserAdmin(EditableAdmin):
    list_display = ("username", "email", "is_active", "is_superuser", "last_login")
    list_filter = ("is_active", "is_superuser", "memberships__project")
    search_fields = ("username", "first_name", "last_name", "email")
    ordering = ("username",)
    fields = ("username", "first_name", "last_name", "email", "is_active", "is_superuser")
    inlines = [Memberships]
    actions = ["show_links", "show_tokens"]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return ["username"] if obj else []

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        changes = form.changes
        changes.pop("username", None)
        if "is_superuser" in changes:
            changes["is_staff"] = changes["is_superuser"]
        if not change and User.objects.named(obj.username):
            raise Conflict(f"There is already a person {obj.username!r}.")
        obj.pk = members.open_account(obj.username).pk
        members.update_account(obj, admin_of(request), **changes)
        if not change and obj.is_active:
            link = invitation_link(User.objects.get(pk=obj.pk))
            self.message_user(request, f"One-time link for {obj}: {link}")

    @row_action("Show a one-time link that sets the password")
    def show_links(self, user: User, by: User) -> str:
        return f"One-time link for {user}: {admins_password_link(by, user)}"

    @row_action("Issue an API token")
    def show_tokens(self, user: User, by: User) -> str:
        return f"Token for {user}, shown once: {members.issue_token(user)}"


@admin.register(Member)
class MemberAdmin(EditableAdmin):
    list_display = ("name", "project", "role", "is_active", "user")
    list_filter = ("project", "role", "is_active")
    search_fields = ("name",)
    fields = ("project", "user", "role", "is_active")
    autocomplete_fields = ("user",)
    project_path = "project"

    def get_readonly_fields(self, request: HttpRequest, obj: Member | None = None) -> list[str]:
        return ["project", "user"] if obj else ["is_active"]

    def formfield_for_foreignkey(
        self, db_field: Any, request: HttpRequest, **kwargs: Any
    ) -> forms.ModelChoiceField[Any] | None:
        if db_field.name == "project":
            kwargs["queryset"] = existing_projects()
        # Only an import makes a member with no account.
        return super().formfield_for_foreignkey(db_field, request, **kwargs, required=True)

    def save_model(self, request: HttpRequest, obj: Member, form: Any, change: bool) -> None:
        if change:
            members.update_member(obj, admin_of(request), **form.changes)
        else:
            name = form.cleaned_data["user"].username
            added = members.add_member(obj.project, name, obj.role, admin_of(request))
            obj.pk, obj.name = added.pk, added.name


@admin.register(Token)
class TokenAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "user", "name", "ending", "created_at")
    search_fields = ("user__username",)
    actions = ["revoke"]

    @admin.action(description="Revoke the selected tokens", permissions=["revoke"])
    def revoke(self, request: HttpRequest, queryset: QuerySet[Token]) -> None:
        for token in queryset:
            members.revoke_token(token)
        self.message_user(request, "The tokens no longer work.")

    def has_revoke_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("labels.delete_token")
