import socket
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from labels.demo.seeding import fresh_sign_ins, seed_demo
from labels.errors import Conflict
from labels.management import base
from labels.management.supervisor import PARTS, listen, supervise


class Command(base.Command):
    help = "Serve three example projects, and print fresh sign-ins. Starting again keeps the data."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--bind", metavar="HOST:PORT", help="default: 127.0.0.1:8000, or else a free port"
        )

    def handle(self, *, bind: str | None, **options: Any) -> None:
        listener = listen(bind) if bind else _usual_port_or_any()
        seed_demo(self.progress)
        supervise(PARTS, listener, 2, partial(self._announce, fresh_sign_ins()))

    def _announce(self, sign_ins: list[tuple[str, str, str]]) -> None:
        self.stdout.write(f"\nThe demo is at {settings.PUBLIC_URL}/\n\n")
        for role, name, password in [("role", "name", "password"), *sign_ins]:
            self.stdout.write(f"  {role:<10}{name:<17}{password}")
        self.stdout.write(f"\nIts data is in {settings.HOME}. Ctrl-C stops it.")
        self.stdout.flush()


def _usual_port_or_any() -> socket.socket:
    try:
        return listen("127.0.0.1:8000")
    except Conflict:
        return listen("127.0.0.1:0")
