"""`zipstride info`, against counts made in Python."""

import json
import statistics
from collections import Counter

from harness import ToolTest, as_text, by_ids, random_edges


class Info(ToolTest):
    def facts(self, text, options=""):
        self.save("in", text)
        return json.loads(self.run_tool(f"info in --json {options}").stdout)

    def test_counts(self):
        edges = [edge[:2] for edge in random_edges(500, 16)]
        facts = self.facts(as_text(edges))
        self.assertEqual(facts["shape"], [16, 16])
        self.assertEqual(facts["entries"], 500)
        self.assertEqual(facts["duplicates"], 500 - len(set(edges)))
        self.assertEqual(facts["self_loops"], sum(row == col for row, col in edges))
        cells = Counter(edges)
        self.assertEqual(facts["density"], [[cells[r, c] for c in range(16)] for r in range(16)])
        for side, name in enumerate(["row_degrees", "col_degrees"]):
            degrees = Counter(edge[side] for edge in edges).values()
            expected = {"non_empty": 16, "min": min(degrees), "max": max(degrees), "mean": 31.25}
            expected |= {"median": statistics.median_low(degrees), "p99": max(degrees)}
            self.assertEqual(facts[name], expected)

    def test_knows_the_order(self):
        edges = by_ids(random_edges(50, 9))
        transposed = [(col, row) for row, col, _ in edges]
        for rows, expected in [(edges, (True, False)), (transposed, (False, True))]:
            facts = self.facts(as_text(rows))
            self.assertEqual((facts["sorted_by_row"], facts["sorted_by_col"]), expected)

    def test_takes_no_edges_extreme_ids_and_names(self):
        self.assertIsNone(self.facts("# none\n")["min_id"])
        facts = self.facts(f"{-(2**63)} {2**63 - 1}\n")
        self.assertEqual((facts["min_id"], facts["max_id"]), (-(2**63), 2**63 - 1))
        self.assertEqual(self.facts("a b\nb c\n", "--renumber")["shape"], [3, 3])

    def test_draws_the_matrix(self):
        self.save("in", "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n1 1\n3 2\n")
        text = self.run_tool("info in").stdout
        self.assertRegex(text, r"shape +3 x 3\nentries +3\n")
        self.assertIn("+---+\n|@  |\n|  @|\n| @ |\n+---+\n", text)
