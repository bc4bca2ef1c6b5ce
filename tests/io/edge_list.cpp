#include <random>
#include <vector>

#include "files.hpp"

namespace {

using EdgeList = FileTest;
using Strings = std::vector<std::string>;

io::ReadOptions as_text(Strings columns = {}) {
  io::ReadOptions options;
  options.parse_weights = false;
  options.columns = std::move(columns);
  return options;
}

io::ReadOptions with_names() {
  io::ReadOptions options = as_text();
  options.allow_names = true;
  return options;
}

TEST_F(EdgeList, ReadsOrdinaryLayouts) {
  for (const char* text : {"10 20\n3 4\n",
                           "10\t20\r\n3\t4",
                           "10,20\r3,4\r",
                           "10;20;;\n;;;\n3;4;;\n",
                           "10|20\n3 | 4\n",
                           "  10   20 \n\n\t3\t4\n",
                           "10\t20\n3 4\n",
                           "10\t\t20\n3\t\t4\n",
                           "# a, b\n10, 20\n% c\n3, 4\n",
                           "\xEF\xBB\xBF\"10\",\"20\"\n\"\",\"\"\n\"3\",\"4\"\n",
                           "u v\n10 20\n3 4\n",
                           "Roads, 2024\n\nfrom;to\n10;20\n3;4\n",
                           "Links from page to page\nsrc dst\n10 20\n3 4\n",
                           "sep=;\na;b\n10;20\n3;4\n",
                           "source target\n10,20\n3,4\n",
                           "\"10 20\"\n\"3 4\"\n",
                           "# FromNodeId\tToNodeId\n10\t20\n3\t4\n",
                           ",10,20\n,3,4\n",
                           "10.0 20.00\n3 4\n",
                           "1.0e+01 2e+01\n3.0e+00 4.000000000000000000e+00\n",
                           "10::20\n3::4\n"}) {
    const io::Graph graph = read(text);
    EXPECT_EQ(lines(graph), "10 20\n3 4\n") << text;
    EXPECT_EQ(graph.num_rows, 21) << text;
  }
}

TEST_F(EdgeList, ReadsFilesWithNoEdges) {
  for (const char* text : {"", "# none\n", "source,target\n"}) EXPECT_EQ(lines(read(text)), "");
}

TEST_F(EdgeList, KeepsIdsAndFurtherColumnsUnchanged) {
  const std::vector<Reading> cases = {
      {"-9223372036854775808 9223372036854775807", "-9223372036854775808 9223372036854775807\n"},
      {"1 2\n3 4  1.50\t007\n5 6\n", "1 2\n3 4 1.50 007\n5 6\n"},
      {"1;2;0,5;New York\n", "1 2 0,5 \"New York\"\n"},
      {"1,2,,\"a,b\",\"say \"\"hi\"\"\"\n", "1 2 \"\" a,b \"say \"\"hi\"\"\"\n"},
      {"1 2 {\"weight\": 3, \"kind\": 'a'}\n", "1 2 {\"weight\": 3, \"kind\": 'a'}\n"},
      {"1 2 a,b;c|d\n", "1 2 a,b;c|d\n"}};
  for (const Reading& c : cases) {
    EXPECT_EQ(lines(read(c.file, as_text())), c.lines);
    EXPECT_EQ(lines(read(c.lines, as_text())), c.lines);
  }
}

TEST_F(EdgeList, ReadsIdsOfEveryLength) {
  std::string text;
  for (const std::string digits :
       {"1234567890123456789", "999999999999999999", "1000000000000000"}) {
    for (std::size_t size = 1; size <= digits.size(); ++size) {
      text.append(digits, 0, size).append(" ").append(digits, 0, digits.size() + 1 - size) += '\n';
    }
  }
  EXPECT_EQ(lines(read(text)), text);
  // The neighbours of the digits in ASCII, and the digits with the top bit set.
  for (const char* stray : {"/", ":", "\xb0", "\xb9", "\xff"}) {
    EXPECT_TRUE(refused(text + "1 2" + stray + "\n" + text, 54, "target"));
  }
}

TEST_F(EdgeList, ParsesWeightsInTheNarrowestExactType) {
  EXPECT_EQ(read("1 2 9007199254740993\n").values,
            io::Values(io::Column<std::int64_t>{9007199254740993}));
  EXPECT_EQ(read("1 2 1\n1 2 18446744073709551615\n").values,
            io::Values(io::Column<std::uint64_t>{1, 18446744073709551615U}));
  EXPECT_EQ(read("1;2;3\n1;2;0,125\n1;2;.5\n").values,
            io::Values(io::Column<double>{3, 0.125, 0.5}));
  EXPECT_EQ(lines(read("1 2 1.50 x\n3 4 2\n")), "1 2 1.5 x\n3 4 2\n");
}

TEST_F(EdgeList, FollowsAHeaderThatPutsTheIdsElsewhere) {
  const std::vector<Reading> cases = {{"id,Target,Source,Weight\n7,2,1,5\n", "1 2 5 7\n"},
                                      {",source,target\n0,1,2\n", "1 2\n"},
                                      {",a,b\n0,1,2\n", "1 2\n"},
                                      {"\"from\" \"to\"\n\"1\" 5 6\n", "5 6\n"},
                                      {"\"V1\" \"V2\"\n\"1\" 5 6\n", "5 6\n"}};
  for (const Reading& c : cases) EXPECT_EQ(lines(read(c.file, as_text())), c.lines) << c.file;
}

TEST_F(EdgeList, TakesTheWeightThatTheHeaderNames) {
  const std::string table = "source,target,time,weight\n1,2,1700,0.5\n";
  EXPECT_EQ(lines(read(table)), "1 2 0.5 1700\n");
  EXPECT_EQ(lines(read(table, as_text())), "1 2 1700 0.5\n");
}

TEST_F(EdgeList, PicksColumnsByNumberOrName) {
  const std::string table = "when,A,B,cost\nmonday,1,2,0.5\n";
  EXPECT_EQ(lines(read(table, as_text({"3", "2", "4"}))), "2 1 0.5\n");
  EXPECT_EQ(lines(read(table, as_text({"a", "b"}))), "1 2\n");
  EXPECT_EQ(lines(read("# " + table, as_text({"b", "a"}))), "2 1\n");
  EXPECT_TRUE(refused(table, 1, "no header row", as_text({"a", "c"})));
  EXPECT_TRUE(refused("1 2 3\n", 1, "column 4", as_text({"1", "2", "4"})));
  EXPECT_TRUE(refused("a,a\n1,2\n", 0, "several", as_text({"a", "a"})));
  EXPECT_THROW(read(table, as_text({"0", "1"})), std::invalid_argument);
  EXPECT_THROW(read(table, as_text({"1"})), std::invalid_argument);
}

TEST_F(EdgeList, NumbersNamesInSortedOrder) {
  for (const char* text : {"Source,Target\nOslo,\"Le Havre\"\nBergen,Oslo\n",
                           "Ferries\nfrom\tto\nOslo\tLe Havre\nBergen\tOslo\n"}) {
    const io::Graph graph = read(text, with_names());
    EXPECT_EQ(graph.names, (Strings{"Bergen", "Le Havre", "Oslo"})) << text;
    EXPECT_EQ(lines(graph), "2 1\n0 2\n");
  }
  EXPECT_EQ(read("a b km\nx y 1\n", with_names()).names, (Strings{"x", "y"}));
  EXPECT_EQ(read("x 1\n1 2\n", with_names()).names, (Strings{"1", "2", "x"}));
  EXPECT_EQ(read("x y\ny z\n1 2\n", with_names()).rows.size(), 3U);
  EXPECT_EQ(read("18446744073709551615 9\n", with_names()).names,
            (Strings{"9", "18446744073709551615"}));
}

TEST_F(EdgeList, RefusesWhatIsAmbiguousAndNamesTheOption) {
  const std::vector<Refusal> cases = {{"3 2\n0 1\n1 2\n", 1, "skip_lines 1"},
                                      {"# c\n3 2\n500 70\n500 10\n", 2, "skip_lines 2"},
                                      {"3 3 2\n1 1 5\n3 2 6\n", 1, "skip_lines 1"},
                                      {"# ToNodeId FromNodeId\n1 2\n", 2, "columns"},
                                      {"creationDate|a|b\n7|1|2\n", 2, "'creationDate' and 'a'"},
                                      {"a b\nc d\n1 2\n", 1, "header = true"},
                                      {"Ferries\nx,y\ny,z\n", 1, "skip_lines 1"},
                                      {"x,y\n#tag,x\ny,x\n", 2, "comments = false"},
                                      {"boss,clerk\nx,y\n", 1, "header = false"},
                                      {"a;b,c\nc;d,a\n", 1, "separator"}};
  for (const Refusal& c : cases)
    EXPECT_TRUE(refused(c.file, c.line, c.cause, with_names())) << c.file;
}

TEST_F(EdgeList, SaysThatAGraphIsUndirected) {
  EXPECT_TRUE(read("% sym unweighted\n1 2\n").undirected);
  EXPECT_TRUE(read("p edge 2 1\ne 1 2\n").undirected);
  EXPECT_FALSE(read("% asym unweighted\n1 2\n").undirected);
}

TEST_F(EdgeList, WritesAFormulaOnlyOnRequest) {
  const io::Graph graph = read("1 2 =1+1\n", as_text());
  EXPECT_THROW(io::write(graph, path("out"), io::Format::csv), io::FileError);
  io::write(graph, path("out"), io::Format::csv, {0, {}, io::Formulas::escape});
  EXPECT_EQ(load("out"), "source,target,column3\n1,2,'=1+1\n");
}

TEST_F(EdgeList, SkipsLinesOnRequest) {
  io::ReadOptions options;
  options.skip_lines = 1;
  EXPECT_EQ(lines(read("3 2\n0 1\n1 2\n", options)), "0 1\n1 2\n");
  EXPECT_TRUE(refused("2\n0 1\nx\n", 3, "'x'", options));
}

TEST_F(EdgeList, RefusesWithLineAndCause) {
  const std::vector<Refusal> cases = {
      {"a b\nb c\n", 1, "allow_names"},
      {"1 x\n1 2\n", 1, "'x'"},
      {"1,2\n#N/A,4\n", 2, "'#N/A'"},
      {"#DIV/0!\t2\n3\t4\n", 1, "'#DIV/0!'"},
      {"to,x,from\n1,a,2\n", 2, "columns 3,1 keeps"},
      {"1 2\n3\n", 2, "target (column 2) is missing"},
      {"2\n0 1\n1 2\n", 1, "skip_lines 1"},
      {"1,2\n,4\n", 2, "source (column 1) is missing"},
      {"1\t2\t3\n1\t\t5\n", 2, "target (column 2) is missing"},
      {"7 007\n", 1, "IdKind::integer"},
      {"1 2 0.5\n1 2 9007199254740993\n", 2, "exactly"},
      {"1 2\n1.5 2\n", 2, "'1.5'"},
      {"1;2\n1.000;2\n", 2, "'1.000'"},
      {"1,234\t5\n7\t8\n", 1, "'1,234'"},
      {"1,2\n4.39805E+12,2\n", 2, "rounding"},
      {"1 9223372036854775808\n", 1, "64-bit"},
      {"1 2 3\n4 5\n", 2, "weight is missing"},
      {"1 2\n4 5 6\n", 2, "has a weight"},
      {"1 2 heavy\n", 1, "'heavy'"},
      {"1;2;1,500\n", 1, "'1,500'"},
      {"1;2;0,5\n1;2;1.500\n", 2, "ambiguous"},
      {"1,2,3,\"two\nlines\"\n", 1, "span lines"},
      {std::string("1\0 \0002\0\n\0", 8), 1, "UTF-8"},
      {"1 2\n3 4" + std::string(3 << 20, ' ') + "\n5 6\n", 2, "limit"}};
  for (const Refusal& c : cases) {
    EXPECT_TRUE(refused(c.file, c.line, c.cause)) << c.file.substr(0, 40);
  }
}

TEST_F(EdgeList, JoinsChunksAndCountsLinesAcrossThem) {
  std::mt19937 random(2);
  std::string text;
  std::string expected;
  constexpr int count = 200'000;
  for (int i = 0; i < count; ++i) {
    const std::string source = std::to_string(random());
    const std::string label = i > count / 2 && random() % 2 == 0 ? "x" + source : "";
    if (random() % 50 == 0) {
      text += "# comment\r\n";
      continue;
    }
    text.append(source).append(",7,").append(label).append("\r\n");
    expected.append(source).append(label.empty() ? " 7" : " 7 ").append(label).append("\n");
  }
  io::ReadOptions options = as_text();
  options.threads = 3;
  EXPECT_TRUE(lines(read(text, options)) == expected);
  EXPECT_TRUE(refused(text + "1,x\r\n" + text + "2,y\r\n", count + 1, "'x'", options));
}

}  // namespace
