"""Finding items, and how each one's label came about."""

import base64

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from labels.actions.retention.erasing import erase_items
from labels.actions.reviewing.answering import set_label
from labels.actions.reviewing.gold import set_gold
from labels.actions.reviewing.referring import MOST_AT_ONCE, ask_for_another_review, send_to_experts
from labels.errors import Invalid, NotFound
from labels.formats import decode_data
from labels.models import Item, Member, Role
from labels.queries.access import item_for, require_role
from labels.queries.images import whole_data
from labels.queries.items.export import label_rows
from labels.queries.items.history import history_of, label_row_of
from labels.queries.items.search import count_from_counters, glimpse_of, matching_ids
from labels.queries.reports.overview import MOST_COUNTED
from labels.queries.reviewing.blind import ShownField
from labels.rules.enums import GOLD_SOURCES
from labels.ui.access import for_members
from labels.ui.fields import arrange, is_inline_image
from labels.ui.forms import SearchForm
from labels.ui.pages import page, reporting
from labels.web.parameters import page_in

PER_PAGE = 50
_SENDERS = {
    "experts": (send_to_experts, "to the experts", "are with them already"),
    "review": (
        ask_for_another_review,
        "for another review",
        "wait for one already, or belong to the experts or the panel",
    ),
}


@for_members(Role.EXPERT)
def items(request: HttpRequest, member: Member) -> HttpResponse:
    form = SearchForm(request.GET, member)
    search = form.search() if form.is_valid() else None
    number = page_in(request.GET, "page")
    end = number * PER_PAGE
    # Counting stops early, so that a page costs the same in a project of any size.
    most = MOST_AT_ONCE if "count" in request.GET or request.method == "POST" else MOST_COUNTED
    count = count_from_counters(member.project, search) if search else 0
    wanted = max(end, most) + 1 if count is None else min(end + 1, count)
    ids = matching_ids(member, search, wanted) if search and wanted else []
    is_exact = count is not None or len(ids) < wanted
    count = len(ids) if count is None else count
    if request.method == "POST":
        with reporting(request):
            if request.POST.get("count") != str(count) or not search:
                raise Invalid("The filter finds other items than the page showed. Look again.")
            found = Item.objects.filter(pk__in=matching_ids(member, search, MOST_AT_ONCE + 1))
            messages.success(request, _send(request, member, found, count))
        return redirect(request.get_full_path())

    on_page = ids[end - PER_PAGE : end]
    shown = label_rows(member.project, Item.objects.filter(pk__in=on_page), with_images=False)
    rows = dict(zip(sorted(on_page), shown, strict=True))
    return page(
        request,
        member,
        "items/items",
        form=form,
        rows=[rows[item_id] for item_id in on_page],
        count=count if is_exact else count - 1,
        is_exact=is_exact,
        most=MOST_AT_ONCE,
        is_filtered=form.has_changed(),
        previous=number - 1,
        next=number + 1 if len(ids) > end else None,
    )


@for_members(Role.EXPERT)
def item(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if "id" not in request.GET:
        return redirect("items", project.slug)
    found = item_for(member, request.GET["id"])
    if request.method == "POST":
        with reporting(request):
            if "gold" in request.POST:
                set_gold(member, found, request.POST["gold"] == "yes")
            elif "erase" in request.POST:
                require_role(member, Role.LEAD)
                erase_items(project, Item.objects.filter(pk=found.pk), member)
            elif "send" in request.POST:
                messages.success(
                    request, _send(request, member, Item.objects.filter(pk=found.pk), 1)
                )
            else:
                set_label(
                    member, found, request.POST.get("label", ""), request.POST.get("note", "")
                )
        return redirect(request.get_full_path())
    row = label_row_of(project, found)
    values = decode_data(row.data)
    return page(
        request,
        member,
        "items/item",
        item=found,
        row=row,
        history=history_of(found),
        content=arrange(
            ShownField(each.name, each.kind, values.get(each.name)) for each in project.fields
        ),
        can_be_gold=found.source in GOLD_SOURCES and not found.is_erased,
    )


@for_members(Role.EXPERT, methods=["GET"])
def image(request: HttpRequest, member: Member) -> HttpResponse:
    """An item's first image, so that a list need not carry each one inside it."""
    found = item_for(member, request.GET.get("id", ""))
    uri, _ = glimpse_of(member.project.fields, whole_data(found.pk, found.data))
    if not is_inline_image(uri):
        raise NotFound("The item has no image.")
    media_type, _, content = uri.removeprefix("data:").partition(";base64,")
    # Padding past what is needed is ignored, and some writers leave it out.
    return HttpResponse(base64.b64decode(content + "==="), content_type=media_type)


def _send(request: HttpRequest, lead: Member, found: QuerySet[Item], count: int) -> str:
    if request.POST.get("send") not in _SENDERS:
        raise Invalid("Say where the items should go.")
    send, where, why_not = _SENDERS[request.POST["send"]]
    sent = send(lead, found)
    others = f" The other {count - sent:,} {why_not}." if sent < count else ""
    return f"Sent {sent:,} item{pluralize(sent)} {where}.{others}"
