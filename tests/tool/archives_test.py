"""Compressed files and archives are read whole, or refused."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib

from harness import TOOL, ToolTest, as_text, by_ids, random_edges

EDGES = random_edges(40_000, 10**6)
TEXT = as_text(EDGES).encode()
SORTED = as_text(by_ids(EDGES))


def as_zip(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return data.getvalue()


def as_tar(members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, contents in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(contents)
            archive.addfile(entry, io.BytesIO(contents))
    return data.getvalue()


def as_zstd(data):
    """One frame of raw blocks, which has no checksum."""
    frame = b"\x28\xb5\x2f\xfd\x00\x38"
    for start in range(0, len(data), 1 << 16):
        block = data[start : start + (1 << 16)]
        frame += (len(block) << 3 | (start + len(block) == len(data))).to_bytes(3, "little") + block
    return frame


COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, as_zstd]
ONE = {"g/edges.txt": TEXT, "g/._edges.txt": b"\0"}
PACKED = [compress(data) for compress in COMPRESSORS for data in (TEXT, as_tar(ONE))] + [
    as_zip(ONE)
]


class Archives(ToolTest):
    def test_reads_each_kind_from_a_file_and_a_pipe(self):
        for data in [*PACKED, as_tar(ONE), as_zip({"edges.gz": gzip.compress(TEXT)})]:
            with self.subTest(data[:4]):
                self.assertTrue(self.sort(data) == SORTED)
                piped = self.run_tool("-c cat<in|$0${IFS}sort${IFS}- " + TOOL, program=("sh",))
                self.assertTrue(piped.stdout == SORTED)

    def test_notices_a_cut_and_a_changed_byte(self):
        for data in PACKED:
            with self.subTest(data[:4]):
                middle = len(data) // 2
                self.refusal(data[:middle])
                self.refusal(data[:-1])
                if data[0] != 0x28:
                    self.refusal(data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :])

    def test_reads_every_stream_and_refuses_what_follows(self):
        for compress in COMPRESSORS:
            first, second = compress(b"2 1\n"), compress(b"1 2\n")
            with self.subTest(first[:4]):
                self.assertEqual(self.sort(first + second), "1 2\n2 1\n")
                self.assertIn("damaged", self.refusal(first + b"\1" + second[1:]))
                self.assertRegex(self.refusal(first + second[:1]), "damaged|cut short")

    def test_writes_one_gzip_member(self):
        self.sort(TEXT, "-o out.gz")
        member = zlib.decompressobj(31)
        self.assertTrue(member.decompress((self.folder / "out.gz").read_bytes()).decode() == SORTED)
        self.assertEqual((member.eof, member.unused_data), (True, b""))

    def test_several_members_need_a_choice(self):
        members = {"g/README": b"Words.\n", "g/out.g": b"2 1\n1 2\n"}
        for data in [as_zip(members), bz2.compress(as_tar(members))]:
            self.assertIn("--member:\n  g/README\n  g/out.g", self.refusal(data))
            self.assertIn("'x'", self.refusal(data, "--member x"))
            self.assertEqual(self.sort(data, "--member out.g"), "1 2\n2 1\n")
            self.assertIn("lose", self.run_tool("sort in --member out.g -o in", status=1).stderr)
        self.assertIn("spreadsheet", self.refusal(as_zip({"xl/workbook.xml": b""})))

    def test_reads_what_is_valid_but_unusual(self):
        edges = b"1 2\n"
        self.assertEqual(self.sort(gzip.compress(edges) + bytes(700)), "1 2\n")
        self.assertEqual(self.sort(as_zip({"é.txt": edges, "b": b""}), "--member é.txt"), "1 2\n")
        self.assertEqual(self.sort(as_zip({"é.txt": edges, "__MACOSX/._é.txt": b""})), "1 2\n")
        self.assertEqual(self.sort(as_tar({"x" * 100: edges})), "1 2\n")

    def test_names_what_it_cannot_read(self):
        data = bytearray(as_zip({"a": TEXT}))
        data[8] = data[data.rindex(b"PK\1\2") + 10] = 9
        self.assertIn("Deflate64", self.refusal(bytes(data)))
        self.assertIn("CSR", self.refusal(as_zip({"adj_indptr.npy": b"", "adj_indices.npy": b""})))
        many = {f"{i:0250}": b"" for i in range(16_000)}
        for archive in (as_zip(many), as_tar(many)):
            self.assertIn("list of files", self.refusal(archive, "--max-memory 64M"))
