"""`zipstride bench`, on whichever back end is there."""

import json
import os

from harness import ToolTest


class Bench(ToolTest):
    def test_compares_every_result_with_the_peer(self):
        result = self.run_tool("bench --quick --json")
        report = json.loads(result.stdout)
        self.assertIn(f"all {len(report['results'])} results equal", result.stderr)
        self.assertEqual(report["simulated"], "PTXSIM" in os.environ)
        peer = "packed CUB" if report["device"].startswith("cuda") else "__gnu_parallel::sort"
        for row in report["results"]:
            self.assertTrue(row["same"])
            self.assertLessEqual({"zipstride", peer}, set(row["milliseconds"]))
        self.assertIn(("hubs", "int64"), {(row["graph"], row["ids"]) for row in report["results"]})
        self.assertGreaterEqual(max(row["edges"] for row in report["results"]), 2**20)

    def test_prints_a_table_that_names_the_device(self):
        lines = self.run_tool("bench --quick --backend host --threads 2").stdout.splitlines()
        self.assertIn("host (CPU, 2 threads)", lines[0])
        self.assertRegex(
            lines[4], r"^rmat +4096 +2\^20 +int32 +none +[\d.]+ +[\d.]+ +[\d.]+x  same$"
        )
