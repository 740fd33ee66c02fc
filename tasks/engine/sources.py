"""What stages read from outside the artifact store. Each is read once, for its key and its use."""

import json
import tomllib
import zlib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from storage.artifacts import ArtifactStore, digest_of
from storage.corrections import Corrections
from storage.models import ModelRegistry, model_id
from storage.settings import Settings
from storage.workspace import Workspace
from tasks.engine.code import version
from yingping.core import folders
from yingping.core.errors import YingpingError
from yingping.core.folders import BUNDLED, CURRENT
from yingping.render import TEMPLATES
from yingping.text.word_lists import read_word_list

if TYPE_CHECKING:
    import pyarrow as pa

    from storage.reviews.snapshot import Snapshot
    from yingping.parser.reader import Reader
    from yingping.summary.corrections import Correction


class Sources:
    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._workspace = workspace
        self._settings = settings
        self._digests: dict[str, str] = {}

    def digest(self, name: str) -> str:
        if name not in self._digests:
            self._digests[name] = self._digest(name)
        return self._digests[name]

    def _digest(self, name: str) -> str:
        match name:
            case "reviews":
                return self.reviews.fingerprint()
            case "parser":
                return _parser_digest(self.parser)
            case "characters":
                return _parser_digest(folders.BUNDLED_PARSER)
            case "encoder" | "teacher_encoder":
                encoder = getattr(self, name)
                return _pretrained_digest(encoder, "transformers") if encoder else ""
            case "base_model" | "scoring_model":
                folder = getattr(self, name)
                return model_id(folder) if folder else ""
            case "bundled_tables":
                # The bundled model's networks find all topics, and it may read the texts too.
                return digest_of([model_id(folders.BUNDLED_MODEL), self.digest("lexicon")])
            case "trained_models":
                # Keep these out of the key: a split stays valid for the model that it trained.
                return ""
            case "report_templates":
                return digest_of(folders.file_digests(TEMPLATES))
            case "lexicon":
                return digest_of(folders.file_digests(folders.BUNDLED_THEMES))
            case "corrections":
                return digest_of(repr(self.corrections))
            case "arrivals":
                snapshot = self.reviews
                facts = snapshot.collected.to_numpy().tobytes() + snapshot.in_newest_first.tobytes()
                return digest_of([self.digest("reviews"), zlib.crc32(facts)])
            case _:
                return digest_of(getattr(self, name))

    @cached_property
    def reviews(self) -> "Snapshot":
        """A snapshot of the reviews. Those that a crawl adds during a run wait for the next."""
        from storage.reviews import ReviewStore

        return ReviewStore(self._workspace).snapshot()

    @cached_property
    def arrivals(self) -> "pa.Table":
        """Each review's id, and then the columns of `Arrivals`."""
        import pyarrow as pa

        snapshot, reviews = self.reviews, self.reviews.table
        is_long, is_listed = reviews["kind"].to_numpy() == "long", reviews["listing"].is_valid()
        columns = [snapshot.ids, snapshot.collected, is_long, snapshot.in_newest_first, is_listed]
        return pa.table(columns, ["id", "collected", "is_long", "is_from_newest", "is_listed"])

    @cached_property
    def corrections(self) -> "dict[str | None, list[Correction]]":
        return Corrections.load(self._workspace).by_film(self.reviews.aliases)

    @cached_property
    def verdicts(self) -> dict[str, str]:
        """The grades that a user has given single reviews, by id."""
        return Corrections.load(self._workspace).verdicts()

    def require_reviews(self) -> None:
        if not len(self.reviews.ids):
            raise YingpingError(
                f"The workspace {self._workspace.root} holds no reviews. Add some with "
                "`yingping import FILE` or `yingping crawl FILM`, or try `yingping demo`."
            )

    def reader(self) -> "Reader":
        """Make a reader with the parser and word lists that the settings name."""
        from yingping.parser.reader import Reader

        named = Sources(self._workspace, Settings(text=self._settings.text))
        return Reader(named.parser, named.dictionary, named.stop_words)

    @cached_property
    def _base_reader(self) -> "Reader | None":
        """The base model's reader, since that model knows only the words and pairs it gives."""
        from yingping.parser.reader import Reader

        return Reader.load(self.base_model) if self.base_model else None

    @property
    def parser(self) -> Path | str:
        if self._base_reader:
            return self._base_reader.parser_source
        chosen = self._settings.text.parser or BUNDLED
        if name := folders.ltp_model(chosen):
            return f"ltp:{name}"
        return folders.BUNDLED_PARSER if chosen == BUNDLED else Path(chosen)

    @cached_property
    def dictionary(self) -> list[str]:
        if self._base_reader:
            return list(self._base_reader.segmenter.dictionary)
        path = self._settings.text.dictionary
        return _word_list(Path(path), "text.dictionary") if path else []

    @cached_property
    def stop_words(self) -> list[str]:
        if self._base_reader:
            return sorted(self._base_reader.stop_words)
        path = self._settings.text.stop_words or folders.STOP_WORDS
        return _word_list(Path(path), "text.stop_words")

    @property
    def encoder(self) -> str | None:
        return self._settings.vectors.encoder

    @property
    def teacher_encoder(self) -> str | None:
        return self._settings.teacher.encoder

    @property
    def teacher_reviews(self) -> int:
        """This setting is a source, so that the paths in its section stay out of the key."""
        return self._settings.teacher.reviews

    @cached_property
    def clause_labels(self) -> str:
        path = self._settings.teacher.clauses
        return _text(Path(path), "teacher.clauses") if path else ""

    @cached_property
    def target_labels(self) -> str:
        path = self._settings.teacher.targets
        return _text(Path(path), "teacher.targets") if path else ""

    @cached_property
    def sentences(self) -> str:
        return folders.SENTENCES.read_text(encoding="utf-8")

    @property
    def doubtful(self) -> list[str]:
        """This setting is a source, so that the other `train` settings do not rerun the split."""
        return sorted(self._settings.train.doubtful)

    @cached_property
    def base_model(self) -> Path | None:
        if not (chosen := self._settings.train.start_from):
            return None
        registry = ModelRegistry(self._workspace)
        return registry.choose(registry.origin_of_current() if chosen == CURRENT else chosen)

    @cached_property
    def scoring_model(self) -> Path:
        """The current model, unless another is assigned here."""
        return ModelRegistry(self._workspace).choose()

    @cached_property
    def training_figures(self) -> dict[str, Any] | None:
        """The figures of the run that trained the scoring model, if it ran in this workspace."""
        path = self._workspace.training_report(model_id(self.scoring_model)).with_suffix(".json")
        try:
            return dict(json.loads(path.read_bytes())) if path.exists() else None
        except ValueError:
            raise YingpingError(f"{path} is damaged. Delete it, and try again.") from None

    @cached_property
    def aspects(self) -> dict[str, Any]:
        """The user's changes to the grouping of targets."""
        path = self._settings.opinions.aspects
        try:
            return tomllib.loads(_text(Path(path), "opinions.aspects")) if path else {}
        except tomllib.TOMLDecodeError as error:
            raise YingpingError(
                f"{path}, in opinions.aspects, is not valid TOML: {error}. Write lines such as "
                '"动作" = ["打斗", "武戏"], with quotes around Chinese names.'
            ) from None

    @cached_property
    def comparisons(self) -> dict[str, Any]:
        """For each split, the latest table that `compare` made with the current settings."""
        train = self._settings.train.model_dump(
            mode="json", exclude={"model", "seed", "start_from"}
        )
        found: dict[str, Any] = {}
        for table in ArtifactStore(self._workspace).recent("compare"):
            made = table.recipe["option"]
            if all(made.get(f"train.{name}", value) == value for name, value in train.items()):
                found.setdefault(made.get("split", ""), table.summary)
        return found

    @property
    def trained_models(self) -> list[Path]:
        """The workspace's current model, which a new one must beat, and any base model."""
        registry = ModelRegistry(self._workspace)
        current = registry.index().current
        own = (
            [registry.folder(current)] if current != BUNDLED and registry.is_whole(current) else []
        )
        return [*own, self.base_model] if self.base_model else own


def _parser_digest(parser: Path | str) -> str:
    if isinstance(parser, Path):
        return digest_of(folders.read_description(parser, "parser"))
    return _pretrained_digest(folders.ltp_model(parser) or "", "ltp", "ltp-core", "transformers")


def _pretrained_digest(model: str, *libraries: str) -> str:
    """Hash a model's folder or its name on a hub, and the versions of its libraries."""
    content = folders.file_digests(Path(model)) if Path(model).is_dir() else model
    return digest_of([content, *map(version, libraries)])


def _word_list(path: Path, setting: str) -> list[str]:
    return read_word_list(_text(path, setting))


def _text(path: Path, setting: str) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise YingpingError(
            f"{setting} names {path}, which cannot be read: {error.strerror}. Check the path."
        ) from None
    except UnicodeDecodeError:
        raise YingpingError(f"{path}, in {setting}, is not UTF-8. Save it as UTF-8.") from None
