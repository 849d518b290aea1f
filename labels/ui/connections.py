"""Tokens and webhooks: how a lead's own programs are connected."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from labels.actions.delivery import webhook_settings
from labels.actions.people.members import issue_token, revoke_token
from labels.errors import Invalid
from labels.models import Delivery, Member, Role, Webhook
from labels.queries.access import token_of
from labels.queries.delivery.feed import payloads_of
from labels.queries.delivery.webhooks import webhook_of, with_backlog
from labels.ui.access import for_members, signed_in
from labels.ui.forms import AddressForm, TokenForm, WebhookForm
from labels.ui.pages import errors_on, page, reporting, save_edit
from labels.ui.repeats import showing_a_secret
from labels.web.parameters import number_in

PER_PAGE = 50


@for_members(Role.LEAD)
def connections(request: HttpRequest, member: Member) -> HttpResponse:
    """The page of tokens and webhooks. It shows a new secret once, in reply to its form."""
    user, posted = signed_in(request), request.POST
    if "revoke" in posted:
        revoke_token(token_of(user, number_in(posted, "revoke")))
        messages.success(request, "The token no longer works.")
        return redirect(request.path)
    token_form, token = TokenForm(posted if "token" in posted else None), None
    if token_form.is_valid():
        token, token_form = issue_token(user, token_form.cleaned_data["name"]), TokenForm()
    form, added = WebhookForm(posted if "url" in posted else None), None
    if form.is_valid():
        with errors_on(form):
            added, form = webhook_settings.add_webhook(member, **form.cleaned_data), WebhookForm()
    if token or added:
        showing_a_secret(request)
    return page(
        request,
        member,
        "delivery/connections",
        token=token,
        tokens=user.tokens.order_by("id"),
        token_form=token_form,
        form=form,
        added=added,
        webhooks=with_backlog(member.project.webhooks.order_by("id")),
    )


@for_members(Role.LEAD)
def webhook(request: HttpRequest, member: Member, webhook_id: int) -> HttpResponse:
    subject = webhook_of(member.project, webhook_id)
    if request.POST.get("action") == "remove":
        webhook_settings.remove_webhook(member, subject)
        messages.success(request, "The webhook is removed.")
        return redirect("connections", member.project.slug)

    def move(url: str = "") -> None:
        if url:
            webhook_settings.update_webhook(member, subject, url=url)

    secret = invalid_form = None
    if request.POST.get("action") == "move":
        if (invalid_form := save_edit(request, AddressForm, subject, move)) is None:
            messages.success(request, "The address is saved.")
            return redirect(request.get_full_path())
    elif request.POST.get("action") == "rotate":
        with reporting(request):
            secret = webhook_settings.rotate_secret(member, subject)
            showing_a_secret(request)
    elif request.method == "POST":
        with reporting(request):
            messages.success(request, _act(request, member, subject))
        return redirect(request.get_full_path())
    deliveries = subject.deliveries.select_related("announcement").order_by("-id")
    if (state := request.GET.get("state")) in Delivery.State.values:
        deliveries = deliveries.filter(state=state)
    if before := number_in(request.GET, "before"):
        deliveries = deliveries.filter(id__lt=before)
    shown = list(deliveries[:PER_PAGE])
    events = payloads_of(member.project, [each.announcement for each in shown])
    [(_, backlog)] = with_backlog(member.project.webhooks.filter(pk=subject.pk))
    return page(
        request,
        member,
        "delivery/webhook",
        webhook=subject,
        secret=secret,
        form=invalid_form or AddressForm(instance=subject),
        backlog=backlog,
        rows=list(zip(shown, events, strict=True)),
        older=shown[-1].pk if len(shown) == PER_PAGE else None,
    )


def _act(request: HttpRequest, lead: Member, subject: Webhook) -> str:
    match request.POST.get("action"):
        case "pause" | "resume" as action:
            webhook_settings.update_webhook(lead, subject, is_active=action == "resume")
            return "It is sending again." if subject.is_active else "It is paused. The events wait."
        case "retry":
            key = number_in(request.POST, "delivery")
            count = webhook_settings.retry(
                lead, subject, subject.deliveries.filter(pk=key) if key else None
            )
            when = "" if subject.is_active else " once the webhook is resumed"
            return f"{count:,} event{pluralize(count)} will be sent again{when}."
    raise Invalid("There is no such action.")
