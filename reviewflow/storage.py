import os
from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage


class DurableStorage(FileSystemStorage):
    """A file is on the disk before a committed row can name it, and is never left in part."""

    def save(self, name: str | None, content: Any, max_length: int | None = None) -> str:
        wanted = self.get_available_name(str(name), max_length)
        try:
            saved = super().save(wanted, content, max_length)
        except OSError:
            self.delete(wanted)
            raise
        path = Path(self.path(saved))
        for each in (path, path.parent):
            descriptor = os.open(each, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return saved
