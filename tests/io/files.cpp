// NumPy arrays, gzip, and replacing files safely. tests/tool checks the formats against NumPy.
#include "files.hpp"

#include <sys/resource.h>

#include <csignal>
#include <vector>

namespace {

namespace fs = std::filesystem;
using Files = FileTest;

std::string npy(const std::string& type, const std::string& fortran, const std::string& shape,
                const std::string& data) {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': " + shape + "}\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

io::Graph chain(std::int64_t edges) {
  io::Graph graph;
  for (std::int64_t i = 0; i < edges; ++i) {
    graph.rows.push_back(i);
    graph.cols.push_back(i + 1);
  }
  graph.num_rows = graph.num_cols = edges + 1;
  return graph;
}

TEST_F(Files, NpyHonoursShapeAndOrder) {
  const std::string data = {5, 0, 1, 2, 3, 4};
  EXPECT_EQ(lines(read(npy("|i1", "True", "(2, 3)", data))), "5 0\n1 2\n3 4\n");
  EXPECT_EQ(lines(read(npy("|i1", "False", "(3, 2)", data))), "5 0\n1 2\n3 4\n");
  EXPECT_EQ(lines(read(npy("|i1", "False", "(2, 3)", data))), "5 2\n0 3\n1 4\n");
  EXPECT_EQ(lines(read(npy("|i1", "True", "(3, 2)", data))), "5 2\n0 3\n1 4\n");
  EXPECT_EQ(lines(read(npy("|u1", "False", "(2, 2)", "abcd"))), "97 99\n98 100\n");
}

TEST_F(Files, NpyRefusesWithTheCause) {
  const std::vector<Refusal> cases = {
      {npy("|i1", "False", "(2, 1000000000000000)", "ab"), 0, "(2, 1000000000000000)"},
      {npy("|i1", "False", "(2, 1)", "abc"), 0, "3 bytes follow"},
      {npy("|i1", "False", "(3, 3)", "abcdefghi"), 0, "(3, 3)"},
      {npy("|i1", "False", "(2,)", "ab"), 0, "(2,)"},
      {npy("|O", "False", "(2, 1)", "ab"), 0, "integer type"},
      {npy("<u8", "False", "(2, 1)", std::string(16, '\xff')), 0, "64-bit"},
      {npy("<f4", "False", "(2, 1)", "????????"), 0, "not an exact integer"},
      {npy("|i1", "False", "(2, 1)", "").substr(0, 30), 0, "ends inside"}};
  for (const Refusal& c : cases) EXPECT_TRUE(refused(c.file, c.line, c.cause));
}

TEST_F(Files, GzipIsWrittenByNameAndReadByContent) {
  const io::Graph graph = chain(5000);
  for (const io::Format format : {io::Format::edges, io::Format::matrix_market, io::Format::npy}) {
    io::write(graph, path("g.gz"), format);
    const std::string bytes = load("g.gz");
    EXPECT_EQ(bytes.substr(0, 2), "\x1f\x8b");
    const io::Graph copy = read(bytes);
    EXPECT_TRUE(copy.format == format && copy.rows == graph.rows && copy.cols == graph.cols);
    EXPECT_TRUE(refused(bytes.substr(0, bytes.size() - 4), 0, "cut short"));
    EXPECT_TRUE(refused(bytes.substr(0, bytes.size() - 8) + "12345678", 0, "damaged"));
  }
}

TEST_F(Files, AnInputThatShrinksIsRefused) {
  std::string text;
  while (text.size() < 10 << 20) text += "123456 654321\n";
  io::ReadOptions options;
  options.progress = [&](double) { fs::resize_file(path("in"), 1000); };
  EXPECT_TRUE(refused(text, 0, "size changed", options));
}

TEST_F(Files, ATableKeepsItsHeaderAndColumnOrder) {
  io::write(read("cost;to;from\n0.5;1;2\n"), path("out"), io::Format::csv);
  EXPECT_EQ(load("out"), "cost,to,from\n0.5,1,2\n");
  io::write(chain(1), path("out"), io::Format::tsv);
  EXPECT_EQ(load("out"), "source\ttarget\n0\t1\n");
}

TEST_F(Files, NamesWhatCannotBeOpened) {
  EXPECT_THROW(io::read(path("absent")), io::FileError);
  EXPECT_THROW(io::read(path("")), io::FileError);
  EXPECT_THROW(io::write(chain(1), path("absent/out"), io::Format::edges), io::FileError);
}

TEST_F(Files, AFailedWriteLeavesTheOldFileAndNoOther) {
  save("old", "precious");
  rlimit before{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &before), 0);
  const rlimit small{4096, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  EXPECT_THROW(io::write(chain(5000), path("old"), io::Format::edges), io::FileError);
  EXPECT_THROW(io::write(chain(5000), path("new.gz"), io::Format::edges), io::FileError);
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(load("old"), "precious");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Files, ReplacingKeepsLinksAndPermissions) {
  constexpr fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(save("real", "old"), private_file);
  fs::create_symlink("real", path("link"));
  io::write(chain(1), path("link"), io::Format::edges);
  EXPECT_TRUE(fs::is_symlink(path("link")));
  EXPECT_EQ(load("real"), "0 1\n");
  EXPECT_EQ(fs::status(path("real")).permissions(), private_file);
}

TEST_F(Files, RefusesWhatAFormatCannotExpress) {
  EXPECT_THROW(io::write(read("-1 2\n"), path("x"), io::Format::matrix_market),
               std::invalid_argument);
  EXPECT_THROW(io::write(read("2 1\n1 2\n"), path("x"), io::Format::csr), std::invalid_argument);
  EXPECT_THROW(io::write(read("1000000000000 1\n"), path("x"), io::Format::csr),
               std::invalid_argument);
  io::Graph ragged = chain(2);
  ragged.cols.pop_back();
  EXPECT_THROW(io::write(ragged, path("x"), io::Format::edges), std::invalid_argument);
  EXPECT_FALSE(fs::exists(path("x")));
}

}  // namespace
