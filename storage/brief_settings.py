"""The [brief] section of yingping.toml."""

from typing import Any

from pydantic import field_validator

from yingping.errors import YingpingError
from yingping.settings import Section


class BriefSettings(Section):
    films: tuple[str, ...] = ()
    """The films of the brief, in order, as ids, URLs or titles. Empty means all."""
    folder: str | None = None
    """A watched folder. Its new files and saved pages are imported before each brief."""
    schedule: str = "0 7 * * *"
    """When `serve` writes a brief if there is a watched folder, as cron. Empty means never."""
    address_file: str = ""
    """A file of the addresses that alerts go to. A relative path starts at the workspace."""

    @field_validator("films", mode="before")
    @classmethod
    def _as_names(cls, films: Any) -> tuple[str, ...]:
        listed = films if isinstance(films, list | tuple) else [films]
        return tuple(str(film) for film in listed if film != "")

    @field_validator("address_file")
    @classmethod
    def _is_no_address(cls, path: str) -> str:
        # Settings are printed, and Prefect stores them in clear. Pydantic's error would quote it.
        if "://" in path:
            raise YingpingError(
                "brief.address_file takes the path of a text file that holds the address, "
                "not the address itself, which is a secret."
            )
        return path
