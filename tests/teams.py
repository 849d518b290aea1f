"""A project and its people, driven in this process through the actions and the API."""

import json
import threading
from datetime import timedelta
from unittest.mock import patch

from django.db import connection
from django.test import Client
from django.utils import timezone

from labels.actions.exporting import export_labels
from labels.actions.importing.lifecycle import import_file
from labels.actions.learning.retraining import retrain_now
from labels.actions.people import members
from labels.actions.projects.projects import create_project
from labels.actions.reviewing.answering import skip, submit_answer
from labels.actions.reviewing.assigning import take_next
from labels.formats import FileOptions, FileSource
from labels.models import Assignment, Import, Item, Member, Project, Queue, Run, Score
from tests.samples import write_csv

STAFF = {"ann": "reviewer", "bob": "reviewer", "cat": "reviewer", "eve": "expert", "lea": "lead"}


def together(*calls):
    """Run the calls at the same moment, each on its own connection. Gives results or errors."""
    barrier, results = threading.Barrier(len(calls)), [None] * len(calls)

    def run(at, call):
        try:
            barrier.wait()
            results[at] = call()
        except Exception as error:
            results[at] = error
        finally:
            connection.close()

    threads = [threading.Thread(target=run, args=pair) for pair in enumerate(calls)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return results


def is_anybody_waiting_for_a_lock():
    if connection.vendor == "sqlite":
        return connection.has_waiting_writer()
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT FROM pg_locks WHERE NOT granted"
            " AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
        )
        return cursor.rowcount > 0


def sync(browser, queue="review", **body):
    """The request that the review page's script makes."""
    return browser.post(f"/p/p/{queue}/", body, "application/json").json()


class Team:
    def __init__(
        self,
        folder,
        flow="two_then_tiebreak",
        *,
        slug="p",
        classes=("ok", "scam"),
        staff=STAFF,
        **rest,
    ):
        self.folder, self.slug = folder, slug
        self.pk = create_project(slug, classes, flow, **rest).pk
        # A new project has no item to look at again, and those jobs took a tenth of a test's time.
        with patch.object(members, "request_restaffing"):
            for name, role in staff.items():
                members.add_member(self.project, name, role)

    @property
    def project(self):
        return Project.objects.get(pk=self.pk)

    def member(self, name):
        return Member.objects.get(project=self.pk, name=name)

    def item(self, item_id="i0"):
        return Item.objects.get(project=self.pk, external_id=item_id)

    def standing(self, item_id="i0"):
        item = self.item(item_id)
        return item.state, item.label and item.label.name, item.source, item.review_count

    def add_items(self, count=1, start=0):
        ids = [f"i{n}" for n in range(start, start + count)]
        return self.import_items([{"id": each, "text": f"about {each} here"} for each in ids])

    def import_items(self, rows, **options):
        return self._import(Import.Kind.ITEMS, rows, options)

    def import_file(self, path, kind=Import.Kind.ITEMS, table=None, **options):
        return import_file(self.project, kind, FileSource.at(path, table), FileOptions(**options))

    def import_labeled(self, rows):
        return self.import_items(rows, label_column="label")

    def import_reviews(self, *reviews):
        rows = [dict(zip(("item_id", "reviewer", "label"), each, strict=True)) for each in reviews]
        return self._import(Import.Kind.REVIEWS, rows, {})

    def _import(self, kind, rows, options):
        path = write_csv(self.folder / "file.csv", rows) if isinstance(rows, list) else rows
        return self.import_file(path, kind, **options)

    def take(self, name, queue=Queue.REVIEW):
        tasks = take_next(self.member(name), Queue(queue))
        return Assignment.objects.get(pk=tasks[0].assignment_id) if tasks else None

    def answer(self, name, label, queue=Queue.REVIEW):
        """Answer the next item, and give its id."""
        assignment = self.take(name, queue)
        submit_answer(assignment, label)
        return assignment.item.external_id

    def skip(self, name, queue=Queue.REVIEW):
        skip(self.take(name, queue))

    def expire(self, *assignments):
        overdue = Assignment.objects.filter(pk__in=[each.pk for each in assignments])
        overdue.update(expires_at=timezone.now() - timedelta(seconds=1))

    def retrain(self):
        return retrain_now(self.project)

    def open_gate(self, scam_scores, thresholds=(0.9, 0.9), *, by_score_alone=True):
        """Put a run in force that gave these items these scores, and by default ignores answers."""
        run = Run.objects.create(
            project_id=self.pk,
            state=Run.State.DONE,
            started_at=timezone.now(),
            class_ids=[each.pk for each in self.project.classes],
            thresholds=list(thresholds),
            precisions=[each.precision for each in self.project.classes],
            overturn_rate=0.02,
            weights={
                "prior": [0.5, 0.5],
                "score_weight": 1,
                "score_offsets": [0, 0],
                "review_confusion": [[0.5, 0.5], [0.5, 0.5]]
                if by_score_alone
                else [[0.9, 0.1], [0.1, 0.9]],
                "import_confusion": [[0.9, 0.1], [0.1, 0.9]],
            },
        )
        for item_id, score in scam_scores.items():
            packed = Score.pack([1 - score, score])
            Score.objects.create(run=run, item=self.item(item_id), probabilities=packed)
        Project.objects.filter(pk=self.pk).update(run=run)
        return run

    def scores(self, item_id="i0"):
        score = Score.objects.filter(run=self.project.run_id or 0, item=self.item(item_id)).first()
        return score and Score.unpack(score.probabilities)

    def work(self, answer, names=("ann", "bob", "cat"), queue=Queue.REVIEW, most=100_000):
        """Take turns until nothing waits. `answer` gets the name and the item's id."""
        done = 0
        while True:
            before = done
            for name in names:
                if done < most and (hold := self.take(name, queue)):
                    submit_answer(hold, answer(name, hold.item.external_id))
                    done += 1
            if done == before:
                return done

    def set_draw(self, draw):
        """Below 0.05 puts every item in the audit, and above it none."""
        Item.objects.filter(project=self.pk).update(draw=draw)

    def export(self):
        lines = b"".join(export_labels(self.project, "jsonl")).splitlines()
        return {row["id"]: row for row in map(json.loads, lines)}

    def api(self, name):
        token = members.issue_token(self.member(name).user)
        return Api(headers={"Authorization": f"Token {token}"})

    def browser(self, name):
        client = Client()
        client.force_login(self.member(name).user)
        return client


class Api(Client):
    def next(self, query="", slug="p"):
        return self.post(f"/api/v1/projects/{slug}/next/{query}")

    def call(self, method, address, body=None, *, expect=200):
        """An address of the project p, or one from the API's root if it starts with a slash."""
        if not address.startswith("http"):
            address = "/api/v1" + (address if address[:1] == "/" else f"/projects/p/{address}")
        content = "" if body is None else json.dumps(body)
        reply = self.generic(method, address, content, "application/json")
        assert reply.status_code == expect, reply.content
        return reply.json() if reply.content else None

    def all(self, address):
        results = []
        while address:
            page = self.call("GET", address)
            results, address = results + page["results"], page["next"]
        return results

    def review(self, assignment, **body):
        address = f"/api/v1/assignments/{assignment}/review/"
        return self.post(address, body, content_type="application/json")
