"""Items that are sorted into groups once, and reduced many times."""

from ._call import Call
from ._options import Arithmetic, Array
from ._prepared import Prepared, compress


class Groups(Prepared):
    """Puts item `i` into group `index[i]`. It checks and sorts once, and cannot be changed.

    On tensors its methods are differentiable twice over, never wait for a GPU, and work under
    `torch.compile`. They use no atomic sums, so results and gradients are the same on every run.

    Args:
        index: An integer for each item. It is copied.
        size: The number of groups. By default, one more than the largest index.
        threads: The most CPU threads to use.
        scratch_limit: The most bytes of temporary memory.

    >>> groups = zs.Groups(np.array([2, 0, 2]), size=3)
    >>> groups.reduce(np.array([1.0, 2.0, 4.0]))
    array([2., 0., 5.])
    """

    _OPERATORS = "._group_operators"

    def __init__(
        self,
        index: Array,
        *,
        size: int | None = None,
        threads: int | None = None,
        scratch_limit: int | None = None,
    ) -> None:
        call = Call("Groups", {"index": index}, threads, scratch_limit)
        (ids,) = call.arguments
        size = call.extent(ids, "size", size)
        offsets, _, order = compress(call, [ids], [size])
        self.__setstate__(((offsets, order, call.finished(call.copy(ids))), (size,)))

    @property
    def size(self) -> int:
        """The number of groups."""
        size: int = self._facts[0]
        return size

    def reduce(
        self, values: Array, *, reduce: Arithmetic = "sum", threads: int | None = None
    ) -> Array:
        """Reduces the rows of each group, with the bits of `scatter`.

        Args:
            values: A row for each item.
            reduce: `"sum"`, `"mean"`, `"min"`, `"max"` or `"prod"`. Tied extremes share a gradient.
            threads: The most CPU threads to use.

        Returns:
            A row for each group. That of an empty one is 0, or with `"prod"` 1.

        >>> zs.Groups(np.array([1, 0, 1])).reduce(np.array([5, 6, 7]), reduce="max")
        array([6, 7])
        """
        result: Array = self._work.collect(values, *self._arrays, reduce, threads)
        return result

    def softmax(self, scores: Array, *, threads: int | None = None) -> Array:
        """Normalises the exponentials of the scores within each group.

        Its bits differ between devices, as those of `exp` do.

        Args:
            scores: A row of floats for each item.
            threads: The most CPU threads to use.

        Returns:
            An array like `scores`, whose rows add up to 1 in each group.

        >>> zs.Groups(np.array([1, 0, 1])).softmax(np.array([3.0, 9.0, 3.0]))
        array([0.5, 1. , 0.5])
        """
        result: Array = self._work.softmax(scores, *self._arrays, threads)
        return result
