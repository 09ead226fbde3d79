"""Embed questions and waiting cases. Vectors of two models are never compared, and no transaction is open meanwhile."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import bindparam, delete, func, insert, or_, select
from sqlalchemy.orm import Session

from regreen_knowledge.cases import LOCK
from regreen_knowledge.embedders import Embedder, StillLoading, Unavailable
from regreen_knowledge.lists import Lookup
from regreen_knowledge.nearest import Nearest, Vectors, sketch_of
from regreen_knowledge.shelves import Scope
from regreen_store.case_tables import NO_SPACE, CaseRow, EntryRow, SpaceRow, VectorRow
from regreen_store.store import Store

MAX_CHARACTERS = 600
BATCH = 31
PAUSE_SECONDS = 600

# It goes along with every call: a name at a gateway, or a folder, can come to mean another model at any time.
_LANDMARK = "The nightly build broke because a certificate had expired."
_SAME_MODEL = 0.99
# Models differ in how alike they find unrelated texts, the more so in a script that they were not trained on.
# How close a question is to these, the few closest aside, is what counts as not close at all.
_UNRELATED = (
    "AssertionError: expected the basket's total to be 12, got 13",
    "src/parser.c:88: error: implicit declaration of function 'peek'",
    "Could not resolve dependency: no matching version of left-pad",
    "dial tcp: lookup mirror.internal: no such host",
    "Code style issues found in two files. Run the formatter.",
    "403 Forbidden: this token may not push to the registry",
    "The container was killed after running out of memory",
    "The pull request's title must name a ticket",
    "单元测试断言不成立\uff0c订单金额与预期不符",
    "依赖下载超时\uff0c镜像仓库无法连接",
    "磁盘空间不足\uff0c无法写入缓存",
    "访问令牌已过期\uff0c没有推送权限",
    "代码格式检查未通过\uff0c请重新格式化",
)
_CLOSEST_ASIDE = 2
_VECTORS = Lookup(select(VectorRow.entry, VectorRow.space, VectorRow.vector), VectorRow.entry)
# Two ranges can use the index, and `!=` cannot.
_WAITS = or_(VectorRow.space < bindparam("space"), VectorRow.space > bindparam("space"))
_WAITING = select(VectorRow.entry).where(_WAITS).limit(bindparam("most"))
_WAITING_ON_SHELVES = Lookup(_WAITING, VectorRow.shelf)


def gist(*parts: str) -> str:
    """What is embedded of a case or a question. Small models make little of more."""
    return "\n".join(filter(None, parts))[:MAX_CHARACTERS] or "-"


def _packed(vector: Vectors) -> bytes:
    return vector.astype("<f2").tobytes()


def _unpacked(packed: bytes) -> Vectors:
    return np.frombuffer(packed, "<f2").astype(np.float32)


@dataclass(frozen=True)
class Embedded:
    """A question's vector."""

    space: int
    vector: Vectors
    unrelated: float
    """The cosine that means no likeness at all."""
    nearest: Nearest

    def closeness(self, session: Session, scope: Scope, among: Sequence[int], most: int) -> dict[int, float]:
        closeness, gone = self._look(session, scope, among, most)
        if gone:
            after_pruning = len(gone) > most // 2
            self.nearest.forget(session, gone, and_all_others=after_pruning)
            if after_pruning:
                closeness, _ = self._look(session, scope, among, most)
        return closeness

    def _look(
        self, session: Session, scope: Scope, among: Sequence[int], most: int
    ) -> tuple[dict[int, float], set[int]]:
        near = self.nearest.entries(session, self.space, sketch_of(self.vector), scope, most)
        rows = _VECTORS.rows(session, {*near, *among})
        stored = {entry: vector for entry, space, vector in rows if space == self.space and vector}
        vectors = _unpacked(b"".join(stored.values())).reshape(len(stored), len(self.vector))
        cosines = np.einsum("nd,d->n", vectors, self.vector)
        scaled = np.clip((cosines - self.unrelated) / max(1 - self.unrelated, 0.01), 0, 1)
        return dict(zip(stored, scaled.tolist(), strict=True)), set(near) - stored.keys()


