"""Moving a published import's staged answers onto their items, a few at a time."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import partial

from django.db.models import QuerySet
from django.utils import timezone

from labels.actions.importing.pattern_cache import (
    NO_DETAILS,
    ImportedAnswer,
    copy_outcomes,
    find_repeated_patterns,
)
from labels.actions.jobs.dispatch import request_a_newer_run
from labels.actions.jobs.leases import Lease
from labels.actions.jobs.writer_pool import map_on_writers
from labels.actions.locks import lock_items
from labels.actions.reviewing.flagging import refresh_flags
from labels.actions.reviewing.gold import mark_gold
from labels.actions.reviewing.resettling import ITEMS_PER_STEP
from labels.actions.reviewing.settling import settle
from labels.db.bulk import insert_all, update_all
from labels.formats.schema.reviews import decode_details
from labels.formats.values import with_fields
from labels.models import Import, Item, Member, Project, Review, StagedAnswer
from labels.queries.reviewing.contexts import ItemContext
from labels.rules.enums import GOLD_SOURCES, SETTLED_SOURCES, Source, name_key
from labels.rules.flows import Outcome
from labels.rules.reasons import Reason, Route

_NOTES = {
    "gold": "Gold items: {count:,}.",
    "not_gold": "Not made gold, because people have already labeled them: {count:,}.",
    "known": "Answers that were already in the project, and are left as they are: {count:,}.",
    "uncounted": (
        "Kept but not counted, because the reviewer had already answered that item: {count:,}."
    ),
    "other_time": (
        "Answers to items that their reviewer had answered at another time: {count:,}. "
        "If they are another person's, import the file again and name them with --reviewer."
    ),
    "corrected": "Corrections, which count in place of the reviewer's earlier answer: {count:,}.",
    "rejected": "Voided, because they have been rejected since they were imported: {count:,}.",
    "settled": "Experts' answers kept but not followed, as the item was settled here: {count:,}.",
}
_KEPT_KINDS = {kind.value: kind for kind in (Review.Kind.EXPERT, Review.Kind.GOLD)}
ANSWERS_PER_STEP = 4000


def apply_staged_answers(lease: Lease, entry: Import) -> None:
    staged = StagedAnswer.objects.filter(imported_in=entry)
    member_ids = _members_named(lease, set(staged.values_list("reviewer", flat=True).distinct()))
    has_outputs = staged.exclude(outputs="").exists()
    batches = _batches(staged, ITEMS_PER_STEP if has_outputs else ANSWERS_PER_STEP)
    by_batch = map_on_writers(partial(_apply_batch, lease, entry, member_ids), batches)
    counts = sum(by_batch, Counter[str]())
    refresh_flags(entry.project_id)
    if has_outputs:
        request_a_newer_run(entry.project_id, "fields changed")
    entry.notes += [note.format(count=counts[key]) for key, note in _NOTES.items() if counts[key]]


def _batches(staged: QuerySet[StagedAnswer], size: int) -> Iterator[QuerySet[StagedAnswer]]:
    """Split the answers into batches, keeping each item's together for the flow to see."""
    in_order, done = staged.order_by("item_id").values_list("item", flat=True), 0
    while (first := in_order.filter(item__gt=done).first()) is not None:
        done = in_order.filter(item__gte=first)[size:].first() or in_order.last() or first
        yield staged.filter(item__gte=first, item__lte=done)


