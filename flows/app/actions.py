"""What a user can do in the app. Each action calls the function that its command calls."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import Field

from crawler.launch import plan_crawl, run_crawl
from flows.app.view import View
from flows.briefing import Request, make_brief
from flows.reporting import write_report
from storage.files.importing import import_files, join_films
from storage.files.reader import is_page
from storage.files.saved_pages import read_saved_page
from storage.reviews import ReviewStore
from storage.settings_file import save_setting
from tasks import correcting
from tasks.briefing import delivery
from yingping.core import folders
from yingping.core.errors import WordedError
from yingping.core.platforms import INVENTED
from yingping.douban.addresses import comments_path, film_in_url
from yingping.douban.pages import read_page
from yingping.render.wording import Wording
from yingping.summary.corrections import Action

Result = dict[str, Any]
Upload = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
Column = Literal["text_column", "rating_column", "film_column", "time_column", "votes_column"]
Reading = Literal["scale", "date_order", "sheet", "encoding", "separator", "skip_bad_lines"]
Option = Column | Reading | Literal["film", "platform"]
Suffix = Literal[".docx", ".xlsx", ".html"]
_SITE = "https://movie.douban.com"


class Actions:
    """Each public method is an action. The page shows its result's `said` and `links`."""

    def __init__(self, view: View, uploads: Path, say: Wording) -> None:
        self._view, self._uploads, self._say = view, uploads, say
        self._workspace, self._store = view.workspace, ReviewStore(view.workspace)
        self._overrides = [*view.overrides, f"report.language={say.language}"]

    def refresh(self) -> Result:
        self._view.refresh()
        return {}

    def preview(self, upload: Upload, options: dict[Option, Any]) -> Result:
        report = import_files(self._store, self._files(upload), dry_run=True, **options)
        usable = report.read - report.skipped.total()
        said = self._say("app_readable", count=usable, skipped=report.skipped.total())
        return {"said": [said], "files": report.files, "rows": report.first_rows}

    def add(self, upload: Upload, options: dict[Option, Any]) -> Result:
        return self._imported(self._files(upload), **options)

    def paste(self, upload: Upload) -> Result:
        files = self._files(upload)
        page = read_page(read_saved_page(files[0])) if is_page(files[0]) else None
        if not (page and page.subject == "film"):
            raise WordedError(self._say("app_not_a_page"))
        result, links = self._imported(files), []
        if page.shares and page.film:
            result["said"].append(self._say("app_has_shares"))
        # The link is made here from the film's id, so that a pasted page cannot choose it.
        if page.film and page.kind == "film":
            links = [_SITE + comments_path(page.film, "all", "new_score")]
        elif page.film and page.kind == "comments" and page.next:
            query = re.sub(r"[^\w=&]", "", urlsplit(page.next).query)
            links = [f"{_SITE}/subject/{page.film}/comments?{query}"]
        return result | {"outside": links}

    def demo(self) -> Result:
        return self._imported([folders.DEMO_REVIEWS], platform=INVENTED)

    def crawl(self, film: str) -> Result:
        if not (film_in_url(film) or film.strip().isdecimal()):
            raise WordedError(self._say("app_not_a_film"))
        report = run_crawl(plan_crawl(self._workspace, [film], overrides=self._overrides))
        ending = report.stopped or report.films[0].ending
        said = self._say.name("ending", ending.name.lower())
        return {"said": [self._say("app_crawled", count=report.added, ending=said)]}

    def join(self, films: tuple[str, str]) -> Result:
        if films[0] == films[1]:
            raise WordedError(self._say("app_join_needs_two"))
        join_films(self._store, *films)
        return {"said": [self._say("app_saved")]}

    def remove(self, number: int) -> Result:
        count = self._store.remove(number)
        return {
            "said": [self._say("app_removed", count=count) if count else self._say("app_saved")]
        }

    def correct(self, film: str, action: Action, name: str, values: list[str]) -> Result:
        summary = self._view.films(self._say)[film].summary
        correction = correcting.checked(summary, action, name, values, self._say)
        (entry,) = correcting.store(self._workspace, summary.film.film, [correction])
        said = correcting.described(correction, self._say, summary)
        return {"said": [said], "undo": entry.number}

    def undo(self, number: int) -> Result:
        correcting.undo(self._workspace, number, self._say)
        return {"said": [self._say("app_undone")]}

    def watch(self, films: list[str]) -> Result:
        return self._save("films", list(dict.fromkeys(filter(None, films))))

    def address(self, address: str) -> Result:
        """Save alert addresses in the app's own file, never in one that the user wrote."""
        if faults := delivery.faults_of(address.split(), self._say):
            raise WordedError(" ".join(faults))
        file = self._workspace.root / "app-alerts.txt"
        file.touch(mode=0o600)
        file.write_text("\n".join(address.split()), encoding="utf-8")
        return self._save("address_file", file.name if address.strip() else "")

    def test_alert(self) -> Result:
        settings = self._workspace.settings(self._overrides).brief
        if problems := delivery.send_test(self._workspace, settings, self._say):
            raise WordedError(" ".join(problems))
        return {"said": [self._say("delivery_test_sent")]}

    def brief(self) -> Result:
        made = make_brief(Request(self._workspace, self._overrides))
        said = [self._say("app_briefed", count=len(made.alerts)), *made.problems]
        dated = [file for file in made.files if "latest" not in file.name]
        return {"said": said, "links": self._links(dated)}

    def download(
        self, films: list[str], suffix: Suffix, language: Literal["en", "zh"], platform: str = ""
    ) -> Result:
        own, named = self._view.films(self._say), list(filter(None, films))
        for film in (own[key] for key in named if platform):
            if platform not in (each["platform"] for each in film.summary.film.platforms):
                site = self._say.platform(platform)
                raise WordedError(self._say("app_not_on_platform", film=film.title, platform=site))
        name = "-".join([own[named[0]].title[:40] if named else "all", *filter(None, [platform])])
        name = re.sub(r"[^\w-]+", "_", name)[:60]
        output = self._workspace.reports / f"report-{name}{suffix}"
        overrides = [*self._overrides, f"report.language={language}"]
        write_report(self._workspace.root, overrides, named, output, platform=platform or None)
        return {"said": [self._say("app_written")], "links": self._links([output])}

    def _files(self, upload: str) -> list[Path]:
        if not (files := sorted((self._uploads / upload).glob("*"))):
            raise WordedError(self._say("app_upload_gone"))
        return files

    def _imported(self, files: list[Path], **options: Any) -> Result:
        report = import_files(self._store, files, **options)
        added, known, skipped = report.added, report.duplicates, report.skipped.total()
        return {"said": [self._say("app_added", added=added, known=known, skipped=skipped)]}

    def _save(self, name: str, value: object) -> Result:
        save_setting(self._workspace.settings_file, "brief", name, value)
        return {"said": [self._say("app_saved")]}

    def _links(self, files: list[Path]) -> list[str]:
        return [file.relative_to(self._workspace.reports).as_posix() for file in files]
