"""Nothing is lost, and no file makes the tool take memory for what is not there."""

import os
import pty
import resource
import subprocess
import time
from pathlib import Path

from harness import TOOL, ToolTest, as_text, by_ids, main, random_edges

BANNER = "%%MatrixMarket matrix coordinate pattern general\n"


class Safety(ToolTest):
    def test_the_output_may_be_the_input(self):
        edges = random_edges(100, 9)
        self.sort(as_text(edges), "-o in")
        self.assertEqual(self.load("in"), as_text(by_ids(edges)))
        self.assertEqual(self.files(), ["in"])

    def test_a_bad_file_names_its_line(self):
        self.assertIn("in: line 3: the target 'x'", self.refusal("1 2\n\n3 x\n"))
        self.assertRegex(self.refusal(BANNER + "3 3 2\n1 1\n"), "declares 2 entries.* holds 1")

    def test_a_full_disk_leaves_the_old_file(self):
        text = as_text(random_edges(2000, 99))
        self.save("in", text)
        result = self.run_tool(
            "sort in -o in --backend host",
            status=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        )
        self.assertIn("in: cannot be written", result.stderr)
        self.assertEqual((self.files(), self.load("in")), (["in"], text))

    def test_a_kill_while_writing_leaves_the_old_file(self):
        self.save("in", as_text(random_edges(1000, 10**15)) * 300)
        self.save("out.gz", "old")
        command = [TOOL, "sort", "in", "-o", "out.gz", "--backend", "host"]
        with subprocess.Popen(command, cwd=self.folder) as tool:
            while not self.has_written(tool.pid):
                self.assertIsNone(tool.poll())
            tool.kill()
        self.assertEqual(self.load("out.gz"), "old")

    def has_written(self, pid):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            try:
                target = os.readlink(descriptor)
                if target.startswith(f"{self.folder.resolve()}/") and not target.endswith("/in"):
                    return os.stat(descriptor).st_size > 0
            except FileNotFoundError:  # It was closed in the meantime.
                continue
        return False

    def test_absurd_sizes_are_refused(self):
        self.assertIn("has room for", self.refusal(f"{BANNER}9 9 {10**15}\n1 1\n"))
        self.assertIn("--renumber", self.refusal(f"{10**15} 0\n", "--to csr"))
        with open("/dev/zero", "rb") as endless:
            self.assertIn("line 1", self.run_tool("sort -", status=1, stdin=endless).stderr)

    def test_memory_does_not_follow_the_largest_id(self):
        matrix = f"{BANNER}{10**18} {10**18} 1\n{10**18} 5\n"
        self.assertEqual(self.sort(matrix, "--coalesce first"), matrix)
        self.assertIn(f"{10**18} x {10**18}", self.run_tool("info in").stdout)

    def test_only_a_terminal_is_shown_progress(self):
        def slow_run(errors):
            command = [TOOL, "sort", "-", "-o", "out", "--backend", "host"]
            tool = subprocess.Popen(command, cwd=self.folder, stdin=subprocess.PIPE, stderr=errors)
            tool.stdin.write(b"2 1\n" * 100_000)  # More than a pipe holds, so the tool has started.
            time.sleep(0.3)
            return tool.communicate()[1]

        self.assertNotIn(b"\r", slow_run(subprocess.PIPE))
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        slow_run(terminal)
        self.assertIn(b"zipstride: reading", os.read(screen, 4096))


main()