def _apply_batch(
    lease: Lease, entry: Import, member_ids: dict[str, int], batch: QuerySet[StagedAnswer]
) -> Counter[str]:
    counts: Counter[str] = Counter()
    answers, outputs = _read(batch, member_ids)
    while left := sorted({*answers, *outputs}):
        with lease.step():
            project, now = Project.objects.get(pk=entry.project_id), timezone.now()
            same_as = find_repeated_patterns(project, answers)
            others = [key for key in left if key not in same_as]
            done = others[ITEMS_PER_STEP] - 1 if len(others) > ITEMS_PER_STEP else left[-1]
            contexts = lock_items(others[:ITEMS_PER_STEP])
            _add_outputs({key: each for key, each in outputs.items() if key <= done})
            answered = [each for each in contexts if each.item.pk in answers]
            _settle(project, entry, answered, answers, counts)
            if same_as := {key: each for key, each in same_as.items() if key <= done}:
                copy_outcomes(project, contexts, same_as, answers, now)
            batch.filter(item__lte=done).delete()
        answers = {key: each for key, each in answers.items() if key > done}
        outputs = {key: each for key, each in outputs.items() if key > done}
    return counts


def _read(
    batch: QuerySet[StagedAnswer], member_ids: dict[str, int]
) -> tuple[dict[int, list[ImportedAnswer]], dict[int, str]]:
    answers, outputs, now = defaultdict(list), {}, timezone.now()
    columns = ("id", "item", "reviewer", "label", "details", "outputs")
    for _, item_id, name, label_id, details, own_outputs in sorted(batch.values_list(*columns)):
        if own_outputs:
            outputs[item_id] = own_outputs
            continue
        more = decode_details(details) if details else NO_DETAILS
        answers[item_id].append(ImportedAnswer(member_ids.get(name), label_id, more))
        if more.at:
            # A reviewer's first answer is the one that counts, and exports are not always in order.
            answers[item_id].sort(
                key=lambda each: each.details.first_given_at or each.details.at or now
            )
    return answers, outputs


def _settle(
    project: Project,
    entry: Import,
    contexts: list[ItemContext],
    answers: dict[int, list[ImportedAnswer]],
    counts: Counter[str],
) -> None:
    withdrawn: list[Review] = []
    added: dict[int, list[Review]] = {}
    for context in contexts:
        withdrawn += (own := _withdraw(context, answers[context.item.pk], counts))
        corrected = {each.member_id for each in own if not each.voided_at}
        added[context.item.pk] = _add(context, answers[context.item.pk], corrected, counts)
    update_all(withdrawn, ["counts", "voided_at"])
    insert_all([review for reviews in added.values() for review in reviews])
    changed = [each for each in contexts if added[each.item.pk] or each.ruling or each.is_reopened]
    settle(project, changed, imported_in=entry)
    if entry.options.get("gold"):
        gold = [each for each in contexts if _can_be_gold(each, answers[each.item.pk][-1].label_id)]
        mark_gold(gold, True)
        counts.update(gold=len(gold), not_gold=len(contexts) - len(gold))


def _withdraw(
    context: ItemContext, answers: list[ImportedAnswer], counts: Counter[str]
) -> list[Review]:
    """Stop counting the imported reviews that have since been corrected or rejected."""
    withdrawn, now = [], timezone.now()
    for review in context.reviews:
        if not (review.counts and review.kind == Review.Kind.IMPORT):
            continue
        own = [each for each in answers if each.member_id == review.member_id]
        standing = [each for each in own if not each.details.is_rejected]
        alike = [each for each in own if each.label_id == review.label_id]
        if alike and all(each.details.is_rejected for each in alike):
            review.voided_at = now
            counts["rejected"] += 1
        elif standing and _corrects(standing[0], review, now):
            counts["corrected"] += 1
        else:
            continue
        review.counts, context.is_reopened = False, True
        context.note_lost_answer()
        withdrawn.append(review)
    return withdrawn


def _corrects(answer: ImportedAnswer, review: Review, now: datetime) -> bool:
    details = answer.details
    is_an_edit = details.first_given_at is not None and details.first_given_at <= review.created_at
    is_newer = review.created_at < (details.at or now)
    return answer.label_id != review.label_id and is_newer and (is_an_edit or details.is_latest)


def _may_be_anothers(answer: ImportedAnswer, stored: list[Review], now: datetime) -> bool:
    """Whether two people may share this name, as each tool's first user is called 1."""
    details = answer.details
    if not stored or details.kind or details.first_given_at or details.is_latest:
        return False
    times = {each.created_at for each in stored if each.member_id == answer.member_id}
    return bool(times) and details.at is not None and details.at < now and details.at not in times


