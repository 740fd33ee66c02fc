"""The `yingping` command. Commands import what they need when they run, to start quickly."""

import errno
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from flows.cli import operating, opinions, parser, predict, report, training
from flows.cli.app import open_app
from flows.cli.brief import brief
from flows.cli.console import escape_what_cannot_be_printed, say
from flows.cli.correct import correct
from flows.cli.crawl import crawl
from flows.cli.demo import demo
from flows.cli.http import http
from flows.cli.mcp import mcp
from flows.cli.options import with_groups
from flows.cli.reviews import export_reviews, import_reviews, remove_reviews
from flows.cli.summary import summary
from tasks.engine.startup import collect_garbage_seldom
from yingping.core.errors import YingpingError

# The help groups the commands by audience.
_AUDIENCES = {
    "For analysts": "app demo import crawl summary report brief correct export remove mcp",
    "For researchers": "predict opinions pairs parse run evaluate compare parser",
    "For operators": "serve http status score models prune settings",
}


class _Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for audience, names in _AUDIENCES.items():
            with formatter.section(audience):
                formatter.write_dl(
                    [(n, self.commands[n].get_short_help_str(100)) for n in names.split()]
                )

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.BadParameter as error:
            # Typer checks choices with pydantic, and passes on its prefix.
            error.message = error.message.removeprefix("Value error, ")
            raise


app = typer.Typer(
    cls=_Commands,
    help="What Douban's reviewers think of a film, and why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 120},
)
app.command("app")(open_app)
app.command("correct")(correct)
app.command("demo")(demo)
app.command("crawl")(crawl)
app.command("import")(import_reviews)
app.command("export")(export_reviews)
app.command("remove")(remove_reviews)
app.command("run")(training.run)
app.command("status")(training.status)
app.command("predict")(predict.predict)
app.command("evaluate")(predict.evaluate)
app.command("compare")(training.compare)
app.command("pairs")(parser.pairs)
app.command("parse")(parser.parse)
app.command("opinions")(opinions.opinions)
app.command("score")(operating.score)
app.command("summary")(summary)
app.command("report")(report.report)
app.command("brief")(brief)
app.command("serve")(operating.serve)
app.command("http")(http)
app.command("mcp")(mcp)
app.command("models")(operating.models)
app.command("prune")(operating.prune)
app.command("settings")(training.settings)

parser_app = typer.Typer(
    help="Train, shrink or score the parser.", no_args_is_help=True, rich_markup_mode=None
)
parser_app.command("train")(parser.train)
parser_app.command("shrink")(parser.shrink)
parser_app.command("evaluate")(parser.evaluate)
app.add_typer(parser_app, name="parser")
for _command in (*app.registered_commands, *parser_app.registered_commands):
    _command.callback = _command.callback and with_groups(_command.callback)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"yingping {version('yingping')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    collect_garbage_seldom()
    escape_what_cannot_be_printed()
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
