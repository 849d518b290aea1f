import os
from collections.abc import Iterable
from pathlib import Path

from labels.errors import Invalid


def write_file(path: Path, blocks: Iterable[bytes]) -> None:
    """Writing that fails must not replace a good file with half of one."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as stream:
            stream.writelines(blocks)
        draft.replace(path)
    except OSError as error:
        raise Invalid(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if draft.exists():
            draft.unlink()
