"""The training page's charts: inline SVG, drawn by pygal and coloured by the stylesheet."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pygal
from markupsafe import Markup
from pygal.style import Style

_WIDTH = 440
_FONT_SIZE = 13
_LONGEST_LABEL = 30
# pygal sets aside one width for every character, and a Chinese one takes nearly two.
_WIDE = re.compile(r"[\u2e80-\uffef]")
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_SPARE_DIGITS = re.compile(r"(?<=\d\.\d)\d+")


def curves(
    title: str, steps: Sequence[int], series: Mapping[str, Sequence[float | None]]
) -> Markup:
    chart = _chart(pygal.Line, 240, max_scale=6, show_minor_x_labels=False)
    chart.x_labels = list(map(str, steps))
    chart.x_labels_major = chart.x_labels[:: -(-len(steps) // 12)]
    chart.value_formatter = "{:.3g}".format
    for name, values in series.items():
        chart.add(name, list(values))
    return _render(chart, title, "lines")


def calibration(title: str, series: Mapping[str, Sequence[tuple[float, float]]]) -> Markup:
    chart = _chart(pygal.XY, 320, range=(0, 1), xrange=(0, 1))
    chart.x_labels = chart.y_labels = [0, 0.25, 0.5, 0.75, 1]
    chart.value_formatter = chart.x_value_formatter = "{:.0%}".format
    for name, points in series.items():
        chart.add(name, list(points))
    return _render(chart, title, "lines")


def share_bars(title: str, shares: Mapping[str, float]) -> Markup:
    chart = _chart(pygal.HorizontalBar, 40 + 28 * len(shares), range=(0, 1), show_legend=False)
    chart.x_labels = [_label(name) for name in reversed(list(shares))]
    chart.y_labels = [0, 0.5, 1]
    chart.value_formatter = "{:.0%}".format
    chart.add(title, list(reversed(list(shares.values()))))
    return _render(chart, title, "plain")


def dot_matrix(title: str, names: Sequence[str], chances: Sequence[Sequence[float]]) -> Markup:
    """A dot's size is the chance of going from its row to its column."""
    chart = _chart(pygal.Dot, 70 + 27 * len(names), show_legend=False, x_label_rotation=50)
    chart.x_labels = labels = [_label(name) for name in names]
    chart.value_formatter = "{:.0%}".format
    for name, row in zip(labels, chances, strict=True):
        chart.add(name, list(row))
    return _render(chart, title, "plain")


def _label(text: str) -> str:
    text = _NOT_IN_XML.sub(" ", text)[:_LONGEST_LABEL]
    return "\u200b" * len(_WIDE.findall(text)) + text


def _chart(kind: Any, height: int, **options: Any) -> Any:
    sizes = ("label_font_size", "major_label_font_size", "legend_font_size")
    return kind(
        width=_WIDTH,
        height=height,
        style=Style(**dict.fromkeys(sizes, _FONT_SIZE)),
        css=[],
        js=[],
        no_prefix=True,
        disable_xml_declaration=True,
        legend_at_bottom=True,
        legend_at_bottom_columns=3,
        truncate_label=-1,
        truncate_legend=-1,
        margin=8,
        margin_right=18,
        dots_size=3,
        **options,
    )


def _render(chart: Any, title: str, kind: str) -> Markup:
    chart.legend_at_bottom_columns = len(chart.raw_series)

    def slim(root: Any) -> Any:
        """Remove scripts, styles, the date of drawing, ids and needless decimal places."""
        for parent in list(root.iter()):
            for child in list(parent):
                if child.tag in ("defs", "desc", "title") or not isinstance(child.tag, str):
                    parent.remove(child)
            parent.attrib.pop("id", None)
            for name, value in parent.attrib.items():
                if name != "class":
                    parent.set(name, _SPARE_DIGITS.sub("", value))
        root.attrib.update({"class": f"chart {kind}", "role": "img", "aria-label": title})
        return root

    chart.add_xml_filter(slim)
    # An XML serialiser wrote this, and escaped every label as it did.
    return Markup(chart.render(is_unicode=True))
