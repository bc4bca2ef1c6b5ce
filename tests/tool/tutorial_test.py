"""The tutorial's commands print what it shows."""

import re
from pathlib import Path

from harness import ToolTest

ROOT = Path(__file__).resolve().parents[2]


def block(language):
    page = (ROOT / "docs/tutorial.md").read_text()
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE))


class Tutorial(ToolTest):
    def test_the_commands(self):
        self.assertEqual(block("csv"), (ROOT / "examples/data/payments.csv").read_text())
        self.save("payments.csv", block("csv"))
        steps = re.findall(r"^\$ (\w+) (.*)\n([^$]*)", block("console"), re.MULTILINE)
        self.assertEqual(len(steps), 3)
        for program, arguments, shown in steps:
            printed = self.load(arguments) if program == "cat" else self.run_tool(arguments).stdout
            self.assertEqual(printed, shown)
        self.assertIn("graph.npz", self.files())
