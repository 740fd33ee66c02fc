"""The written report as a Word document, in Word's own styles so that it is easy to edit."""

import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from yingping.core.platforms import is_site
from yingping.render.news import FilmNews
from yingping.render.rivals import against_rivals
from yingping.render.sentences import on_the_sample
from yingping.render.wording import Wording, shortened
from yingping.render.written import written_sections

_TEXT_WIDTH_CM, _LONGEST_TITLE, _LONGEST_CELL = 17, 80, 60
# Each style's size, and the space before and after its paragraphs, in points.
_STYLES = {
    "Normal": (10, 0, 2),
    "Title": (18, 0, 4),
    "Heading 1": (11.5, 9, 3),
    "List Bullet": (10, 2, 0),
    "Caption": (8, 9, 0),
}
_FONTS = {"ascii": "Calibri", "hAnsi": "Calibri", "eastAsia": "Microsoft YaHei"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def written_report(films: Sequence[FilmNews], say: Wording) -> bytes:
    """Write the report on the first film. The others are its rivals."""
    own, *rivals = films
    sections = written_sections(own, say)
    if rivals:
        sections.append(against_rivals(own.summary, [each.summary for each in rivals], say))
    title = _safe(say("document_title", title=shortened(own.title, _LONGEST_TITLE)))
    document = _blank(title)
    document.add_heading(title, 0)
    names = (each["platform"] for each in own.summary.film.platforms)
    sites = say("comma").join(map(say.platform, filter(is_site, names)))
    sample = next(on_the_sample(own.summary, say)), *[say("source", platforms=sites)] * bool(sites)
    document.add_paragraph(_safe(say("between_sentences").join(sample)))
    for section in sections:
        document.add_heading(say(section.name), 1)
        lines = list(map(_safe, section.lines))
        if section.name == "verdict":
            document.add_paragraph().add_run(lines.pop(0), "Strong")
        if section.table:
            _add_table(document, section.table)
        for line in lines:
            document.add_paragraph(line, "List Bullet")
    notes = [say("document_note"), *[say("rivals_note")] * bool(rivals)]
    document.add_paragraph(say("between_sentences").join(notes), "Caption")
    document.save(file := io.BytesIO())
    return file.getvalue()


def _blank(title: str) -> Any:
    document = docx.Document()
    about, page = document.core_properties, document.sections[0]
    about.title, about.author, about.comments, about.last_modified_by = title, "", "", ""
    about.created = about.modified = datetime.now(UTC)
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(2)
    page.top_margin = page.bottom_margin = Cm(1.6)
    for name, (size, before, after) in _STYLES.items():
        style = document.styles[name]
        style.font.size, spacing = Pt(size), style.paragraph_format
        # The line height is exact, since Chinese fonts' taller lines would fill a third page.
        spacing.space_before, spacing.space_after, spacing.line_spacing = map(
            Pt, (before, after, 1.4 * size)
        )
        # The template names no Chinese font, and Word might choose a Japanese one.
        fonts = style.element.get_or_add_rPr().get_or_add_rFonts().attrib
        fonts.clear()
        fonts.update({qn(f"w:{script}"): font for script, font in _FONTS.items()})
    note = document.styles["Caption"].font
    note.bold, note.color.rgb = False, RGBColor(0x5B, 0x65, 0x70)
    return document


def _add_table(document: Any, rows: Sequence[list[str]]) -> None:
    rows = [[_safe(shortened(cell, _LONGEST_CELL)) for cell in row] for row in rows]
    table = document.add_table(len(rows), len(rows[0]), "Medium Shading 1 Accent 1")
    table.autofit = False
    columns = list(zip(*rows, strict=True))
    widths = [0, *map(_width_of_figures, columns[1:])]
    of_words = (_TEXT_WIDTH_CM - sum(widths)) / widths.count(0)
    for column, (heading, *texts), width in zip(table.columns, columns, widths, strict=True):
        column.width = Cm(width or of_words)
        # Left to itself, Word would break a platform's Chinese name in two.
        for cell, text in zip(column.cells, [heading.replace(" · ", "\n"), *texts], strict=True):
            cell.text, cell.width = text, column.width
            layout = cell.paragraphs[0].paragraph_format
            layout.keep_with_next = True
            layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT if width else None


def _width_of_figures(column: Sequence[str]) -> float:
    """Give the width in centimetres at which no figure wraps, or 0 for a column of words."""
    heading, *cells = column
    if any(char.isalpha() for cell in cells for char in cell):
        return 0
    # In this encoding a Chinese character takes two bytes, as it takes two letters' room.
    longest = max(len(text.encode("gbk", "replace")) for text in (*heading.split(), *cells))
    return max(0.5 + 0.22 * longest, 1.6)


def _safe(text: str) -> str:
    return _NOT_IN_XML.sub("", text)
