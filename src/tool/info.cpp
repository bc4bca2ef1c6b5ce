// Everything is found by sorting, so memory follows the entries and not the largest id.
#include "commands.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>
#include <sstream>
#include <zipstride/sort.hpp>

#include "../io/file/output_file.hpp"
#include "renumber.hpp"

namespace zipstride::tool {
namespace {

// The spread of entries over the rows, or columns, that have any.
struct Degrees {
  Index used = 0;
  Index min = 0, median = 0, p99 = 0, max = 0;
  double mean = 0;
};

struct Facts {
  Index entries = 0, duplicates = 0, self_loops = 0;
  Index min_id = 0, max_id = INT64_MIN;
  const char* values = "";
  std::optional<files::DialectReport> dialect;
  bool by_row = false, by_column = false;
  Degrees rows, cols;
  std::vector<std::vector<Index>> density;  // Entries in each cell of a grid over the matrix.
};

// Counts the runs of ascending ids by their length. Few lengths can occur.
class DegreeCounter {
 public:
  void add(const io::Column<Index>& sorted) {
    for (const Index id : sorted) {
      if (id != id_) close();
      id_ = id;
      ++run_;
    }
  }

  Degrees finish() {
    close();
    Degrees result;
    Index entries = 0, seen = 0;
    for (const auto& [degree, count] : counts_) {
      result.used += count;
      entries += degree * count;
    }
    for (const auto& [degree, count] : counts_) {
      if (seen == 0) result.min = degree;
      if (2 * seen < result.used) result.median = degree;
      if (100 * seen < 99 * result.used) result.p99 = degree;
      result.max = degree;
      result.mean = static_cast<double>(entries) / static_cast<double>(result.used);
      seen += count;
    }
    return result;
  }

 private:
  void close() {
    if (run_ != 0) ++counts_[std::exchange(run_, 0)];
  }

  std::map<Index, Index> counts_;
  Index id_ = 0, run_ = 0;
};

// Splits the ids from `first` up to `end` into equal cells.
class Axis {
 public:
  Axis(Index first, Index end, int most)
      : first_(static_cast<double>(first)),
        length_(std::max(static_cast<double>(end) - first_, 1.0)),
        cells_(static_cast<int>(std::min<double>(length_, most))) {}

  int cells() const { return cells_; }
  int cell(Index id) const {
    return std::min(static_cast<int>((static_cast<double>(id) - first_) * cells_ / length_),
                    cells_ - 1);
  }

