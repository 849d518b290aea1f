"""The `reviewflow` command, which is also `manage.py`."""

import gc
import os
import sqlite3
import sys
lazy from importlib.metadata import version

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands
from django.db import DatabaseError

from labels.errors import DomainError
from reviewflow.database import prepare_database

USAGE = """\
usage: reviewflow COMMAND [options]      (add --help to any command)

  demo             serve three example projects, and print sign-ins
  serve            run the web app, the workers and the scheduler
  create_project   create a project
  add_user         add a person to a project, and print their link or API token
  add_admin        make a person an admin, and print their link
  import_items     add items, with or without labels, from a table or images
  import_reviews   add reviews that were made elsewhere, as in Label Studio or doccano
  set_field        list the fields, or change one's kind or use
  retrain          train a model now, and flag the labels that look wrong
  export_labels    write the labels, and how each came about
  export_reviews   write every answer that a person gave
  predict          score new rows with a downloaded model
  reset_password   print a link at which a person sets a new password
  erase_items      remove items' content for good
  anonymize        remove a person's name from their reviews
  backup           write everything to one file, while the app runs
  restore          bring a backup back
  check_workers    fail unless the background work is running
  replay           try a flow on recorded votes, to see its cost and error

`reviewflow help` also lists Django's own commands."""

# The first two need no database. The others are about the schema, and must see it as it is.
_WITHOUT_SETUP = {
    "predict",
    "replay",
    "check",
    "check_workers",
    "makemigrations",
    "migrate",
    "showmigrations",
    "sqlmigrate",
}


def main() -> None:
    arguments = sys.argv[1:]
    # A report quotes the file, whose text the terminal's encoding may lack.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    if arguments in ([], ["--help"], ["-h"]):
        print(USAGE)
        return
    if arguments in (["--version"], ["version"]):
        print(version("reviewflow"))
        return
    try:
        _run(arguments)
    except (DomainError, ImproperlyConfigured) as error:
        sys.exit(str(error))
    except (DatabaseError, sqlite3.Error) as error:
        sys.exit(_database_failure(error))
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"{where}{error.strerror or error}.")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        # Or the interpreter would walk through all that Django has loaded, only to end.
        gc.freeze()


def _database_failure(error: Exception) -> str:
    cause = str(error).strip().partition("\n")[0]
    advice = {
        "SQLITE_FULL": f". Make room in {settings.HOME}.",
        **dict.fromkeys(
            ("SQLITE_NOTADB", "SQLITE_CORRUPT"),
            ". Move it aside, with its -wal and -shm files, and restore a backup.",
        ),
    }.get(getattr(error.__cause__ or error, "sqlite_errorname", ""), "")
    return f"The database ({settings.DATABASES['default']['NAME']}) failed: {cause}{advice}"


def _run(arguments: list[str]) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "reviewflow.settings"
    django.setup()
    command = arguments[0]
    needs_setup = command in get_commands().keys() - _WITHOUT_SETUP or arguments == ["migrate"]
    if needs_setup and not {"-h", "--help"} & set(arguments):
        prepare_database(thorough=command in ("serve", "demo"))
    execute_from_command_line(["reviewflow", *arguments])
