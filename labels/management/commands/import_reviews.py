from labels.management import base
from labels.models import Import


class Command(base.ImportCommand):
    help = "Add reviews (item_id, reviewer, label) of existing items. They count in the flow."
    kind = Import.Kind.REVIEWS
