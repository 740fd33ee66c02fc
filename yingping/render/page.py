"""Puts a page together. It needs no other file, and its policy lets it load none."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from yingping.render import TEMPLATES
from yingping.render.wording import Wording, percent

_STYLES = ("page", "figures", "training", "app", "print")
_SCRIPTS_OF_EVERY_PAGE = ("elements", "pictures")


def whole_page(
    template: str, say: Wording, title: str, scripts: Sequence[str] = (), **values: Any
) -> str:
    """Render a self-contained page. `scripts` are joined in order, and share one scope."""
    style = "\n".join(_read(f"style/{name}.css") for name in _STYLES)
    parts = (_read(f"script/{name}.js") for name in (*_SCRIPTS_OF_EVERY_PAGE, *scripts))
    script = "\n".join(['"use strict";', *parts])
    return _render(
        template,
        say=say,
        title=title,
        style=Markup(style),
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **values,
    )


def training_report(training: Mapping[str, Any], language: str = "en") -> str:
    say = Wording(language)
    return whole_page("page.html", say, say("training_title"), body=training_article(training, say))


def training_article(training: Mapping[str, Any], say: Wording) -> Markup:
    # Imported here because most reports have no training page.
    from yingping.parser.relations import relation_names
    from yingping.render import charts

    def relation_name(tag: str) -> str:
        return relation_names(tag)[say.language == "en"]

    values = {"training": training, "charts": charts, "relation_name": relation_name, "zip": zip}
    return Markup(_render("training.html", say=say, **values))


def _render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters.update(count="{:,}".format, percent=_percent_or_dash)
    return environment.get_template(template).render(**values)


def _percent_or_dash(share: float | None, digits: int = 0) -> str:
    return "–" if share is None else percent(share, digits)


def _read(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")
