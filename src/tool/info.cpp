// Everything is found by sorting, so memory follows the entries and not the largest id.
#include "commands.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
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
  Index min_id = 0, max_id = 0;
  bool by_row = false, by_column = false;
  Degrees rows, cols;
  std::vector<std::vector<Index>> density;  // Entries in each cell of a grid over the matrix.
};

Degrees degrees_of(const io::Column<Index>& sorted) {
  std::vector<Index> degrees;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (i == 0 || sorted[i] != sorted[i - 1]) degrees.push_back(0);
    ++degrees.back();
  }
  if (degrees.empty()) return {};
  zipstride::sort(Host{}, host_view(degrees));
  const auto used = static_cast<Index>(degrees.size());
  const auto percentile = [&](Index p) { return degrees[(p * used + 99) / 100 - 1]; };
  return {used,           degrees.front(), percentile(50),
          percentile(99), degrees.back(),  static_cast<double>(sorted.size()) / used};
}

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

// A character is about twice as high as it is wide.
std::vector<std::vector<Index>> density_of(const io::Graph& graph, Index min_id) {
  const Index first = std::min<Index>(min_id, 0);
  const Axis down(first, graph.num_rows, 16), across(first, graph.num_cols, 32);
  std::vector<std::vector<Index>> grid(down.cells(), std::vector<Index>(across.cells()));
  for (std::size_t i = 0; i < graph.rows.size(); ++i) {
    ++grid[down.cell(graph.rows[i])][across.cell(graph.cols[i])];
  }
  return grid;
}

// Leaves the ids sorted, each column on its own.
Facts find_facts(const Host& host, io::Graph& graph) {
  const auto rows = host_view(graph.rows), cols = host_view(graph.cols);
  Facts facts;
  facts.entries = rows.size();
  facts.by_row = zipstride::is_sorted(host, zip(rows, cols));
  facts.by_column = zipstride::is_sorted(host, zip(cols, rows));
  zipstride::sort(host, zip(rows, cols));
  if (facts.entries > 0) facts.min_id = facts.max_id = rows[0];
  for (Index i = 0; i < facts.entries; ++i) {
    facts.self_loops += rows[i] == cols[i];
    facts.duplicates += i > 0 && rows[i] == rows[i - 1] && cols[i] == cols[i - 1];
    facts.min_id = std::min({facts.min_id, rows[i], cols[i]});
    facts.max_id = std::max({facts.max_id, rows[i], cols[i]});
  }
  facts.density = density_of(graph, facts.min_id);
  facts.rows = degrees_of(graph.rows);
  zipstride::sort(host, cols);
  facts.cols = degrees_of(graph.cols);
  return facts;
}

const char* format_name(const io::Graph& graph) {
  constexpr const char* names[] = {"mtx", "edges", "npy"};
  return names[static_cast<int>(graph.format)];
}

const char* values_name(const io::Graph& graph) {
  constexpr const char* names[] = {"none", "integer", "integer", "real", "complex"};
  return graph.text.empty() ? names[graph.values.index()] : "further columns";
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
      << graph.num_cols << "\nentries     " << facts.entries << "\nvalues      "
      << values_name(graph) << "\nduplicates  " << facts.duplicates << "\nself-loops  "
      << facts.self_loops << "\nsorted      "
      << (facts.by_row      ? "by row"
          : facts.by_column ? "by column"
                            : "no")
      << '\n';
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
  field("values") << std::quoted(values_name(graph));
  field("duplicates") << facts.duplicates;
  field("self_loops") << facts.self_loops;
  field("sorted_by_row") << facts.by_row;
  field("sorted_by_col") << facts.by_column;
  field("min_id") << id(facts.min_id);
  field("max_id") << id(facts.max_id);
  spread("row_degrees", facts.rows);
  spread("col_degrees", facts.cols);
  field("density") << '[';
  for (const auto& line : facts.density) {
    detail::print_list(out << (&line == facts.density.data() ? "\n    " : ",\n    "), line);
  }
  out << "\n  ]\n}\n";
}

}  // namespace

void describe_file(const Options& options, Console& console) {
  io::ReadOptions reading = options.reading;
  reading.progress = console.stage("reading");
  io::Graph graph = io::read(options.input, reading);
  for (const std::string& warning : graph.warnings) console.warn(warning);

  console.stage("counting");
  Options on_host = options;
  on_host.backend = Backend::host;
  if (options.renumber) renumber(Device(on_host), {}, graph, static_cast<Index>(graph.rows.size()));
  const Facts facts = find_facts(Host{reading.threads}, graph);
  console.clear_progress();

  std::ostringstream text;
  (options.json ? print_json : print_text)(text, graph, facts);
  detail::files::OutputFile out("-");
  out.write(text.str());
  out.commit();
}

}  // namespace zipstride::tool