 private:
  double first_, length_;
  int cells_;
};

Facts find_facts(const Options& options, const Device& device, const Budget& budget,
                 Pipeline& pipeline, Console& console) {
  const io::Graph& graph = pipeline.reading.graph;
  Facts facts;
  facts.entries = pipeline.entries;
  facts.by_row = pipeline.sorted_by[0];
  facts.by_column = pipeline.sorted_by[1];
  facts.min_id = pipeline.least_id;
  facts.dialect = pipeline.reading.dialect;
  constexpr const char* kinds[] = {"none", "integer", "integer", "real", "complex"};
  facts.values = pipeline.reading.has_further ? "further columns" : kinds[graph.values.index()];
  // A character is about twice as high as it is wide.
  const Index first = std::min<Index>(facts.min_id, 0);
  const Axis down(first, graph.num_rows, 16), across(first, graph.num_cols, 32);
  facts.density.assign(down.cells(), std::vector<Index>(across.cells()));

  DegreeCounter rows, cols;
  Sorter by_column(device, budget, false, options.temp_dir);
  const bool one_batch = pipeline.pieces() == 1;
  const io::Progress progress = console.stage("counting");
  std::optional<std::pair<Index, Index>> previous;
  pipeline.drain([&](io::Graph& batch, bool /*last*/, double done) {
    for (Index i = 0; i < length_of(batch.rows); ++i) {
      const std::pair entry{batch.rows[i], batch.cols[i]};
      facts.self_loops += entry.first == entry.second && !options.reading.bipartite;
      facts.duplicates += std::exchange(previous, entry) == entry;
      facts.max_id = std::max({facts.max_id, entry.first, entry.second});
      ++facts.density[down.cell(entry.first)][across.cell(entry.second)];
    }
    rows.add(batch.rows);
    batch.rows.swap(batch.cols);
    std::fill(batch.cols.begin(), batch.cols.end(), 0);
    batch.values = {};
    one_batch ? sort_entries(device, false, batch) : by_column.add(batch);
    cols.add(batch.rows);
    if (progress) progress(done / 2);
  });
  if (!one_batch) {
    by_column.drain({}, pipeline.table_bytes(), [&](io::Graph& batch, bool /*last*/, double done) {
      cols.add(batch.rows);
      if (progress) progress(0.5 + done / 2);
    });
  }
  facts.rows = rows.finish();
  facts.cols = cols.finish();
  return facts;
}

std::string separator_name(const std::string& separator) {
  return separator == " " ? "space" : separator == "\t" ? "tab" : separator;
}

const char* format_name(const io::Graph& graph) {
  constexpr const char* names[] = {"mtx", "edges", "npy", "csr"};
  return names[static_cast<int>(graph.format)];
}

// Shades go by the logarithm of the count, or hubs would leave everything else blank.
void print_plot(std::ostream& out, const std::vector<std::vector<Index>>& grid) {
  constexpr std::string_view shades = ".:-=+*#%@";
  Index most = 0;
  for (const auto& line : grid) most = std::max(most, *std::max_element(line.begin(), line.end()));
  const std::string border = "+" + std::string(grid[0].size(), '-') + "+\n";
  out << '\n' << border;
  for (const auto& line : grid) {
    out << '|';
    for (const Index count : line) {
      const double share = std::log1p(count) / std::log1p(most);
      out << (count == 0 ? ' ' : shades[std::lround(share * (shades.size() - 1))]);
    }
    out << "|\n";
  }
  out << border << "'@' is " << most << (most == 1 ? " entry\n" : " entries\n");
}

void print_text(std::ostream& out, const io::Graph& graph, const Facts& facts) {
  out << "format      " << format_name(graph) << "\nshape       " << graph.num_rows << " x "
      << graph.num_cols << "\nentries     " << facts.entries << "\nvalues      " << facts.values
      << "\nduplicates  " << facts.duplicates << "\nself-loops  " << facts.self_loops
      << "\nsorted      "
      << (facts.by_row      ? "by row"
          : facts.by_column ? "by column"
                            : "no")
      << '\n';
  if (const auto& dialect = facts.dialect) {
    out << "dialect     separator " << std::quoted(separator_name(dialect->separator), '\'')
        << (dialect->header ? ", a header" : ", no header") << ", source in column "
        << dialect->source << ", target in " << dialect->target
        << (dialect->weight != 0 ? concat(", weight in ", dialect->weight) : "")
        << (dialect->text_ids ? ", text ids\n" : ", integer ids\n");
  }
  if (facts.entries == 0) return;
  out << "ids         " << facts.min_id + graph.id_base << " to " << facts.max_id + graph.id_base
      << "\n\n";
  const auto line = [&](const char* name, const auto&... cells) {
    out << std::left << std::setw(8) << name << std::right << std::fixed << std::setprecision(2);
    ((out << ' ' << std::setw(9) << cells), ...) << '\n';
  };
  const auto spread = [&](const char* name, const Degrees& d) {
    line(name, d.used, d.min, d.median, d.mean, d.p99, d.max);
  };
  line("degrees", "non-empty", "min", "median", "mean", "99%", "max");
  spread("rows", facts.rows);
  spread("columns", facts.cols);
  print_plot(out, facts.density);
}

void print_json(std::ostream& out, const io::Graph& graph, const Facts& facts) {
  const char* separator = "{\n";
  const auto field = [&](const char* name) -> std::ostream& {
    return out << std::exchange(separator, ",\n") << "  " << std::quoted(name) << ": ";
  };
  const auto spread = [&](const char* name, const Degrees& d) {
    field(name) << R"({"non_empty": )" << d.used << R"(, "min": )" << d.min << R"(, "median": )"
                << d.median << R"(, "mean": )" << d.mean << R"(, "p99": )" << d.p99
                << R"(, "max": )" << d.max << '}';
  };
  const auto id = [&](Index value) {
    return facts.entries == 0 ? "null" : std::to_string(value + graph.id_base);
  };
  out << std::boolalpha;
  field("format") << std::quoted(format_name(graph));
  field("shape") << '[' << graph.num_rows << ", " << graph.num_cols << ']';
  field("entries") << facts.entries;
  field("values") << std::quoted(facts.values);
  field("duplicates") << facts.duplicates;
  field("self_loops") << facts.self_loops;
  field("sorted_by_row") << facts.by_row;
  field("sorted_by_col") << facts.by_column;
  field("min_id") << id(facts.min_id);
  field("max_id") << id(facts.max_id);
  spread("row_degrees", facts.rows);
  spread("col_degrees", facts.cols);
  if (const auto& dialect = facts.dialect) {
    field("dialect") << R"({"separator": )" << std::quoted(separator_name(dialect->separator))
                     << R"(, "header": )" << dialect->header << R"(, "columns": [)"
                     << dialect->source << ", " << dialect->target
                     << (dialect->weight != 0 ? concat(", ", dialect->weight) : "")
                     << R"(], "ids": )" << std::quoted(dialect->text_ids ? "text" : "integer")
                     << '}';
  }
  field("density") << '[';
  for (const auto& line : facts.density) {
    detail::print_list(out << (&line == facts.density.data() ? "\n    " : ",\n    "), line);
  }
  out << "\n  ]\n}\n";
}

}  // namespace

void describe_file(const Options& options, const Device& device, const Budget& budget,
                   Console& console) {
  Pipeline pipeline(options, device, budget, {}, console);
  pipeline.read();
  const io::Graph& graph = pipeline.reading.graph;
  const Facts facts = find_facts(options, device, budget, pipeline, console);
  console.clear_progress();

  std::ostringstream text;
  (options.json ? print_json : print_text)(text, graph, facts);
  detail::files::OutputFile out("-");
  out.write(text.str());
  out.commit();
}

}  // namespace zipstride::tool
