"""Runs the tool in a scratch folder. ZIPSTRIDE_TOOL has its path."""

import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

TOOL = str(Path(os.environ["ZIPSTRIDE_TOOL"]).resolve())


def random_edges(count, vertices, seed=1):
    """Edges with duplicates and self-loops, and an integer weight each."""
    draw = random.Random(seed).randrange
    return [(draw(vertices), draw(vertices), draw(-99, 100)) for _ in range(count)]


def as_text(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def by_ids(edges):
    return sorted(edges, key=lambda edge: edge[:2])


def runs_of(edges):
    """Each distinct edge in order, with its weights in input order."""
    runs = {}
    for row, col, weight in by_ids(edges):
        runs.setdefault((row, col), []).append(weight)
    return runs.items()


class ToolTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def save(self, name, contents):
        data = contents if isinstance(contents, bytes) else contents.encode()
        (self.folder / name).write_bytes(data)

    def load(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def run_tool(self, arguments, status=0, program=(TOOL,), **options):
        result = subprocess.run(
            [*program, *arguments.split()],
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            check=False,
            **options,
        )
        self.assertIn(result.returncode, (0, 1) if status is None else (status,), result.stderr)
        return result

    def sort(self, text, options=""):
        self.save("in", text)
        return self.run_tool(f"sort in {options}").stdout

    def warnings(self, text, options="", command="sort"):
        self.save("in", text)
        lines = self.run_tool(f"{command} in {options}").stderr.splitlines()
        return "\n".join(line for line in lines if "warning" in line)

    def refusal(self, text, options=""):
        """The message of a run that must fail and write nothing."""
        self.save("in", text)
        result = self.run_tool(f"sort in -o out {options}", status=1)
        self.assertEqual(self.files(), ["in"])
        return result.stderr
