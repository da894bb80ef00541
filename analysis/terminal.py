"""What every command shares: its console, its exit statuses, and how it shows an error."""

import gc
import io
import re
import sys
from collections.abc import Callable
from pathlib import Path

import typer
from rich.console import Console

from analysis.store import configure_command, redact
from benchmarks.errors import InputError, StoreError

FAILED, BAD_INPUT, ALARM, INTERRUPTED = 1, 2, 3, 130


def console(stderr: bool = False) -> Console:
    """A console on which users' text is never markup."""
    plain = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=120 if plain else None)


def say(message: str, style: str | None = None) -> None:
    """Tell the user how things are going, on standard error and without breaking lines."""
    console(stderr=True).print(message, style=style, soft_wrap=True)


def report_folder(experiment: str) -> Path:
    """Where an experiment's report goes unless told otherwise."""
    return Path("reports", re.sub(r"[^\w.-]+", "_", experiment).strip(".") or "report")


def new_app() -> typer.Typer:
    """An application with plain help, which is quicker to load than rich's."""
    return typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )


def run_command(command: Callable[..., None], name: str) -> None:
    """Run one command as a program."""
    app = new_app()
    app.command()(command)
    run_app(app, name)


def run_app(app: typer.Typer, name: str) -> None:
    """Run a program, turning the errors that users can cure into a message and an exit status."""
    # Imports and MLflow's searches make millions of objects that live on; collecting often doubles their time.
    gc.set_threshold(500_000)
    for stream in (sys.stdout, sys.stderr):  # a terminal may lack the letters of a user's column
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    configure_command()
    try:
        app(prog_name=name)
    except InputError as error:
        say(f"Error: {redact(str(error))}", "red")
        sys.exit(BAD_INPUT)
    except MemoryError:
        say("Error: memory ran out. Train on fewer rows with --max-rows, or give a smaller file.", "red")
        sys.exit(FAILED)
    except (StoreError, OSError) as error:
        text = str(error)
        if isinstance(error, OSError) and error.strerror:
            text = f"{error.strerror}, at {error.filename or 'the output or the temporary folder'}."
        say(f"Error: {redact(text)} Finished work is kept; put that right and run the same command.", "red")
        sys.exit(FAILED)
    finally:
        gc.freeze()  # or else Python spends two seconds on those objects as it exits
