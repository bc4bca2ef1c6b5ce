#include <cstring>
#include <random>
#include <vector>

#include "files.hpp"

namespace {

using MatrixMarket = FileTest;

std::string file(const std::string& kind, const std::string& body) {
  return "%%MatrixMarket matrix coordinate " + kind + "\n" + body;
}

TEST_F(MatrixMarket, ReadsEveryFieldAndSymmetry) {
  const std::vector<Reading> cases = {
      {file("pattern general", "2 3 2\n2 3\n1 1\n"), "2 3\n1 1\n"},
      {file("real symmetric", "2 2 2\n1 1 5\n2 1 3\n"), "1 1 5\n2 1 3\n1 2 3\n"},
      {file("pattern symmetric", "2 2 1\n1 2\n"), "1 2\n2 1\n"},
      {file("real skew-symmetric", "2 2 1\n2 1 inf\n"), "2 1 inf\n1 2 -inf\n"},
      {file("integer skew-symmetric", "2 2 1\n1 2 -4\n"), "1 2 -4\n2 1 4\n"},
      {file("complex hermitian", "2 2 2\n2 1 1 2\n2 2 3 0\n"), "2 1 1 2\n1 2 1 -2\n2 2 3 0\n"},
      {file("complex symmetric", "2 2 1\n2 1 1 2\n"), "2 1 1 2\n1 2 1 2\n"},
      {file("complex skew-symmetric", "2 2 1\n2 1 1 2\n"), "2 1 1 2\n1 2 -1 -2\n"},
      {file("integer general", "1 1 2\n1 1 -9223372036854775808\n1 1 9007199254740993\n"),
       "1 1 -9223372036854775808\n1 1 9007199254740993\n"},
      {file("integer general", "1 1 2\n1 1 7\n1 1 18446744073709551615\n"),
       "1 1 7\n1 1 18446744073709551615\n"},
      {file("real general", "3 4 0\n"), ""}};
  for (const Reading& c : cases) EXPECT_EQ(lines(read(c.file)), c.lines) << c.file;
}

TEST_F(MatrixMarket, LowersIdsAndKeepsTheShape) {
  const io::Graph graph = read(file("pattern general", "5 9000000000 1\n2 8000000000"));
  EXPECT_EQ(graph.rows[0], 1);
  EXPECT_EQ(graph.cols[0], 7999999999);
  EXPECT_EQ(graph.num_rows, 5);
  EXPECT_EQ(graph.num_cols, 9000000000);
}

TEST_F(MatrixMarket, ReadsLooseLayouts) {
  for (const char* text :
       {"%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 3",
        "\n  %%matrixmarket MATRIX Coordinate REAL General\r\n\r\n 2 2 1 \r\n%\r\n\t2\t1  "
        "3\r\n\r\n",
        "\xEF\xBB\xBF%%MatrixMarket matrix coordinate real general\r2 2 1\r2 1 3 % note\r",
        "% saved by hand\n%%MatrixMarket matrix coordinate real general\n2 2 1\n+2 1.0 3\n"}) {
    EXPECT_EQ(lines(read(text)), "2 1 3\n") << text;
  }
}

TEST_F(MatrixMarket, ReadsEverySpellingOfANumber) {
  const std::vector<Reading> cases = {
      {"1.", "1"},       {"-.27", "-0.27"},    {"+1.5", "1.5"},
      {"1.5D+2", "150"}, {"2d-1", "0.2"},      {"-Infinity", "-inf"},
      {"NaN", "nan"},    {"5e-324", "5e-324"}, {"-0", "-0"}};
  for (const Reading& c : cases) {
    EXPECT_EQ(lines(read(file("real general", "1 1 1\n1 1 " + c.file))), "1 1 " + c.lines + "\n");
  }
}

TEST_F(MatrixMarket, RefusesWithLineAndCause) {
  const std::vector<Refusal> cases = {
      {file("real general", "2 2 2\n1 1 1\n"), 2, "declares 2 entries, but the file holds 1"},
      {file("real general", "2 2 1\n1 1 1\n2 2 1\n"), 2, "holds 2"},
      {file("real general", "9 9 1000000000000000\n1 1 1\n"), 2, "1000000000000000"},
      {file("real general", "% only\n"), 3, "size line"},
      {file("real general", "1 1 0.5\n"), 2, "size line"},
      {file("pattern general", "1 2\n2 1\n"), 2, "size line"},
      {file("real general", "2 2 1\n3 1 1\n"), 3, "row 3 lies outside 1..2"},
      {file("real general", "2 2 1\n1 0 1\n"), 3, "counts from 1"},
      {file("real general", "2 2 1\n1 1\n"), 3, "value is missing"},
      {file("real general", "2 2 1\n1 1 1,5\n"), 3, "'1,5'"},
      {file("real general", "2 2 1\n1 1 +-1\n"), 3, "'+-1'"},
      {file("real general", "2 2 1\n1 1 1e999\n"), 3, "range"},
      {file("real general", "2 2 1\n1 1.5\n"), 3, "'1.5'"},
      {file("complex general", "2 2 1\n1 1 1\n"), 3, "imaginary"},
      {file("pattern general", "2 2 1\n1 1 1\n"), 3, "one more"},
      {file("integer general", "2 2 1\n1 1 0.5\n"), 3, "not an integer"},
      {file("integer general", "2 2 1\n1 1 18446744073709551616\n"), 3, "64-bit"},
      {file("integer general", "2 2 2\n1 1 -1\n1 1 18446744073709551615\n"), 3, "unsigned"},
      {file("integer skew-symmetric", "2 2 1\n2 1 -9223372036854775808\n"), 3, "mirror"},
      {file("real symmetric", "2 3 0\n"), 2, "square"},
      {file("real", "2 2 0\n"), 1, "symmetry is missing"},
      {"%%MatrixMarket matrix array real general\n1 1\n5\n", 1, "'array'"}};
  for (const Refusal& c : cases) EXPECT_TRUE(refused(c.file, c.line, c.cause)) << c.file;
}

TEST_F(MatrixMarket, NeverTakesAFileWithoutBannerForAnEdgeList) {
  EXPECT_THROW(io::read(save("a.MTX", "2 2 1\n1 2 3\n")), io::FileError);
}

TEST_F(MatrixMarket, RefusesASymmetricMatrixThatIsStoredWhole) {
  EXPECT_TRUE(refused(file("pattern symmetric", "2 2 2\n1 2\n2 1\n"), 1, "'general'"));
  EXPECT_EQ(lines(read(file("pattern symmetric", "3 3 2\n1 2\n3 1\n"))), "1 2\n2 1\n3 1\n1 3\n");
}

TEST_F(MatrixMarket, KeepsEveryBitOfRandomValuesOnAnyThreadCount) {
  std::mt19937_64 random(1);
  io::Graph graph;
  graph.num_rows = graph.num_cols = 1000;
  io::Column<double> values(100'000);  // Several megabytes, so several chunks.
  for (double& value : values) {
    const std::uint64_t finite = random() & ~(std::uint64_t{1} << 52);
    std::memcpy(&value, &finite, sizeof value);
    graph.rows.push_back(static_cast<std::int64_t>(random() % 1000));
    graph.cols.push_back(static_cast<std::int64_t>(random() % 1000));
  }
  graph.values = values;
  for (const int threads : {1, 3}) {
    io::write(graph, path("m"), io::Format::matrix_market, {threads, {}});
    io::ReadOptions options;
    options.threads = threads;
    const io::Graph copy = io::read(path("m"), options);
    EXPECT_TRUE(copy.rows == graph.rows && copy.cols == graph.cols && copy.values == graph.values);
  }
}

}  // namespace
