"""The two ways to turn text into vectors. Neither imports its library before it is first asked."""

import json
import sys
import threading
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import Future
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Protocol

from regreen_config.models import Model
from regreen_config.settings import Settings
from regreen_llm.budget import Budget, settle
from regreen_llm.calls import Payer, Spend
from regreen_llm.loading import in_background, litellm, options_for, use_network
from regreen_llm.prices import tariff
from regreen_store.store import Store

PAYER = "knowledge base"
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "onnx/model.onnx")


class Unavailable(Exception):
    """There are no embeddings now. The message says why, for a person."""


class StillLoading(Unavailable):
    pass


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str], patience: float | None) -> Sequence[Any]:
        """A vector for each. `patience` is how long to wait for a model, from when it began to load."""


def embedder_for(store: Store, settings: Settings) -> Embedder:
    remote = settings.knowledge.remote_model
    return RemoteEmbedder(store, settings, remote) if remote else LocalEmbedder(settings)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


@lru_cache(maxsize=1)
def _model_in(folder: Path, _changed_at: int) -> Any:
    """The knowledge base and triage share one copy."""
    from fastembed.common.model_description import ModelSource, PoolingType
    from fastembed.text.text_embedding import TextEmbedding

    # fastembed's register is global and refuses a name twice, or one of its own.
    name = uuid.uuid4().hex
    dimensions = json.loads((folder / "config.json").read_bytes())["hidden_size"]
    TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), dimensions)
    return TextEmbedding(name, cache_dir=str(folder), specific_model_path=str(folder), threads=1)


class LocalEmbedder:
    def __init__(self, settings: Settings) -> None:
        self.name = settings.knowledge.local_model
        self._settings = settings
        self._lock = threading.Lock()
        self._loading: Future[Any] | None = None
        self._began = 0.0

    def needs_fetching(self) -> bool:
        return self._loading is None and self._folder_at_hand() is None

    def embed(self, texts: Sequence[str], patience: float | None) -> Sequence[Any]:
        with self._lock:
            if self._loading is None:
                self._loading, self._began = in_background(self._load), time.monotonic()
            loading = self._loading
        if patience is not None:
            patience = max(self._began + patience - time.monotonic(), 0)
        try:
            # One at a time: a batch is padded to its longest text, which on a CPU only costs.
            return list(loading.result(patience).embed(texts, batch_size=1))
        except Exception as error:
            if not loading.done():
                raise StillLoading(f"{self.name} is still being fetched") from None
            self._loading = None
            raise Unavailable(f"cannot load {self.name} (knowledge.local_model): {_first_line(error)}") from None

    def _load(self) -> Any:
        folder = self._folder()
        return _model_in(folder, (folder / _FILES[-1]).stat().st_mtime_ns)

    @property
    def _cache(self) -> Path:
        return self._settings.home.expanduser() / "models"

    def _folder_at_hand(self) -> Path | None:
        if self.name.startswith(("/", ".", "~")):
            return Path(self.name).expanduser()
        if not self._cache.exists():
            return None
        from huggingface_hub import try_to_load_from_cache

        try:
            paths = [try_to_load_from_cache(self.name, file, cache_dir=self._cache) for file in _FILES]
        except ValueError:
            return None  # The attempt to fetch it says what is wrong with the name.
        return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None

    def _folder(self) -> Path:
        use_network(self._settings.network)
        if folder := self._folder_at_hand():
            return folder
        from huggingface_hub import snapshot_download
        from huggingface_hub.errors import LocalEntryNotFoundError
        from huggingface_hub.utils.tqdm import disable_progress_bars

        if not sys.stderr.isatty():
            # They would land among the lines of our JSON log.
            disable_progress_bars()
        try:
            return Path(snapshot_download(self.name, cache_dir=self._cache, allow_patterns=list(_FILES)))
        except LocalEntryNotFoundError as error:
            raise Unavailable(f"no route to the model hub: {_first_line(_root_of(error))}") from None


def _root_of(error: Exception) -> Exception:
    return error.__cause__ if isinstance(error.__cause__, Exception) else error


class RemoteEmbedder:
    def __init__(self, store: Store, settings: Settings, model: Model) -> None:
        self.name = model.name
        self._store, self._settings, self._model = store, settings, model

    def embed(self, texts: Sequence[str], patience: float | None) -> Sequence[Any]:
        use_network(self._settings.network)
        price = tariff(self._model, self._settings.models.unknown_price)
        # No tokenizer makes more tokens than there are bytes, besides a mark at each end.
        most_tokens = sum(len(text.encode()) + 2 for text in texts)
        spent = price.of(most_tokens, 0)
        call, outcome = self._reserve(spent), "unavailable"
        # For embeddings, litellm takes `max_retries=0` to mean this default. Its repeats would pass by the caps.
        litellm().DEFAULT_MAX_RETRIES = 0
        request = partial(litellm().embedding, input=list(texts), **options_for(self._model))
        try:
            response = in_background(request).result(self._model.timeout_seconds)
            vectors = [item["embedding"] for item in sorted(response.data, key=lambda item: item["index"])]
            tokens = getattr(response.usage, "prompt_tokens", 0) or most_tokens
            spent, outcome = price.of(min(max(tokens, 1), most_tokens), 0), "answered"
        except Exception as error:
            raise Unavailable(f"{self.name} (knowledge.remote_model) failed: {_first_line(error)}") from None
        finally:
            with self._store.transaction() as transaction:
                settle(transaction, call, spent, outcome)
        return vectors

    def _reserve(self, worst: Spend) -> int:
        # An embedding serves no one incident or repository, so all of them share the caps of one repository.
        payer = Payer(incident=f"embedding {uuid.uuid4().hex}", repo=PAYER, chain="", actor=PAYER)
        with self._store.transaction() as transaction:
            budget = Budget(transaction, self._settings.models.caps, payer)
            if refusal := budget.refusal(worst):
                raise Unavailable(refusal)
            return budget.reserve(self.name, worst)
