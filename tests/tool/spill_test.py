"""A graph that does not fit --max-memory gives the bytes of one that does."""

import filecmp
import functools
import gzip
import os
import random
import re
import resource
import subprocess
import time
from pathlib import Path

from harness import TOOL, ToolTest

LIMIT = "--max-memory 64M --backend host --temp-dir ."
SANITIZED = "LSAN_OPTIONS" in os.environ  # A sanitizer has memory of its own.


def lines(line, count, seed=1):
    """Thousands of different lines, again and again. The sort has to keep their copies in order."""
    draw = random.Random(seed)
    return "".join(line(draw) for _ in range(5000)) * (count // 5000)


def weighted(draw):
    """Half of the entries are one edge, and most of the others are in one row."""
    kind = draw.random()
    edge = (
        "7 7" if kind < 0.5 else f"{9 if kind < 0.8 else draw.randrange(900)} {draw.randrange(900)}"
    )
    return f"{edge} {draw.uniform(-1, 1) * 10 ** draw.randrange(6):.4f}\n"


class Spill(ToolTest):
    def measured(self, arguments, status=0, **options):
        """Standard error and the peak resident size. getrusage would count the parent's too."""
        with subprocess.Popen(
            [TOOL, *arguments.split()],
            cwd=self.folder,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        ) as tool:
            peak = 0
            while tool.poll() is None:
                found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{tool.pid}/status").read_text())
                peak = int(found[1]) << 10 if found else peak
                time.sleep(0.005)
            errors = tool.stderr.read()
        self.assertEqual(tool.returncode, status, errors)
        return errors, peak

    def check(self, options, extension="", source="in", **more):
        with self.subTest(options=options, extension=extension):
            for name in ("whole", "parts"):
                self.save(f"{name}.map", "")
            self.run_tool(f"sort in -o whole{extension} --backend host {options.format('whole')}")
            errors, peak = self.measured(
                f"sort {source} -o parts{extension} {LIMIT} {options.format('parts')}", **more
            )
            self.assertIn("pieces", errors)
            if not SANITIZED:
                self.assertLessEqual(peak, 64 << 20)
            for ending in (extension, ".map"):
                self.assertTrue(
                    filecmp.cmp(
                        self.folder / f"whole{ending}", self.folder / f"parts{ending}", False
                    )
                )

    def test_every_option_and_format(self):
        self.save("in", lines(weighted, 1_500_000))
        self.check("--by col")
        self.check("--coalesce sum --symmetrize", ".csv")
        self.check("--coalesce mean --transpose --no-self-loops", ".npz")
        self.check("--coalesce count", ".mtx.gz")
        self.check("--coalesce last --shape 1000")
        self.check("--coalesce 3:sum")
        self.check("--renumber --map {}.map", ".mtx")
        self.check("--renumber --bipartite", ".npy")
        self.assertEqual(
            self.run_tool("info in --json --max-memory 64M").stdout,
            self.run_tool("info in --json").stdout,
        )

    def test_float_sums_are_in_the_order_of_the_library(self):
        values = [float(line.split()[2]) for line in lines(weighted, 70_000).splitlines()]
        result = self.sort("".join(f"1 1 {value}\n" for value in values), "--coalesce sum")
        while len(values) > 1:
            groups = [values[i : i + 256] for i in range(0, len(values), 256)]
            values = [functools.reduce(float.__add__, group) for group in groups]
        self.assertEqual(float(result.split()[2]), values[0])

    def test_pipes_compressed_files_and_late_surprises(self):
        text = lines(lambda draw: f"{draw.randrange(99)} {draw.randrange(10**9)} 1\n", 1_500_000)
        self.save("in", gzip.compress(f"{text}x 5 0.5 note\n".encode(), 1))
        with subprocess.Popen(["cat", "in"], cwd=self.folder, stdout=subprocess.PIPE) as pipe:
            self.check("--renumber --coalesce sum --map {}.map", source="-", stdin=pipe.stdout)

    def test_names_and_long_cells(self):
        def row(draw):
            cell = "x," * draw.choice([0, 1, 90])
            return f'v{draw.randrange(500)},v{draw.randrange(9)},"{cell}\n"\n'

        self.save("in", "source,target,text\n" + lines(row, 400_000))
        self.check("", ".csv")
        self.check("--coalesce text:last --symmetrize", ".tsv")

    def test_a_table_of_vertices_that_does_not_fit_names_the_size_that_does(self):
        for line, count in [("{0} -{0}\n", 1_200_000), ("a{0} b{0}\n", 150_000)]:
            self.save("in", "".join(map(line.format, range(1, count))))
            errors, _ = self.measured(f"sort in -o out --renumber {LIMIT}", status=1)
            enough = int(re.search(r"--max-memory (\d+)M would do", errors)[1])
            _, peak = self.measured(
                f"sort in -o out --renumber --backend host --max-memory {enough}M"
            )
            if not SANITIZED:
                self.assertLess(enough, 128)
                self.assertLessEqual(peak, enough << 20)

    def test_a_full_folder_is_named_and_nothing_is_left(self):
        self.save("in", lines(weighted, 1_000_000))
        self.save("out", "old")
        (self.folder / "spill").mkdir()
        errors, _ = self.measured(
            "sort in -o out --max-memory 64M --temp-dir spill",
            status=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
        )
        self.assertIn("spill: a temporary file", errors)
        self.assertEqual((self.load("out"), list((self.folder / "spill").iterdir())), ("old", []))

    def test_blank_lines_take_no_memory(self):
        self.save("in", "1 2\n" + "\n" * 30_000_000 + "0 1\n")
        _, peak = self.measured("sort in -o out --backend host")
        self.assertEqual(self.load("out"), "0 1\n1 2\n")
        if not SANITIZED:
            self.assertLess(peak, 64 << 20)
