import sys
from argparse import ArgumentParser
from typing import Any

from moderation.accounts import services
from moderation.accounts.models import Role
from moderation.common import commands


class Command(commands.Command):
    help = "Add a person, and print their generated password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument(
            "--role", action="append", required=True, choices=Role.values, help="may be repeated"
        )
        parser.add_argument(
            "--password-stdin", action="store_true", help="read the password from standard input"
        )

    def handle(self, *, name: str, role: list[str], password_stdin: bool, **options: Any) -> None:
        given = sys.stdin.readline().rstrip("\r\n") if password_stdin else None
        password = services.new_password() if given is None else given
        services.create_user(username=name, roles=role, password=password)
        self.note(f"Added {name}." if password_stdin else f"Added {name}, with this password:")
        if not password_stdin:
            self.stdout.write(password)
