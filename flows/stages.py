"""The training flow's stages, in order, with what each one reads."""

from storage.settings import Settings
from tasks.engine.job import Stage
from yingping.errors import YingpingError

_TRAIN_INPUTS = ("clean", "split", "parse", "pairs", "vectors", "hmm", "features")
# A dropped review changes the count of them, and nothing that cleaning passes on.
_REPORT_SOURCES = ("reviews", "comparisons", "report_templates")

CLEAN = Stage("clean", sources=("reviews", "doubtful"))
PREPARATION = (
    CLEAN,
    Stage("split", ("clean",), sources=("doubtful",), settings=("split",)),
    Stage("parse", ("clean",), sources=("parser", "dictionary")),
    Stage("pairs", ("parse",), sources=("stop_words",)),
    Stage("vectors", ("parse", "split"), sources=("encoder",), settings=("vectors",)),
    Stage("hmm", ("pairs", "split"), settings=("hmm",)),
    Stage("features", ("pairs", "split", "hmm"), settings=("features",)),
)
TRAIN = Stage("train", _TRAIN_INPUTS, sources=("characters",), settings=("train",))
# A model that is adapted brings its own parser, vectors and HMM.
ADAPTATION = (
    CLEAN,
    Stage("split", ("clean",), sources=("base_model", "doubtful"), settings=("split",)),
    Stage("train", ("clean", "split"), ("base_model",), settings=("train",), module="adapt"),
)
JUDGEMENT = (
    Stage("evaluate", ("clean", "split", "train")),
    Stage("report", ("clean", "split", "train", "evaluate"), _REPORT_SOURCES, ("report",)),
)
SCORE = Stage("score", sources=("reviews", "scoring_model", "opinion_tables"))


def training_stages(settings: Settings) -> list[Stage]:
    return [*(ADAPTATION if settings.train.start_from else (*PREPARATION, TRAIN)), *JUDGEMENT]


def choose(
    stages: list[Stage], only: str | None, start: str | None, force: bool
) -> dict[str, bool]:
    """The stages to go through, each with whether to rerun it even if it is cached."""
    names = [stage.name for stage in stages]
    if only and start:
        raise YingpingError("--only and --from cannot go together. Give one of them.")
    if (named := only or start) and named not in names:
        raise YingpingError(f"There is no stage {named}. The stages are {', '.join(names)}.")
    if only:
        return {only: True}
    first_forced = names.index(start) if start else 0 if force else len(names)
    return {name: place >= first_forced for place, name in enumerate(names)}


def contender_stage(classifier: str, seed: int) -> Stage:
    is_network = classifier not in ("svm", "ngrams")
    return Stage(
        f"compare-{classifier}" + (f"-{seed}" if is_network else ""),
        ("compare-test", *(_TRAIN_INPUTS if classifier != "ngrams" else ("clean", "split"))),
        sources=TRAIN.sources if is_network else (),
        settings=TRAIN.settings if is_network else (),
        module="contender",
        variant={"classifier": classifier, "seed": seed if is_network else None},
    )
