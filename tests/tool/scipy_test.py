"""Files that NumPy and SciPy write go through the tool, and they load what it writes."""

import itertools
import zipfile

from harness import ToolTest
from packages import need

np, pd, io, sparse = map(need, ["numpy", "pandas", "scipy.io", "scipy.sparse"])
RANDOM = np.random.default_rng(1)
IDS = RANDOM.integers(0, 100, (2, 300))
SORTED = IDS[:, np.lexsort(IDS[::-1])]


class WithSciPy(ToolTest):
    def test_npy_in_every_layout_version_and_type(self):
        types = itertools.cycle(
            ["<i8", ">i4", "<u2", "i1", ">u8", "<f8", "<f4", "u1", ">i2", "<u4"]
        )
        for by_edge, order, version in itertools.product([False, True], "CF", [1, 2, 3]):
            array = np.array(IDS.T if by_edge else IDS, dtype=next(types), order=order)
            with self.subTest(shape=array.shape, order=order, version=version, type=array.dtype):
                with open(self.folder / "in.npy", "wb") as file:
                    np.lib.format.write_array(file, array, (version, 0))
                self.run_tool("sort in.npy -o out.npy")
                result = np.load(self.folder / "out.npy")
                np.testing.assert_array_equal(result, SORTED.T if by_edge else SORTED, strict=True)

    def test_npy_to_and_from_text(self):
        np.savetxt(self.folder / "in.txt", IDS.T, header="source target")
        self.run_tool("sort in.txt -o out.npy")
        np.testing.assert_array_equal(np.load(self.folder / "out.npy"), SORTED)
        np.save(self.folder / "in.npy", IDS)
        self.run_tool("sort in.npy -o out.txt")
        np.testing.assert_array_equal(np.loadtxt(self.folder / "out.txt").T, SORTED)

    def test_sparse_archives_in_every_layout(self):
        dense = RANDOM.integers(0, 3, (40, 7)) * RANDOM.integers(0, 2, (40, 1))
        types = itertools.cycle([np.float32, bool, np.complex64, np.int16, np.uint64, float])
        for layout, compressed in itertools.product(["csr", "csc", "coo"], [False, True]):
            matrix = sparse.coo_array(dense.astype(next(types))).asformat(layout)
            sparse.save_npz(self.folder / "in.npz", matrix, compressed)
            self.run_tool("sort in.npz -o out.npz")
            self.run_tool("sort out.npz -o out.mtx")
            np.testing.assert_array_equal(
                io.mmread(self.folder / "out.mtx").toarray(), matrix.toarray()
            )
        data = bytearray((self.folder / "out.npz").read_bytes())
        data[data.index(b"data.npy") + 200] ^= 1
        (self.folder / "out.npz").write_bytes(data)
        self.assertIn("damaged", self.run_tool("info out.npz", status=1).stderr)
        sparse.save_npz(self.folder / "in.npz", matrix.todia())
        self.assertIn("tocsr()", self.run_tool("info in.npz", status=1).stderr)

    def test_integers_from_2_to_the_63(self):
        self.sort(f"0 1 {2**64 - 1}\n", "-o out.mtx")
        self.assertEqual(io.mmread(self.folder / "out.mtx").data.tolist(), [2**64 - 1])

    def test_pandas_reads_its_frames_back(self):
        frame = pd.DataFrame(
            {"place": ["Lyon, FR", None, 'a "b"\nc'], "target": [1, 3, 1], "source": [2, 0, 1]}
        )
        for name, separator in [("f.csv", ","), ("f.tsv", "\t")]:
            frame.to_csv(self.folder / name, sep=separator)
            self.run_tool(f"sort {name} -o {name}")
            result = pd.read_csv(self.folder / name, sep=separator, index_col=0)
            pd.testing.assert_frame_equal(result, frame.sort_values("source"))

    def test_no_edges(self):
        np.save(self.folder / "in.npy", np.empty((0, 2), int))
        self.run_tool("sort in.npy -o out.npy")
        self.assertEqual(np.load(self.folder / "out.npy").shape, (0, 2))
        self.run_tool("sort in.npy -o out.npz")
        self.assertEqual(sparse.load_npz(self.folder / "out.npz").shape, (0, 0))

    def test_matrices_of_every_field_and_symmetry(self):
        real, whole = RANDOM.normal(size=300), RANDOM.integers(-(2**50), 2**50, 300)
        square = [sparse.csr_array((v, IDS), (100, 100)) for v in (real, whole, real * (1 + 3j))]
        for symmetry, matrix in [
            ("general", sparse.csr_array((real, IDS), (120, 101))),
            ("symmetric", square[0] + square[0].T),
            ("skew-symmetric", square[1] - square[1].T),
            ("hermitian", square[2] + square[2].T.conj()),
        ]:
            with self.subTest(symmetry):
                io.mmwrite(self.folder / "in.mtx", matrix, symmetry=symmetry)
                self.run_tool("sort in.mtx -o out.npz")
                self.assertIsNone(zipfile.ZipFile(self.folder / "out.npz").testzip())
                self.assert_same(sparse.load_npz(self.folder / "out.npz"), matrix)
                self.run_tool("sort in.mtx --transpose -o out.mtx.gz")
                self.assert_same(io.mmread(self.folder / "out.mtx.gz").tocsr(), matrix.T.tocsr())

    def test_csr_keeps_duplicates_unless_asked(self):
        np.save(self.folder / "in.npy", IDS // 10)
        self.run_tool("sort in.npy --to csr -o out.npz")
        result = sparse.load_npz(self.folder / "out.npz")
        self.assertEqual(result.nnz, 300)
        result.sum_duplicates()
        self.assert_same(result, sparse.csr_array((np.ones(300), IDS // 10)))

    def assert_same(self, result, expected):
        self.assertEqual((result.shape, result.dtype), (expected.shape, expected.dtype))
        expected.sort_indices()
        for part in ("indptr", "indices", "data"):
            np.testing.assert_array_equal(getattr(result, part), getattr(expected, part))