def _add(
    context: ItemContext,
    answers: list[ImportedAnswer],
    corrected: Collection[int],
    counts: Counter[str],
) -> list[Review]:
    """Add the answers to the context, and return the reviews that are new."""
    item, now = context.item, timezone.now()
    known = Counter(map(_identity, context.reviews))
    counted = {each.member_id for each in context.reviews if each.is_counted}
    added = []
    for answer in answers:
        member_id, label_id, details = answer
        if details.is_rejected:
            continue
        if member_id is None:
            # People may have labeled the item since it was staged, and their label stands.
            if not item.source or (item.source == Source.IMPORT and item.label_id != label_id):
                item.given_id = label_id
                context.leaves_panel = item.route == Route.PANEL
                context.ruling = Outcome(Reason.IMPORTED, context.count, label_id, Source.IMPORT)
            continue
        review = Review(
            item_id=item.pk,
            member_id=member_id,
            label_id=label_id,
            kind=_KEPT_KINDS.get(details.kind, Review.Kind.IMPORT),
            # A panel chose between two labels that this project never put to it.
            counts=details.counts and not details.choice,
            choice=details.choice,
            note="" if item.is_erased else details.note,
            created_at=min(details.at or now, now),
            voided_at=details.voided_at,
        )
        counts["other_time"] += _may_be_anothers(answer, context.reviews, now)
        # A correction may go back to an answer that the reviewer gave before.
        is_correction = member_id in corrected and member_id not in counted
        if known[_identity(review)] and not is_correction:
            known[_identity(review)] -= 1
            counts["known"] += 1
            continue
        if review.kind == Review.Kind.EXPERT:
            review.counts &= item.source not in SETTLED_SOURCES
            counts["settled"] += not review.counts
        elif review.counts:
            review.counts = member_id not in counted
            counts["uncounted"] += not review.counts
            counted.add(member_id)
        added.append(review)
    context.reviews += added
    if rulings := [each for each in added if each.kind == Review.Kind.EXPERT and each.counts]:
        context.ruling = Outcome(Reason.EXPERT, context.count, rulings[-1].label_id, Source.EXPERT)
    return added


def _identity(review: Review) -> tuple[object, ...]:
    """What an answer that is imported twice has in common with itself."""
    return review.member_id, review.label_id, review.choice, review.kind == Review.Kind.EXPERT


def _add_outputs(outputs: dict[int, str]) -> None:
    items = list(Item.objects.filter(pk__in=outputs, is_erased=False).only("data"))
    for item in items:
        item.data = with_fields(item.data, outputs[item.pk])
    update_all(items, ["data"])


def _can_be_gold(context: ItemContext, label_id: int | None) -> bool:
    item = context.item
    return item.source in GOLD_SOURCES and item.label_id == label_id and not item.is_erased


def _members_named(lease: Lease, names: Collection[str]) -> dict[str, int]:
    """The member id for each name in any letter case. An unknown name gets a new member."""
    members = Member.objects.filter(project=lease.project_id)
    spellings = {name_key(name): name.strip() for name in sorted(names, reverse=True) if name}
    anonymous = dict(members.exclude(name_digest="").values_list("name_digest", "id"))

    def known() -> dict[str, int]:
        digests = {key: Member.digest_of(lease.project_id, key) for key in spellings if anonymous}
        former = {key: anonymous[digest] for key, digest in digests.items() if digest in anonymous}
        return former | {name_key(name): pk for pk, name in members.values_list("id", "name")}

    with lease.step():
        taken = known()
        Member.objects.bulk_create(
            Member(project_id=lease.project_id, name=name)
            for key, name in spellings.items()
            if key not in taken
        )
    by_key = known()
    return {name: by_key[name_key(name)] for name in names if name}
