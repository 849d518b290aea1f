"""Logs as JSON lines. They never quote an item, so whatever could hold one is left out."""

import json
import logging
import traceback
from datetime import UTC, datetime

from django.http import HttpRequest

# Their text is about a server or a file. Any other exception's may quote a value.
_SAFE_TO_QUOTE = {"OperationalError", "InterfaceError", "ConnectionError", "TimeoutError"}


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
        }
        error = record.exc_info[1] if record.exc_info else None
        request = getattr(record, "request", None)
        if isinstance(request, HttpRequest):
            # A path can hold an item's id, a search or a link's secret.
            route = request.resolver_match.route if request.resolver_match else None
            line |= {"message": "request", "method": request.method, "route": route}
            line |= {key: getattr(record, key, None) for key in ("status_code", "ms", "user")}
        elif error and not record.name.startswith(("labels", "reviewflow")):
            # Libraries put the exception, or the request, among the message's arguments.
            line["message"] = str(record.msg)
        else:
            line["message"] = record.getMessage()
        if error:
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = _named(error)
            line["traceback"] = [f"{each.filename}:{each.lineno} {each.name}" for each in frames]
        return json.dumps({key: value for key, value in line.items() if value is not None})


def _named(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, OSError) and error.strerror:
        return f"{name}: {error.strerror}"
    return f"{name}: {str(error).partition('\n')[0]}" if name in _SAFE_TO_QUOTE else name
