"""Taking an uploaded model out of the verify flow's ranking."""

import time

from django.db import transaction

from labels.actions.audit_log import log_action
from labels.actions.jobs.leases import SQLITE_PAUSE_SECONDS
from labels.db.bulk import delete_rows
from labels.models import AuditLogEntry, ComparedModel, Member, Prediction, Role
from labels.queries.access import require_role
from labels.queries.reports.verification import uploaded_models

PREDICTIONS_PER_STEP = 5000


def remove_uploaded_model(lead: Member, model: ComparedModel) -> None:
    """Remove a model and its earlier uploads, in short steps. It is safe to repeat."""
    require_role(lead, Role.LEAD)
    uploads = list(
        uploaded_models(lead.project).filter(name=model.name).values_list("id", flat=True)
    )
    predictions = Prediction.objects.filter(contender__in=uploads).values_list("id", flat=True)
    while ids := list(predictions[:PREDICTIONS_PER_STEP]):
        delete_rows(Prediction, "id", ids)
        time.sleep(SQLITE_PAUSE_SECONDS)
    with transaction.atomic():
        if ComparedModel.objects.filter(pk__in=uploads).delete()[0]:
            text = f"Removed the predictions of the model {model.name}."
            log_action(lead.project, AuditLogEntry.Topic.ERASURES, text, lead)
