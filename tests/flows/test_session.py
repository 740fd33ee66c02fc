import os
from contextvars import Context

import pytest

from flows import session


def test_the_wait_for_a_private_server_is_announced_before_it(workspace, monkeypatch, capsys):
    def never_starts(workspace):
        raise TimeoutError

    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(session, "private_server", never_starts)
    # A fresh context is outside any session that other tests have open.
    with pytest.raises(TimeoutError):
        Context().run(session.prefect_session(workspace).__enter__)
    out, said = capsys.readouterr()
    assert not out and said.startswith("Starting Prefect")
