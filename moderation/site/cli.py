"""The `ghirbal` command."""

import gc
import io
import os
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import DatabaseError

from moderation.site.processes import hold_lifeline


def main() -> None:
    # By default the collector walks every loaded library again and again during bulk work.
    gc.set_threshold(50_000, 20, 20)
    os.environ["DJANGO_SETTINGS_MODULE"] = "moderation.site.settings"
    hold_lifeline()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = _keep_columns_whole(sys.argv[1:])
    try:
        if arguments in (["--version"], ["version"]):
            print(version("ghirbal"))
            return
        _set_up()
        if arguments in ([], ["-h"], ["--help"], ["help"]):
            print(_overview())
        else:
            execute_from_command_line(["ghirbal", *arguments])
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os._exit(141)  # the reader, such as `head`, has all it wants
    except DatabaseError as error:
        sys.exit(f"Cannot use the database: {error}")
    except OSError as error:
        sys.exit(str(error))


def _keep_columns_whole(arguments: list[str]) -> list[str]:
    """argparse would take the list in `--columns -,text` for another option."""
    if "--columns" not in arguments[:-1]:
        return arguments
    at = arguments.index("--columns")
    return [*arguments[:at], f"--columns={arguments[at + 1]}", *arguments[at + 2 :]]


def _set_up() -> None:
    try:
        django.setup()
    except (ValueError, ImproperlyConfigured) as error:
        sys.exit(f"A setting is wrong: {error}")


def _overview() -> str:
    ours = {name: app for name, app in get_commands().items() if app.startswith("moderation.")}
    lines = [f"  {name:14}{load_command_class(ours[name], name).help}" for name in sorted(ours)]
    return "\n".join(["Usage: ghirbal COMMAND [--help]", "", *lines])
