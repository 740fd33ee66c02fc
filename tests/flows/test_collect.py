import json

import pytest
from typer.testing import CliRunner

from crawler.cookie import VARIABLE
from flows.cli import app
from storage.reviews import ReviewStore
from tests.douban_site import BLOCKS, DoubanSite, Reply, make_film
from yingping.core.errors import YingpingError


@pytest.fixture
def site(workspace, monkeypatch):
    monkeypatch.setenv(VARIABLE, 'dbcl2="12:s3cret"')
    with DoubanSite([make_film(1, 30)]) as site:
        workspace.root.mkdir()
        settings = f'[crawl]\nfilms = [1]\nbase_url = "{site.url}"\ndelay = 0\nretries = 0\n'
        (workspace.root / "yingping.toml").write_text(settings)
        yield site


def test_a_transient_error_is_retried_from_where_it_struck(prefect_api, site, workspace):
    from flows.collect import collect

    site.script("start=20", Reply("", 503))
    report = collect(str(workspace.root), retry_delay=0)
    assert report.added == ReviewStore(workspace).count() == 30
    assert [path.partition("&")[0][-2:] for path in site.paths] == ["=0", "20", "20"]


def test_a_block_fails_the_run_with_its_reason_and_is_not_retried(prefect_api, site, workspace):
    from prefect import get_client
    from prefect.client.schemas.filters import ArtifactFilter

    from flows.collect import collect

    site.script("start=20", BLOCKS["browser check"])
    state = collect(str(workspace.root), retry_delay=0, return_state=True)

    assert state.is_failed()
    assert "blocked the crawl with a browser check" in state.message
    assert (len(site.paths), ReviewStore(workspace).count()) == (2, 20)
    run = state.state_details.flow_run_id
    with get_client(sync_client=True) as client:
        of_run = ArtifactFilter(flow_run_id={"any_": [run]}, type={"any_": ["table"]})
        (table,) = client.read_artifacts(artifact_filter=of_run)
        assert "s3cret" not in client.read_flow_run(run).model_dump_json()
    assert json.loads(table.data) == [
        {"film": "1", "title": "影片1", "added": 20, "updated": 0, "ending": "blocked"}
    ]


def test_the_command_reports_a_blocked_crawl_and_then_resumes_it(prefect_api, site, workspace):
    command = ["crawl", "--json", "--workspace", str(workspace.root)]
    site.script("start=20", BLOCKS["403"])
    blocked = CliRunner().invoke(app, command)
    assert isinstance(blocked.exception, YingpingError)
    assert json.loads(blocked.stdout)["films"][0]["ending"] == "blocked"

    resumed = CliRunner().invoke(app, command)
    assert (resumed.exit_code, json.loads(resumed.stdout)["added"]) == (0, 10)


def test_a_mistake_is_refused_before_any_request(site, workspace):
    result = CliRunner().invoke(app, ["crawl", "山海", "--workspace", str(workspace.root)])
    assert "not a Douban film id" in str(result.exception)
    assert site.visits == []
