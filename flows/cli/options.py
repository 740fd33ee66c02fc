"""Options that several commands share. A command takes a group of them as one parameter."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, is_dataclass
from enum import StrEnum
from functools import cached_property, wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from storage.workspace import Workspace

ModelOption = Annotated[
    str | None,
    Option(metavar="DIR", help="A model's folder or id, or `bundled`. Default: the current model."),
]
OverwriteOption = Annotated[
    bool, Option("--overwrite", help="Allow replacing a file that is read or was imported.")
]
PlatformOption = Annotated[
    str | None, Option(help="Read only the reviews from this site, such as douban.")
]


class Language(StrEnum):
    en = "en"
    zh = "zh"


@dataclass
class WorkspaceOptions:
    folder: Annotated[
        Path | None,
        Option(
            "--workspace",
            help="The workspace folder. Default: $YINGPING_WORKSPACE, else ./workspace.",
        ),
    ] = None
    overrides: Annotated[
        list[str], Option("--set", metavar="KEY=VALUE", help="Override a setting. May be repeated.")
    ] = field(default_factory=list)

    @cached_property
    def workspace(self) -> Workspace:
        workspace = Workspace.locate(self.folder)
        # A mistyped setting is reported even by a command that reads none.
        if self.overrides or workspace.settings_file.exists():
            workspace.settings(self.overrides)
        return workspace


@dataclass
class CommonOptions(WorkspaceOptions):
    as_json: Annotated[bool, Option("--json", help="Print one JSON value.")] = False


@dataclass
class FilmOptions(CommonOptions):
    films: Annotated[
        list[str],
        Option("--film", help="A film's id, URL or title. May be repeated. Default: all."),
    ] = field(default_factory=list)
    language: Annotated[Language | None, Option(help="Default: the setting report.language.")] = (
        None
    )
    model: ModelOption = None

    def __post_init__(self) -> None:
        if self.language:
            self.overrides = [*self.overrides, f"report.language={self.language}"]


@dataclass
class FileOptions:
    """Here and in its subclasses, each field is a keyword of `open_reviews`."""

    text_column: Annotated[
        str | None, Option(metavar="C", help="The text's column: a name, or a position from 1.")
    ] = None
    sheet: Annotated[
        str | None, Option(metavar="S", help="A sheet or a SQLite table, by name or position.")
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="E", help="The file's encoding, if it is not found rightly.")
    ] = None


@dataclass
class RatedFileOptions(FileOptions):
    rating_column: Annotated[
        str | None, Option(metavar="C", help="The rating's column, or `none` if there is none.")
    ] = None
    scale: Annotated[
        str | None,
        Option(metavar="5|10|50|label", help="The top of the rating scale, or a 0/1 label."),
    ] = None


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each dataclass parameter as its fields, since Typer has no groups of options."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in parameters.items() if is_dataclass(p.annotation)
    }
    flat = [parameter for name, parameter in parameters.items() if name not in groups]
    for group in groups.values():
        own = inspect.signature(group).parameters
        flat += [own[name].replace(default=default) for name, default in vars(group()).items()]

    @wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{own: values.pop(own) for own in vars(group())})
        command(**values)

    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    return run
