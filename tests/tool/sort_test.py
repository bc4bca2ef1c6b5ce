"""The options of `zipstride sort`, against answers worked out in Python."""

import gzip
import re

from harness import ToolTest, as_text, by_ids, random_edges, runs_of

EDGES = random_edges(600, 20)
TEXT = as_text(EDGES)
MATRIX = "%%MatrixMarket matrix coordinate {} general\n"


class Sort(ToolTest):
    def test_is_stable_in_both_orders(self):
        self.assertEqual(self.sort(TEXT), as_text(by_ids(EDGES)))
        by_column = sorted(EDGES, key=lambda edge: (edge[1], edge[0]))
        self.assertEqual(self.sort(TEXT, "--by col --threads 3"), as_text(by_column))

    def test_reports_in_one_line(self):
        self.save("in", TEXT)
        report = self.run_tool("sort in --backend host --threads 1").stderr
        self.assertRegex(report, r"\Azipstride: 600 entries sorted on host \(CPU, 1 thread\).*\n\Z")

    def test_cuda_works_exactly_where_auto_picks_it(self):
        self.save("in", TEXT)
        if "on cuda" in self.run_tool("sort in").stderr:
            self.assertEqual(self.sort(TEXT, "--backend cuda"), as_text(by_ids(EDGES)))
        else:
            self.assertIn("needs a GPU", self.refusal(TEXT, "--backend cuda"))

    def test_coalesces_with_every_reducer(self):
        reducers = {"sum": sum, "min": min, "max": max, "mean": lambda run: sum(run) / len(run)}
        reducers |= {"first": lambda run: run[0], "last": lambda run: run[-1]}
        for name, reduce in reducers.items():
            with self.subTest(name):
                lines = self.sort(TEXT, f"--coalesce {name}").splitlines()
                expected = [(*edge, reduce(run)) for edge, run in runs_of(EDGES)]
                self.assertEqual([tuple(map(float, line.split())) for line in lines], expected)

    def test_refuses_a_sum_that_overflows(self):
        big = 2**62
        fits = as_text([(1, 2, big), (1, 2, big), (1, 2, -big)])
        self.assertEqual(self.sort(fits, "--coalesce sum"), f"1 2 {big}\n")
        self.assertIn("(1, 2) add up", self.refusal(as_text([(1, 2, big)] * 2), "--coalesce sum"))

    def test_merges_complex_values(self):
        matrix = MATRIX.format("complex") + "2 2 2\n1 2 1 -4\n1 2 2 1\n"
        self.assertEqual(self.sort(matrix, "--coalesce mean --to edges"), "1 2 1.5 -1.5\n")
        self.assertIn("no minimum", self.refusal(matrix, "--coalesce min"))

    def test_symmetrizes_and_counts_a_self_loop_once(self):
        both = [e for r, c, w in EDGES for e in {(r, c, w), (c, r, w)}]
        expected = [(*edge, sum(run)) for edge, run in runs_of(both)]
        self.assertEqual(self.sort(TEXT, "--symmetrize --coalesce sum"), as_text(expected))
        self.assertEqual(self.sort("2 1 5\n1 2 5.0\n", "--symmetrize"), "1 2 5\n2 1 5\n")
        self.assertIn("'5' and '7'", self.refusal("1 2 5\n2 1 7\n", "--symmetrize --to mtx"))
        self.assertIn("square", self.refusal(MATRIX.format("real") + "2 3 0\n", "--symmetrize"))

    def test_transposes_and_drops_self_loops(self):
        expected = by_ids((c, r, w) for r, c, w in EDGES if r != c)
        self.assertEqual(self.sort(TEXT, "--transpose --no-self-loops"), as_text(expected))
        banner = MATRIX.format("real")
        self.assertEqual(
            self.sort(banner + "2 3 1\n1 3 0.1\n", "--transpose"), banner + "3 2 1\n3 1 0.1\n"
        )

    def test_further_columns_travel_unchanged(self):
        text = "5,1,1.50,New York\n-3,9\n5,1,007\n"
        self.assertEqual(self.sort(text), '-3 9\n5 1 1.50 "New York"\n5 1 007\n')
        self.assertEqual(self.sort(text, "--coalesce last"), "-3 9\n5 1 007\n")

    def test_picks_columns_and_skips_lines(self):
        table = "2\nday;to;from;km\nmon;1;2;3\ntue;1;2;4\n"
        options = "--skip-lines 1 --columns from,to,km --coalesce sum"
        self.assertEqual(self.sort(table, options), "2 1 7\n")

    def test_renumbers_ids(self):
        low, high = -(2**63), 2**63 - 1
        self.assertEqual(self.sort(f"{high} 4\n{low} 4\n", "--renumber --map map"), "0 1\n2 1\n")
        self.assertEqual(self.load("map"), f"0 {low}\n1 4\n2 {high}\n")

    def test_renumbers_rows_and_columns_of_a_rectangle_apart(self):
        banner = MATRIX.format("pattern")
        result = self.sort(banner + "9 7 2\n8 5\n3 5\n", "--renumber --map map")
        self.assertEqual(result, banner + "2 1 2\n1 1\n2 1\n")
        self.assertEqual(self.load("map"), "1 3 row\n2 8 row\n1 5 col\n")

    def test_renumbers_names(self):
        text = "source,target\nOslo,Le Havre\nBergen,Oslo\n"
        self.assertIn("--renumber", self.refusal(text, "--to mtx"))
        self.assertEqual(self.sort(text, "--renumber --map map"), "0 2\n2 1\n")
        self.assertEqual(self.load("map"), '0 Bergen\n1 "Le Havre"\n2 Oslo\n')

    def test_format_follows_the_option_then_the_name_then_the_input(self):
        matrix = MATRIX.format("pattern") + "2 2 1\n2 1\n"
        self.assertEqual(self.sort(matrix), matrix)
        for name, options, expected in [
            ("a.txt", "", "2 1\n"),
            ("b.data", "", matrix),
            ("c.txt", "--to mtx", matrix),
        ]:
            self.sort(matrix, f"-o {name} {options}")
            self.assertEqual(self.load(name), expected)
        self.assertEqual(self.sort("1 0\n", "--to mtx"), matrix)

    def test_reads_and_writes_gzip_and_standard_input(self):
        self.sort(gzip.compress(TEXT.encode()), "-o out.txt.gz")
        with gzip.open(self.folder / "out.txt.gz", "rt") as result:
            self.assertEqual(result.read(), as_text(by_ids(EDGES)))
        self.assertEqual(self.run_tool("sort -", input=TEXT).stdout, as_text(by_ids(EDGES)))

    def test_too_small_a_memory_limit_names_the_least_that_works(self):
        text = as_text(random_edges(20_000, 1000))
        for options in ["", "--no-self-loops --symmetrize --coalesce sum", "--renumber"]:
            message = self.refusal(text, f"{options} --memory-limit 1K")
            least = int(re.search(r"--memory-limit is 1024 bytes.* at least (\d+)", message)[1])
            self.assertIn(str(least), self.refusal(text, f"{options} --memory-limit {least - 1}"))
            limited = self.sort(text, f"{options} --memory-limit {least}")
            self.assertEqual(limited, self.sort(text, options))

    def test_help_has_examples_and_misuse_exits_with_2(self):
        self.assertIn("zipstride sort graph.mtx", self.run_tool("--help").stdout)
        for options in ["--to pdf", "--map m", "--by col --to csr", "--renumber --map in"]:
            self.assertIn("zipstride: ", self.run_tool(f"sort in {options}", status=2).stderr)
