"""Edge lists as other programs write them: read rightly, or refused with the option to pass."""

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

    def test_refuses_what_is_ambiguous_until_the_option_is_given(self):
        for text, options, option, expected in [
            ("a\tin\tb\nb\tby\td\n", "", "--columns 1,3,2", "a b in\nb d by\n"),
            ("3 1 2 4 5\n0 2 1 1 1\n", "", "--no-header", "0 2 1 1 1\n3 1 2 4 5\n"),
            ("3 2\n0 1\n1 2\n", "", "--skip-lines 1", "0 1\n1 2\n"),
            ("#ai,ml\nml,cv\ncv,ml\n", "", "--no-comments", '"#ai" ml\ncv ml\nml cv\n'),
            ("1,2\n#3,4\n", "", "--comments", "1 2\n"),
            ("caller,callee\nann,bob\n", "", "--header", "ann bob\n"),
            ("caller,callee\nann,bob\n", "", "--no-header", "ann bob\ncaller callee\n"),
            ("% bip\n1 1\n", "--renumber", "--bipartite", "0 0\n"),
            ("p min 2 1\na 1 2 0 4 7\n", "", "--columns 2,3,6", "1 2 7\n"),
            ("1 2 5\n2 1 7\n", "--symmetrize", "--coalesce first", "1 2 5\n2 1 5\n"),
            ("from,to\n1,2\nfrom,to\n", "", "--ids text", "1 2\nfrom to\n"),
        ]:
            with self.subTest(text):
                self.assertIn(option, self.refusal(text, options))
                self.assertEqual(self.sort(text, f"{options} {option}"), expected)

    def test_decides_the_first_row_by_the_whole_file(self):
        filler = "".join(f"a{i},b{i},{i}\n" for i in range(200))
        self.assertIn("ann bob NA\n", self.sort(f"ann,bob,NA\n{filler}bob,cy,1\n"))
        self.assertNotIn("ann", self.sort(f"ann,bob,NA\n{filler}"))
        self.assertIn("ann bob 1\n", self.sort(f"ann,bob,1\n{filler}cy,ann,1\n"))
        self.assertIn("--header", self.refusal(f"ann,bob,1\n{filler}"))

    def test_the_separator_of_a_named_table(self):
        for text, expected in [
            ("ann,bob,a;b\nbob,cy,e;f\n", "ann bob a;b\nbob cy e;f\n"),
            ("u,v,tags\nann,bob,1|2|3\nbob,cy,4|5|6\n", None),
            ('"source","target","note;"\n"0","5","a"\n', "0 5 a\n"),
            ("ann;bob;0,5\nbob;cy;1,5\n", "ann bob 0,5\nbob cy 1,5\n"),
            ("1 2 a,b\n3 4 c,d\n", "1 2 a,b\n3 4 c,d\n"),
            ("Ann Lee,Bob Ray\nBob Ray,Cy Fox\n", '"Ann Lee" "Bob Ray"\n"Bob Ray" "Cy Fox"\n'),
        ]:
            self.save("in.csv", text)
            result = self.run_tool("sort in.csv", status=0 if expected else 1)
            self.assertEqual(result.stdout, expected or "")

    def test_an_undirected_file_is_mirrored_for_a_matrix(self):
        for text in [
            "p edge 3 2\ne 1 2\ne 3 2\n",
            "p col 3 4\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n",
            "% sym unweighted\n0 1\n2 1\n",
        ]:
            lines = self.sort(text, "--to mtx").splitlines()[1:]
            self.assertEqual(lines, ["3 3 4", "1 2", "2 1", "2 3", "3 2"])
        self.assertEqual(self.sort("p edge 3 2\ne 1 2\ne 3 2\n", "--to edges"), "1 2\n3 2\n")

    def test_the_weight_comes_third(self):
        text = "Source,Target,Id,Weight\n1,2,71,0.5\n"
        self.assertEqual(self.sort(text, "--to edges"), "1 2 0.5 71\n")
        self.assertIn("weight in 4", self.run_tool("info in").stdout)
        self.assertEqual(self.sort(text, "--to csv"), text)

    def test_two_spellings_are_two_vertices(self):
        self.assertEqual(self.sort("00501 7\n501 7\n", "--coalesce count"), "501 7 1\n00501 7 1\n")
        self.assertIn("--ids integer", self.refusal("1 2\n00501 7\n", "--to mtx"))
        self.sort("1 2\n02134 2134\n12e3 12000\n", "--renumber --map m")
        self.assertEqual(self.load("m").split()[1::2], ["1", "2", "2134", "02134", "12000", "12e3"])

    def test_refuses_and_names_the_cause(self):
        for text, words in [
            ("1 2\n3 4\n1.5 5\n", "--ids text"),
            (b"\x80\x04\x95\x00\x00", "pickle"),
            ("1,2" + ",x" * 20_000, "limit of 16384 cells"),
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
        self.save("c.graph", "2 1\n2 3\n3 1\n")
        self.run_tool("info c.graph")
        self.save("d.tns", "1 2 1 0.5\n")
        self.assertRegex(self.run_tool("info d.tns", status=1).stderr, "FROSTT.*--columns 1,2,4")

    def test_info_prints_the_dialect(self):
        self.save("in", "w;to;from\n1;a;b\n")
        self.assertIn(
            "';', a header, source in column 3, target in 2", self.run_tool("info in").stdout
        )
        dialect = json.loads(self.run_tool("info in --json").stdout)["dialect"]
        self.assertEqual(
            dialect, {"separator": ";", "header": True, "columns": [3, 2, 1], "ids": "text"}
        )
