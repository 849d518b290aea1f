from django.db import models

from labels.models.people import User


class Submission(models.Model):
    """The last form that was sent from one load of a page, by which a repeat is recognised."""

    # Both are keyed hashes, since a form may hold a password.
    page = models.CharField(max_length=64, primary_key=True)
    content = models.CharField(max_length=64)
    created_at = models.DateTimeField(db_index=True)
    is_done = models.BooleanField(default=False)
    # Where it led. Empty if its reply showed a secret instead.
    location = models.TextField(blank=True)
    signed_in = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
