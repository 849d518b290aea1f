import re

from django.apps.registry import Apps
from django.db import migrations

ABOUT_A_MEMBER = re.compile(r"(?:Invited|Added|Made|Removed) (\S+?)((?: as)? (?:reviewer|expert|lead))?\.")


def take_names_out(apps: Apps, schema_editor: object) -> None:
    """So that making a member anonymous reaches the earlier entries too."""
    members = apps.get_model("labels", "Member").objects
    for change in apps.get_model("labels", "Change").objects.filter(topic="settings"):
        match = ABOUT_A_MEMBER.fullmatch(change.text)
        if match and (member := members.filter(project=change.project, name=match[1]).first()):
            change.text = change.text[: match.start(1)] + "{member}" + change.text[match.end(1) :]
            change.topic, change.about = "members", member
            change.save()


class Migration(migrations.Migration):
    dependencies = [("labels", "0008_erasing_and_the_log")]

    operations = [migrations.RunPython(take_names_out, migrations.RunPython.noop)]
