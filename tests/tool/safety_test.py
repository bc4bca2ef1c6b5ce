"""Nothing is lost, and no file makes the tool take memory for what is not there."""

import contextlib
import os
import pty
import resource
import struct
import subprocess
import time
from pathlib import Path

from harness import TOOL, ToolTest, as_text, by_ids, random_edges

BANNER = "%%MatrixMarket matrix coordinate pattern general\n"


class Safety(ToolTest):
    def test_the_output_may_be_the_input(self):
        edges = random_edges(100, 9)
        self.sort(as_text(edges), "-o in")
        self.assertEqual(self.load("in"), as_text(by_ids(edges)))
        self.assertEqual(self.files(), ["in"])

    def test_writing_over_the_input_keeps_its_comments(self):
        for text, options, expected in [
            (
                "# By me.\nfrom,to\n3,4\n% More.\n1,2\n",
                "--to csv",
                "# By me.\n% More.\nfrom,to\n1,2\n3,4\n",
            ),
            ("Roads\nfrom,to\n1,2\n", "--to csv", "# Roads\nfrom,to\n1,2\n"),
            ("# from\tto\n2\t1\n", "--to tsv", "# from\tto\n2\t1\n"),
            (BANNER + "% By me.\n1 1 1\n1 1 % x\n", "", BANNER + "% By me.\n% x\n1 1 1\n1 1\n"),
        ]:
            self.sort(text, f"-o in {options}")
            self.assertEqual(self.load("in"), expected)

    def test_writing_over_the_input_is_refused_if_it_loses_anything(self):
        for text, options, words in [
            ("source,target\n1,2\n", "", "header"),
            ("b a\na b\n", "--renumber", "--map"),
            ("1,2,keep\n", "--columns 1,2 --to csv", "columns"),
            ("1 2 3\n", "--to npy", "columns"),
            ("# Mine.\n1 2\n", "--to npy", "comments"),
            ("p sp 2 1\na 1 2 3\n", "", "problem line"),
        ]:
            self.save("in", text)
            self.assertIn(words, self.run_tool(f"sort in -o in {options}", status=1).stderr)
            self.assertEqual(self.load("in"), text)

    def test_a_kill_leaves_no_map_behind(self):
        self.save("in", as_text((i, i + 1) for i in range(100_000)))
        command = [TOOL, "sort", "in", "--renumber", "--map", "map", "--backend", "host"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) as tool:
            tool.stdout.read(1)  # The map is complete by now, and the pipe stays full.
            tool.kill()
        self.assertEqual(self.files(), ["in"])

    def test_an_open_descriptor_is_appended_to(self):
        self.save("in", "20 10\n")
        self.save("log", "keep\n")
        with open(self.folder / "log", "a") as log:
            command = f"sort in --renumber -o /dev/fd/{log.fileno()}"
            self.run_tool(command, pass_fds=[log.fileno()])
            command = [TOOL, "sort", "in", "--renumber", "--map", "/dev/stderr", "-o", "out"]
            subprocess.run(command, cwd=self.folder, stderr=log, check=True)
        self.assertTrue(self.load("log").startswith("keep\n1 0\n0 10\n1 20\n"))

    def test_a_dangling_link_is_written_through(self):
        (self.folder / "link").symlink_to("target")
        self.sort("2 1\n", "-o link")
        self.assertEqual(
            ((self.folder / "link").is_symlink(), self.load("target")), (True, "2 1\n")
        )

    def test_a_replaced_file_keeps_its_owner_and_access_list(self):
        self.save("out", "old")
        out, name = self.folder / "out", "system.posix_acl_access"
        owner = (12345, 54321) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
        os.chown(out, *owner)
        # The owner and user 7 may read and write; the group and others may not.
        entries = [(1, 6, -1), (2, 6, 7), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
        with contextlib.suppress(OSError):  # Not every file system has such lists.
            os.setxattr(out, name, b"\2\0\0\0" + b"".join(struct.pack("<HHi", *e) for e in entries))

        def access():
            return out.stat().st_mode, [os.getxattr(out, key) for key in os.listxattr(out)]

        before = access()
        self.sort("2 1\n", "-o out")
        self.assertEqual((out.stat().st_uid, out.stat().st_gid, access()), (*owner, before))

    def test_a_failed_run_leaves_the_old_map(self):
        self.save("in", "7 8\n" * 20_000)
        self.save("map", "old")
        self.run_tool(
            "sort in --renumber --map map -o out --backend host",
            status=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        )
        self.assertEqual((self.files(), self.load("map")), (["in", "map"], "old"))

    def test_a_bad_file_names_its_line(self):
        self.assertIn("in: line 3: the target '4.5'", self.refusal("1 2\n\n3 4.5\n"))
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
