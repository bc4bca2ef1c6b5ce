"""zipstride-mpi writes the bytes that zipstride writes, and fails as it does.

ZIPSTRIDE_MPI_TOOL has its path.
"""

import gzip
import itertools
import os
from pathlib import Path

from harness import ToolTest, as_text, random_edges

LAUNCH = str(Path(__file__).parents[2] / "scripts/mpirun-local")
MPI_TOOL = os.environ["ZIPSTRIDE_MPI_TOOL"]
RANKS = itertools.cycle([3, 2, 5, 3, 1])
EDGES = random_edges(400, 30)
MATRIX = "%%MatrixMarket matrix coordinate real {}\n% A comment.\n90 {} 400\n"
ENTRIES = as_text((3 * r + 1, 2 * c + 1, w / 7) for r, c, w in EDGES)


class Ranks(ToolTest):
    def run_ranks(self, arguments, ranks=3, status=0):
        return self.run_tool(arguments, status, program=(LAUNCH, str(ranks), MPI_TOOL))

    def check(self, text, options="", extension="", ranks=None):
        def outcome(name, run):
            self.save("map", "")
            messages = run(f"sort in -o {name}{extension} {options}").stderr.splitlines()
            data = (self.folder / (name + extension)).read_bytes()
            warnings = sorted(line.split(": ", 1)[1] for line in messages if "warning" in line)
            data = gzip.decompress(data) if extension.endswith(".gz") else data
            return data, self.load("map"), warnings

        self.save("in", text)
        together = outcome("many", lambda line: self.run_ranks(line, ranks or next(RANKS)))
        self.assertEqual(together, outcome("one", self.run_tool))

    def test_matrices(self):
        self.check(MATRIX.format("symmetric", 90) + ENTRIES, "--coalesce mean", ".npz")
        self.check(MATRIX.format("general", 70) + ENTRIES, "--transpose --by col", ".mtx.gz")
        self.check(MATRIX.format("general", 70) + ENTRIES, "--renumber --map map")

    def test_arrays(self):
        self.check(as_text(EDGES), "--symmetrize --no-self-loops", ".npy")
        self.check((self.folder / "one.npy").read_bytes(), "--transpose")

    def test_what_only_the_last_rank_reads_holds_for_all(self):
        ids = as_text(edge[:2] for edge in EDGES)
        self.check(ids + "-5 3 a label\n", ranks=3)
        self.check(as_text(EDGES) + "1 1 0.5\n", "--coalesce sum", ranks=2)
        self.check(ids + "x 3\n", "--renumber --map map", ranks=3)

    def test_further_columns_follow_their_edges(self):
        table = as_text(((r, c, w, "x" * r) for r, c, w in EDGES), ",")
        self.check(gzip.compress(table.replace("\n", "\r\n").encode()), ranks=3)

    def test_tables_with_names_and_cells_that_span_ranks(self):
        cell = '"' + "1,2,3,4\n" * 40 + '"'
        rows = [(f"v{r}", f"v{c % 3}", w, cell if r == 5 else "=x") for r, c, w in EDGES]
        table = "source,target,n,text\n" + as_text(rows, ",")
        self.check(table, "--coalesce n:sum,text:last --keep-formulas", ".csv", ranks=5)
        self.check(
            table,
            "--bipartite --renumber --map map --coalesce count --escape-formulas",
            ".tsv",
            ranks=3,
        )

    def test_refuses_to_spill_by_name(self):
        self.save("in", "1 2\n")
        self.assertIn(
            "--max-memory", self.run_ranks("sort in -o o --max-memory 1G", status=2).stderr
        )

    def test_more_ranks_than_lines(self):
        self.check("", extension=".npz", ranks=2)
        self.check(f"{2**63 - 1} 5 a\r{-(2**63)} 0", ranks=5)
        self.check("3 2\n10 500\n500 70\n", "--renumber", ranks=5)

    def test_a_failure_on_one_rank_is_told_once_and_loses_nothing(self):
        for last_line, options, message in [
            ("1 2.5 2\n", "", "in: line 401: the target '2.5'"),
            (f"99 99 {2**62}\n" * 2, "--coalesce sum", "(99, 99) add up"),
            ("-1 0 2\n", "--to mtx", "(-1, 0) has no place"),
        ]:
            self.save("in", as_text(EDGES) + last_line)
            errors = self.run_ranks(f"sort in -o in {options}", status=1).stderr
            self.assertEqual((errors.count(message), errors.count("zipstride-mpi: ")), (1, 1))
            self.assertEqual((self.files(), self.load("in")), (["in"], as_text(EDGES) + last_line))