class Meanings:
    """Its calls raise `Unavailable`. After a failure they do so at once for a while, without trying."""

    def __init__(self, store: Store, embedder: Embedder) -> None:
        self._store, self._embedder = store, embedder
        self._nearest = Nearest()
        self._spaces: list[SpaceRow] = []
        self._unrelated: dict[int, Vectors] = {}
        self._failure, self._paused_until = "", 0.0

    def of_question(self, summary: str, evidence: str, patience: float | None) -> Embedded:
        space, [vector] = self._embed([gist(summary, evidence)], patience)
        if space not in self._unrelated:
            self._unrelated[space] = self.embed_in(space, _UNRELATED)
        cosines = np.sort(np.einsum("nd,d->n", self._unrelated[space], vector))
        return Embedded(space, vector, max(float(cosines[-1 - _CLOSEST_ASIDE]), 0), self._nearest)

    def space(self, patience: float | None = None) -> int:
        return self._embed([], patience)[0]

    def has_waiting(self, space: int, scope: Scope) -> bool:
        with self._store.reading() as session:
            return bool(_waiting(session, space, scope, 1))

    def embed_waiting(self, space: int, scope: Scope | None = None) -> int:
        """Embed one batch of the entries that have no vector of this model, and tell how many it held."""
        with self._store.reading() as session:
            entries = _waiting(session, space, scope, BATCH)
            if not entries:
                return 0
            texts = (
                func.substr(text, 1, 10 * MAX_CHARACTERS) for text in (CaseRow.summary, CaseRow.cause, CaseRow.evidence)
            )
            query = select(EntryRow.id, *texts).join(CaseRow, CaseRow.id == EntryRow.newest_case)
            rows = session.execute(query.where(EntryRow.id.in_(entries))).all()
        # A secret that was added to the settings since the case was stored is still in its text.
        vectors = self.embed_in(space, [gist(*map(self._store.redact, row[1:])) for row in rows])
        keep_vectors(self._store, space, {row.id: vector for row, vector in zip(rows, vectors, strict=True)})
        return len(rows)

    def embed_in(self, space: int, texts: Sequence[str]) -> Vectors:
        their_space, vectors = self._embed(texts, None)
        if their_space != space:
            raise Unavailable(f"{self._embedder.name} did not give the same text the same vector twice")
        return vectors

    def _embed(self, texts: Sequence[str], patience: float | None) -> tuple[int, Vectors]:
        if time.monotonic() < self._paused_until:
            raise Unavailable(self._failure)
        try:
            vectors = unit_vectors(self._embedder, [_LANDMARK, *texts], patience)
        except StillLoading:
            raise
        except Unavailable as error:
            self._failure, self._paused_until = self._store.redact(str(error))[:400], time.monotonic() + PAUSE_SECONDS
            raise Unavailable(self._failure) from None
        return self._space_of(vectors[0]), vectors[1:]

    def _space_of(self, landmark: Vectors) -> int:
        name = self._embedder.name
        if space := _among(self._spaces, name, landmark):
            return space
        with self._store.transaction() as transaction:
            transaction.lock(LOCK)
            spaces = list(transaction.session.scalars(select(SpaceRow).order_by(SpaceRow.id)))
            if not _among(spaces, name, landmark):
                spaces.append(SpaceRow(model=name, landmark=_packed(landmark)))
                transaction.session.add(spaces[-1])
        self._spaces = spaces
        return _among(spaces, name, landmark)


def unit_vectors(embedder: Embedder, texts: Sequence[str], patience: float | None = None) -> Vectors:
    answer = embedder.embed(texts, patience)
    try:
        vectors = np.array(answer, np.float32)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    except (TypeError, ValueError):
        lengths = vectors = np.zeros(0, np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not (np.isfinite(lengths) & (lengths > 0)).all():
        raise Unavailable(f"{embedder.name} did not answer with one vector for each text")
    normalised: Vectors = vectors / lengths
    return normalised


def _waiting(session: Session, space: int, scope: Scope | None, most: int) -> list[int]:
    if scope is None or scope.is_everything:
        return list(session.connection().scalars(_WAITING, {"space": space, "most": most}))
    return [row.entry for row in _WAITING_ON_SHELVES.rows(session, scope.shelves, space=space, most=most)]


def _among(spaces: Sequence[SpaceRow], name: str, landmark: Vectors) -> int:
    known = ((space.id, _unpacked(space.landmark)) for space in spaces if space.model == name)
    return next((space for space, its in known if len(its) == len(landmark) and its @ landmark > _SAME_MODEL), NO_SPACE)


def keep_vectors(store: Store, space: int, vectors: dict[int, Vectors]) -> None:
    values = {entry: {"sketch": sketch_of(vector), "vector": _packed(vector)} for entry, vector in vectors.items()}
    with store.transaction() as transaction:
        transaction.lock(LOCK)
        # An entry that was pruned or embedded meanwhile has no waiting row, and gets no new one.
        waiting = delete(VectorRow).where(VectorRow.entry.in_(values), VectorRow.space != space)
        replaced = transaction.session.execute(waiting.returning(VectorRow.entry, VectorRow.shelf)).all()
        if rows := [{"entry": entry, "shelf": shelf, "space": space, **values[entry]} for entry, shelf in replaced]:
            transaction.session.execute(insert(VectorRow), rows)
