"""The files that people read: the report's page, its workbook and the written report."""

from storage.artifacts import Artifact
from storage.models import model_name
from tasks.engine.stage import Job, Summary, stage


@stage(
    "render",
    sources=("report_templates", "scoring_model", "training_figures"),
    settings=("report",),
)
def render(job: Job, summary: Artifact, changes: Artifact) -> Summary:
    """Write `report.SUFFIX` for each suffix in the option `formats`."""
    from storage.files.sheets_workbook import write_workbook
    from tasks.outputs.changes import read_news
    from yingping.render.news import BriefFacts
    from yingping.render.reviews_page import reviews_report
    from yingping.render.sheets import Sheets
    from yingping.render.wording import Wording

    say, formats = Wording(job.settings.report.language), job.options["formats"]
    films = read_news(summary, changes, say)
    brief = BriefFacts(**job.options["brief"]) if job.options.get("brief") else None
    if ".html" in formats:
        page = reviews_report(
            films,
            model_name(job.sources.scoring_model),
            say,
            are_chosen=job.options["are_chosen"],
            brief=brief,
            training=None if brief else job.sources.training_figures,
        )
        (job.output / "report.html").write_text(page, encoding="utf-8", newline="")
    if ".xlsx" in formats:
        write_workbook(job.output / "report.xlsx", Sheets(films, say))
    if ".docx" in formats and films:
        from yingping.render.document import written_report

        (job.output / "report.docx").write_bytes(written_report(films, say))
    return {
        "reviews": sum(each.summary.film.reviews for each in films),
        "films": sum(each.summary.film.film is not None for each in films),
    }
