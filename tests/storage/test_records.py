import pytest

from storage.briefs import BriefRecord
from storage.corrections import Corrections
from storage.models import Index
from yingping import YingpingError


@pytest.mark.parametrize("kind", [BriefRecord, Corrections, Index])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is damaged"),
        ("{}", "is damaged"),
        ('{"format": 1, "sent": 3, "entries": 3, "in_use": 3}', "is damaged"),
        ('{"format": 2, "sent": 3, "entries": 3, "in_use": 3}', "newer yingping"),
    ],
)
def test_a_record_that_cannot_be_read_is_named_and_left_alone(workspace, kind, content, cause):
    assert kind.load(workspace) == kind()
    kind().save(workspace)
    (workspace.root / kind.file).write_text(content)
    with pytest.raises(YingpingError, match=cause), kind.changing(workspace):
        pass
    assert (workspace.root / kind.file).read_text() == content
