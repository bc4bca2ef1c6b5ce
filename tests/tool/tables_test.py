"""Tables keep their header, column order, cells and names. Python's csv module reads them back."""

import csv
import io
import random

from harness import ToolTest, as_text, random_edges, runs_of

AWKWARD = [
    "",
    " ",
    " a",
    "b ",
    'say "hi"',
    '"',
    "1,500",
    "x;y",
    "#1",
    "{'a': 1}",
    "{",
    "}",
    "é",
    "a\tb",
]
AWKWARD += ["two\nlines", "cr\r\nlf", "\n", "007", "1.50"]
NAMES = [
    "#tag",
    "# a",
    "%",
    "007",
    "+7",
    "12e3",
    "7.0",
    "1.5",
    " a",
    "b ",
    "x;y",
    "a|b",
    "a,b",
    ";",
]
NAMES += [
    '"',
    'q"',
    "a b",
    "1 2",
    "a\tb",
    "two\nlines",
    "=1+1",
    "NA",
    "#N/A",
    "a::b",
    "{",
    "é",
    "to",
]


def as_table(rows, delimiter=",", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(rows)
    return text.getvalue()


class Tables(ToolTest):
    def table(self, text, options="", name="out.csv"):
        self.sort(text, f"-o {name} {options}")
        with open(self.folder / name, newline="", encoding="utf-8") as file:
            return list(csv.reader(file, delimiter="\t" if name.endswith("tsv") else ","))

    def test_every_cell_survives_wherever_the_ids_are(self):
        draw = random.Random(1)
        for header in (["source", "target", "a", "b c"], ["a", "to", "", "from"]):
            source, target = (0, 1) if header[0] == "source" else (3, 1)
            # Enough for many chunks, so that some start inside a cell.
            rows = [[draw.choice(AWKWARD) for _ in header] for _ in range(30_000)]
            for row in rows:
                row[source], row[target] = str(draw.randrange(99)), str(draw.randrange(99))
            expected = [header, *sorted(rows, key=lambda row: (int(row[source]), int(row[target])))]
            for delimiter, name in [(",", "out.tsv"), (";", "out.csv"), ("\t", "out.csv")]:
                with self.subTest(header=header, delimiter=delimiter):
                    text = as_table(
                        [header, *rows], delimiter, csv.QUOTE_ALL if delimiter == ";" else 0
                    )
                    self.assertTrue(self.table(text, "--threads 3", name) == expected)

    def test_random_tables_come_back_whole_or_are_refused_untouched(self):
        draw, whole = random.Random(3), 0
        for _ in range(400):
            name = draw.choice(["t.csv", "t.tsv"])
            own = "," if name == "t.csv" else "\t"
            width, headed = draw.randint(2, 4), draw.choice(["named", "other", None])
            ids = draw.choice(
                [
                    ["1", "2", "30"],
                    ["ann", "bob", *draw.sample(NAMES, 3)],
                    ["1", "2", "3", *draw.sample(NAMES, 1)],
                ]
            )
            rows = [
                draw.choices(ids, k=2) + draw.choices(AWKWARD + NAMES, k=width - 2)
                for _ in range(draw.randint(1, 6))
            ]
            if headed:
                names = ["source", "target"] if headed == "named" else ["caller", "callee"]
                rows.insert(0, names + draw.choices(["n", "note;", "a|b", ""], k=width - 2))
            text = as_table(rows, own, draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
            self.save(name, text)
            result = self.run_tool(
                f"sort {name} -o {name} --keep-formulas --backend host", status=None
            )
            after = (self.folder / name).read_bytes().decode()
            if result.returncode != 0:
                self.assertEqual(after, text)
                self.assertNotEqual(headed, "named", result.stderr + text)
                self.assertRegex(result.stderr, r"line \d+: .*--", text)
                continue
            found = list(csv.reader(io.StringIO(after, newline=""), delimiter=own))
            self.assertEqual(sorted(found), sorted(rows), text)
            self.assertTrue(headed != "named" or found[0] == rows[0])
            whole += 1
        self.assertGreater(whole, 250)

    def test_rows_keep_their_number_of_cells(self):
        self.assertEqual(self.sort("4,7,\n0,9\n", "--to csv"), "0,9\n4,7,\n")
        text = "source,target\n0,0" + ",x" * 9000 + "\n1,1\n"
        self.assertEqual(self.sort(text, "--to csv"), text)

    def test_a_weight_that_is_not_merged_keeps_its_spelling(self):
        text = "from,to,w,n\n1,2,1.50,a\n3,4,1e3,b\n3,4,2.0,c\n5,6,100000,d\n"
        expected = "from,to,w,n\n1,2,1.50,a\n3,4,1002,b\n5,6,100000,d\n"
        for reducers in ["sum", "w:sum", "sum,n:first"]:
            self.assertEqual(self.sort(text, f"--to csv --coalesce {reducers}"), expected)
        self.assertEqual(self.sort("1 2 007\n", "--coalesce sum"), "1 2 007\n")
        large = "1 2 9007199254740993\n1 2 1.5\n"
        for text, reducers in [(large, "sum"), (large, "3:sum"), (large[:21], "mean")]:
            self.assertIn("exactly", self.refusal(text, f"--coalesce {reducers}"))
        self.assertIn("U+2212", self.refusal("1,2,\u22121.5\n", "--coalesce sum"))

    def test_a_list_gets_a_header_and_equal_rows(self):
        self.assertEqual(
            self.table("2 1\n1 2 a b\n"),
            [["source", "target", "column3", "column4"], ["1", "2", "a", "b"], ["2", "1", "", ""]],
        )
        matrix = "%%MatrixMarket matrix coordinate complex general\n2 2 1\n2 1 3 -4\n"
        self.assertEqual(
            self.sort(matrix, "--to tsv"), "source\ttarget\treal\timaginary\n2\t1\t3\t-4\n"
        )

    def test_row_labels_and_chosen_columns_keep_their_places(self):
        self.assertEqual(
            self.sort(",a,b\n0,5,6\n1,3,4\n", "--to csv --coalesce sum"), ",a,b\n1,3,4\n0,5,6\n"
        )
        self.assertEqual(
            self.sort("x,b,a\n9,1,6\n9,2,5\n", "--to csv --columns a,b"), "b,a\n2,5\n1,6\n"
        )

    def test_blanks_after_each_separator_belong_to_no_cell(self):
        self.assertEqual(self.sort("a, b, c\n1, 2, x\n", "--to csv"), "a,b,c\n1,2,x\n")
        self.assertEqual(self.sort("from,to\na, b \n  \nb,a\n", "--renumber"), "0 1\n1 0\n")

    def test_standard_output_stays_a_plain_edge_list(self):
        self.assertEqual(self.sort('source,target,n\n1,2,"1,500"\n'), "1 2 1,500\n")
        lines = 'source,target,text\nfig,lime,"a\nb, c"\nlime,pear,ok\n'
        self.assertIn("--to csv", self.refusal(lines))
        self.assertEqual(self.sort(lines, "--columns source,target"), "fig lime\nlime pear\n")

    def test_names_are_kept(self):
        names = ["# a", "a", "a ", "b,c", "#ai", "%", 'q"', "007", "7", "x y", "{"]
        draw = random.Random(2)
        rows = [[draw.choice(names), draw.choice(names), "1"] for _ in range(300)]
        text = as_table([["source", "target", "n"], *rows], quoting=csv.QUOTE_ALL)
        counts = {}
        for a, b, _ in rows:
            for edge in {(a, b), (b, a)}:
                counts[edge] = counts.get(edge, 0) + 1
        result = self.table(text, "--symmetrize --coalesce sum")
        self.assertEqual({(a, b): int(n) for a, b, n in result[1:]}, counts)
        self.assertEqual(self.table(self.load("out.csv")), result)
        self.assertEqual(self.table(self.sort(self.load("out.csv")))[1:], result[1:])
        self.assertEqual(self.sort("pear fig\nfig lime\n"), "fig lime\npear fig\n")

    def test_formulas_are_refused_escaped_or_kept(self):
        text = 'source,target,n\n"a,=1+1",b,-1.5\nb,=1+1,@x\n'
        self.assertIn("'=1+1' would run", self.refusal(text, "--to csv"))
        self.assertEqual(self.sort(text, "--to csv --keep-formulas"), text)
        self.assertEqual(
            self.table(text, "--escape-formulas")[1:],
            [["a,=1+1", "b", "-1.5"], ["b", "'=1+1", "'@x"]],
        )
        self.assertEqual(
            self.warnings(text, "--renumber --map m.csv -o o.csv --escape-formulas"), ""
        )
        self.assertEqual(self.load("m.csv"), 'new,old\n0,\'=1+1\n1,"a,=1+1"\n2,b\n')

    def test_a_reducer_for_each_column(self):
        rows = [
            (r, c, w, f"2024-01-{10 + w % 17}", w / 4, f"n{w}") for r, c, w in random_edges(300, 5)
        ]
        text = as_table([("source", "target", "amount", "time", "rate", "note"), *rows])
        expected = [
            [
                str(r),
                str(c),
                str(sum(run)),
                f"2024-01-{10 + max(w % 17 for w in run)}",
                str(min(run) / 4),
                f"n{run[-1]}",
            ]
            for (r, c), run in runs_of(row[:3] for row in rows)
        ]
        self.assertEqual(
            self.table(text, "--coalesce amount:sum,time:max,5:min,note:last")[1:], expected
        )
        self.assertEqual(self.table(text, "--coalesce sum,time:max,5:min,note:last")[1:], expected)
        self.assertEqual(
            self.sort("a,b,t,w\n0,0,5,1\n0,0,6,2\n", "--coalesce w:sum --to mtx").split()[-1], "3"
        )
        self.assertEqual(
            self.sort("a,b,w\n0,0,\n0,0,2\n1,1,\n", "--coalesce w:mean"), "0 0 2\n1 1\n"
        )

    def test_reducers_refuse_what_they_cannot_read(self):
        self.assertIn("'w' (3)", self.refusal("a,b,w\n1,2,3\n", "--coalesce x:sum"))
        self.assertIn("'NA' of the column 'w'", self.refusal("a,b,w\n1,2,NA\n", "--coalesce w:sum"))
        self.assertIn("mixes", self.refusal("a;b;w\n1;2;0,5\n3;4;1.500\n", "--coalesce w:sum"))
        self.assertIn("ISO 8601", self.refusal("a,b,w\n1,2,1/2/2024\n", "--coalesce w:max"))
        zones = "a,b,w\n1,2,2024-01-01T10:00+01:00\n1,2,2024-01-01T09:30Z\n"
        self.assertIn("one zone", self.refusal(zones, "--coalesce w:max"))
        self.assertIn("64-bit", self.refusal(f"1 2 {2**62}\n" * 2, "--coalesce 3:sum"))

    def test_counts_duplicates(self):
        text = as_text([(1, 2, "x"), (0, 1, "y"), (1, 2, "z")])
        self.assertEqual(self.sort(text, "--coalesce count"), "0 1 1 y\n1 2 2 x\n")
        self.assertEqual(
            self.sort("a,b\n1,2\n1,2\n", "--coalesce count --to csv"), "a,b,count\n1,2,2\n"
        )
        self.assertIn("count", self.warnings("1 2\n1 2\n", "--coalesce sum"))

    def test_a_time_is_not_summed_in_silence(self):
        text = "source,target,timestamp\n1,2,1700\n"
        self.assertIn("like a time", self.refusal(text, "--coalesce sum"))
        self.assertEqual(self.warnings(text, "--coalesce max"), "")
        self.assertEqual(self.warnings(text, "--coalesce timestamp:sum"), "")

    def test_bipartite_graphs(self):
        text = "1,1,4\n1,50,3\n2,900,5\n"
        result = self.sort(text, "--bipartite --renumber --no-self-loops --to mtx --map m")
        self.assertEqual(result.splitlines()[1:], ["2 3 3", "1 1 4", "1 2 3", "2 3 5"])
        self.assertEqual(self.load("m"), "1 1 row\n2 2 row\n1 1 col\n2 50 col\n3 900 col\n")
        self.assertEqual(self.sort("b a\nb c\na c\n", "--bipartite --transpose"), "a b\nc a\nc b\n")
        self.assertEqual(self.sort("b a\nb c\n", "--bipartite --renumber"), "0 0\n0 1\n")

    def test_first_id_and_shape(self):
        matrix = "%%MatrixMarket matrix coordinate integer general\n3 3 2\n1 1 5\n3 2 6\n"
        self.assertEqual(
            self.sort(self.sort(matrix, "--to edges"), "--first-id 1 --to mtx"), matrix
        )
        self.assertEqual(self.sort(matrix, "--first-id 0 --to edges"), "0 0 5\n2 1 6\n")
        self.assertEqual(self.sort("9 5\n", "--first-id 1 --renumber --map m"), "2 1\n")
        self.assertEqual(self.load("m"), "1 5\n2 9\n")
        self.assertIn("\n9 9 1\n", self.sort("1 0\n", "--shape 9 --to mtx"))
        self.assertIn("\n4 9 1\n", self.sort("1 0\n", "--shape 9,4 --transpose --to mtx"))
        (self.folder / "m").unlink()
        self.assertIn("(1, 0) has an id below", self.refusal("1 0\n", "--first-id 1"))
        self.assertIn("(1, 4) lies outside", self.refusal("1 4\n", "--shape 9,4"))
