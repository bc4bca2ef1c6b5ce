import enum
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

version: str
built_with_cuda: bool
HOST: int

class Argument:
    def __init__(self, array: object, exported: object, name: str, as_bytes: bool, /) -> None: ...
    @property
    def owner(self) -> Any: ...
    @property
    def dtype(self) -> Any: ...
    @property
    def name(self) -> str: ...
    @property
    def device(self) -> int: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def largest(self) -> int: ...
    @property
    def holds_bools(self) -> bool: ...
    def __len__(self) -> int: ...
    def select(self, index: int, /) -> Argument: ...
    def first(self, count: int, axis: int, /) -> Argument: ...
    def ask_for_huge_pages(self) -> None: ...

class Executor:
    def __init__(
        self,
        call: str,
        device: int,
        stream: int,
        threads: int,
        limit: int | None,
        allocate: Callable[[int], Argument] | None,
        /,
    ) -> None: ...

class Reducer(enum.Enum):
    sum = ...
    prod = ...
    min = ...
    max = ...
    mean = ...
    first = ...
    last = ...
    argmin = ...
    argmax = ...

class SelfLoops(enum.Enum):
    keep = ...
    mirror = ...
    remove = ...

_Arguments: TypeAlias = Sequence[Argument]

def is_writable(exported: object, /) -> bool: ...
def copy(executor: Executor, source: Argument, out: Argument, /) -> None: ...
def require_separate(executor: Executor, read: _Arguments, written: _Arguments, /) -> None: ...
def sort(
    executor: Executor,
    keys: _Arguments,
    payloads: _Arguments,
    descending: bool,
    permutation: Argument | None,
    keep_keys: bool,
    /,
) -> None: ...
def sort_ids(
    executor: Executor,
    ids: _Arguments,
    extents: Sequence[int],
    ordering_count: int,
    payloads: _Arguments,
    permutation: Argument | None,
    /,
) -> None: ...
def sort_lanes(
    executor: Executor,
    keys: Argument,
    axis: int,
    descending: bool,
    values: Argument | None,
    numbers: bool,
    /,
) -> None: ...
def sort_segments(
    executor: Executor,
    keys: _Arguments,
    payloads: _Arguments,
    offsets: Argument,
    descending: bool,
    /,
) -> None: ...
def is_sorted(executor: Executor, keys: _Arguments, descending: bool, /) -> bool: ...
def find_extents(executor: Executor, ids: _Arguments, /) -> list[int]: ...
def coalesce(
    executor: Executor,
    ids: _Arguments,
    extents: Sequence[int],
    payloads: _Arguments,
    reducers: Sequence[Reducer],
    counts: Argument | None,
    entry_map: Argument | None,
    /,
) -> int: ...
def symmetrize(
    executor: Executor,
    ids: _Arguments,
    extent: int,
    payloads: _Arguments,
    reducers: Sequence[Reducer],
    loops: SelfLoops,
    ids_out: _Arguments,
    payloads_out: _Arguments,
    entry_map: Argument | None,
    /,
) -> int: ...
def filter(
    executor: Executor, ids: _Arguments, payloads: _Arguments, mask: Argument | None, /
) -> int: ...
def compress(
    executor: Executor,
    ids: _Arguments,
    extents: Sequence[int],
    source: Argument | None,
    payloads: _Arguments,
    offsets: Argument,
    indices: Argument,
    payloads_out: _Arguments,
    /,
) -> None: ...
def expand(
    executor: Executor,
    offsets: Argument,
    indices: Argument,
    columns: int,
    payloads: _Arguments,
    rows: Argument,
    cols: Argument,
    payloads_out: _Arguments,
    /,
) -> None: ...
def offsets(executor: Executor, rows: Argument, offsets: Argument, /) -> None: ...
def degrees(executor: Executor, ids: Argument, counts: Argument, /) -> None: ...
def is_coalesced(executor: Executor, ids: _Arguments, extents: Sequence[int], /) -> bool: ...
def renumber(
    executor: Executor, ids: _Arguments, new_ids: _Arguments, original: Argument, /
) -> int: ...
def reduce_segments(
    executor: Executor,
    values: Argument,
    offsets: Argument,
    reducer: Reducer,
    if_empty: float,
    out: Argument,
    /,
) -> None: ...
def reduce_runs(
    executor: Executor,
    keys: _Arguments,
    values: Argument,
    reducer: Reducer,
    keys_out: _Arguments,
    out: Argument,
    /,
) -> int: ...
def scatter(
    executor: Executor,
    values: Argument,
    indices: Argument,
    reducer: Reducer,
    if_empty: float | None,
    out: Argument,
    /,
) -> None: ...
def find_edges(
    executor: Executor,
    graph: _Arguments,
    extents: Sequence[int],
    u: Argument,
    v: Argument,
    positions: Argument,
    /,
) -> None: ...
def merge(
    executor: Executor,
    a: _Arguments,
    b: _Arguments,
    extents: Sequence[int],
    reducers: Sequence[Reducer],
    out: _Arguments,
    /,
) -> int: ...
def difference(
    executor: Executor, a: _Arguments, b: _Arguments, extents: Sequence[int], out: _Arguments, /
) -> int: ...
def subgraph(
    executor: Executor,
    graph: _Arguments,
    extents: Sequence[int],
    vertices: Argument,
    relabels: bool,
    out: _Arguments,
    positions: Argument | None,
    /,
) -> int: ...
def top_k(
    executor: Executor,
    matrix: _Arguments,
    scores: Argument,
    k: int,
    out: _Arguments,
    positions: Argument | None,
    /,
) -> int: ...
def count_sample(executor: Executor, matrix: _Arguments, rows: Argument, fanout: int, /) -> int: ...
def sample(
    executor: Executor,
    matrix: _Arguments,
    rows: Argument,
    fanout: int,
    seed: int,
    out: _Arguments,
    positions: Argument | None,
    /,
) -> None: ...
