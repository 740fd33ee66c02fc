"""What changed in each film's newest days, and the alerts that this raises."""

from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.artifacts import Artifact
from storage.summaries import read_summaries
from tasks.engine.stage import Job, Summary, stage
from yingping.core.arrays import bounds_of


@stage("detect", sources=("arrivals", "lexicon"), keyed_by_row=("arrivals",))
def detect(job: Job, summary: Artifact) -> Summary:
    from tasks.outputs.changes import read_changes, write_changes
    from yingping.changes.film import film_changes
    from yingping.changes.timeline import Arrivals

    films, stored = read_summaries(summary.folder), job.sources.arrivals
    ids = np.concatenate([np.zeros(0, object), *(film.reviews.id for film in films)])
    own = stored.take(pc.index_in(pa.array(ids, pa.string()), stored["id"].combine_chunks()))
    arrivals = Arrivals(*(column.to_numpy() for column in own.drop_columns("id")))
    bounds = bounds_of([len(film.reviews) for film in films])
    today, is_replay = date.fromisoformat(job.options["day"]), job.options["is_replay"]
    earlier = read_changes(last) if (last := job.earlier()) else []
    cached_reasons = {key: found for film in earlier for key, found in film.reasons.items()}
    changes = [
        film_changes(film, arrivals[start:end], today, is_replay, cached_reasons)
        for film, start, end in zip(films, bounds, bounds[1:], strict=False)
    ]
    write_changes(job.output, changes)
    return {"alerts": sum(len(film.alerts) for film in changes)}
