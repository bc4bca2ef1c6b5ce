"""Edge lists as other programs write them: read rightly, or with a word about the doubt."""

import json

from harness import ToolTest


class Dialects(ToolTest):
    def test_reads_without_a_doubt(self):
        for text, options, expected in [
            ("2::30::5\n1::40::3\n", "", "1 40 3\n2 30 5\n"),
            ("c towns\np sp 3 2\na 3 1 40\nc x\na 1 2 15\n", "", "1 2 15\n3 1 40\n"),
            ("p edge 4 1\ne 2 1\n", "--first-id 0", "1 0\n"),
            (
                "b a {'weight': 3, 'y': 1}\na b {'y': 2, 'weight': 4}\n",
                "--coalesce sum",
                "a b 4 {'y': 2}\nb a 3 {'y': 1}\n",
            ),
            ("1 2 {'weight': 3}\n1 2 {'weight': 0.5}\n", "--coalesce sum", "1 2 3.5\n"),
            ("3 4 {}\n", "--coalesce first", "3 4 {}\n"),
            ("0,1\n5,6\n", "--header", "5 6\n"),
            ("from,to\nto,from\n", "--no-header", "from to\nto from\n"),
            ("1,5:2\n2:1,5\n", "--separator : --ids text", '2 "1,5"\n'.join(["", '"1,5" 2\n'])),
            ("007 7\n", "--ids integer --renumber", "0 0\n"),
            ("007 7\n7 007\n", "--ids text", "7 007\n007 7\n"),
            ("7.0 7\n", "--renumber", "0 0\n"),
        ]:
            with self.subTest(text):
                self.assertEqual(self.sort(text, options), expected)
                self.assertEqual(self.warnings(text, options), "")

    def test_follows_headers_that_name_the_ids(self):
        self.assertEqual(self.sort(":START_ID(P),since:int,:END_ID(P)\n1,2019,2\n"), "1 2 2019\n")
        self.assertEqual(self.sort("head,relation,tail\na,in,b\n"), "a b in\n")
        self.assertEqual(self.sort("a,b,start,end\n1,2,8,9\n"), "1 2 8 9\n")

    def test_warns_and_names_the_flag(self):
        for text, options, words in [
            ("a\tin\tb\nc\tin\tb\nb\tby\td\n", "", "--columns 1,3,2"),
            ("3 1 2 4 5\n0 2 1 1 1\n", "", "2 x E"),
            ("007,7\n", "", "--ids text"),
            ("12e3,12000\n", "", "--ids text"),
            ("1e+05,100000\n", "--renumber", "--ids text"),
            ("#ai,ml\nml,cv\ncv,ml\n", "", "line 1 and any like it were read as comments"),
            ("c,s,t\nred,1,2\n#f00,3,4\n", "--columns s,t", "line 3 and any like it"),
            ('1,2,"x\n3,4,y"\n', "--to csv", "stray"),
            ("a,b c\nd,e,f a,b\n", "", "--separator"),
            ("p max 2 1\nn 1 s\na 1 2 3\n", "", "left out"),
        ]:
            with self.subTest(text):
                self.assertIn(words, self.warnings(text, options))

    def test_two_spellings_are_two_vertices(self):
        self.sort("1 2\n02134 2134\n12e3 12000\n", "--renumber --map m")
        self.assertEqual(self.load("m").split()[1::2], ["1", "2", "2134", "02134", "12000", "12e3"])

    def test_refuses_and_names_the_cause(self):
        for text, words in [
            ("1 2\n3 4\nx 5\n", "--ids text"),
            ("p sp 3 3\na 1 2 1\n", "cut short"),
            ("p sp 2 1\na 1 3 1\n", "a vertex 3"),
            ("p sp 2 1\na 0 1 1\n", "from 1"),
            ('1,2,"x\n3,4,y\n', "never closed"),
            ('1,2,"x\n3,4,"y"\n', "does not close"),
            ("1,2\n".encode("utf-16"), "iconv -f UTF-16"),
            ("1,2\n".encode("utf-16-be"), "iconv -f UTF-16BE"),
            (b"PAR1\x15\x04\0\0PAR1", "duckdb"),
            (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "libreoffice"),
        ]:
            with self.subTest(text):
                self.assertIn(words, self.refusal(text))
        self.save("in", "1 2\n")
        self.assertIn("Parquet", self.run_tool("sort in -o x.parquet", status=1).stderr)
        self.assertEqual(self.files(), ["in"])

    def test_metis_is_not_taken_for_an_edge_list(self):
        self.save("a.graph", "4 4\n2 4\n1 3\n2 4\n1 3\n")
        self.assertIn("METIS", self.run_tool("info a.graph", status=1).stderr)
        self.run_tool("info a.graph --no-header")
        self.save("b.graph", "0 1\n1 2\n2 0\n")
        self.run_tool("info b.graph")

    def test_info_prints_the_dialect(self):
        self.save("in", "w;to;from\n1;a;b\n")
        self.assertIn(
            "';', a header, source in column 3, target in 2", self.run_tool("info in").stdout
        )
        dialect = json.loads(self.run_tool("info in --json").stdout)["dialect"]
        self.assertEqual(
            dialect, {"separator": ";", "header": True, "columns": [3, 2, 1], "ids": "text"}
        )
