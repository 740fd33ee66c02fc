"""The `yingping` command. Commands import what they need when they run, to start quickly."""

import errno
import os
import sys

import typer

from flows.cli.console import say
from flows.cli.crawl import crawl
from flows.cli.reviews import export_reviews, import_reviews, remove_reviews
from yingping.errors import YingpingError

app = typer.Typer(
    help="What Douban's reviewers think of a film, and why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("crawl")(crawl)
app.command("import")(import_reviews)
app.command("export")(export_reviews)
app.command("remove")(remove_reviews)


def main() -> None:
    try:
        app(prog_name="yingping")
    except YingpingError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"Error: {_describe(error)}")
        sys.exit(1)


def _describe(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return (
            "The disk is full. Nothing stored was lost. Free some space "
            "(`yingping prune` may help) and run the same command again."
        )
    if error.errno and error.filename:
        return f"{error.filename}: {os.strerror(error.errno)}. Check the path and its permissions."
    return str(error)
