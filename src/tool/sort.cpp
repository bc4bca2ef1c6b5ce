#include "commands.hpp"

#include <iomanip>
#include <numeric>
#include <utility>

#include "../io/formats/matrix_market.hpp"
#include "entries.hpp"
#include "renumber.hpp"

namespace zipstride::tool {
namespace {

using detail::files::Team;

void transpose_if_asked(const Options& options, io::Graph& graph) {
  if (options.symmetrize && graph.num_rows != graph.num_cols) {
    stop("--symmetrize needs a square matrix, but this one is ", graph.num_rows, " x ",
         graph.num_cols);
  }
  if (!options.transpose) return;
  graph.rows.swap(graph.cols);
  std::swap(graph.num_rows, graph.num_cols);
}

Index remove_self_loops(const Device& device, Entries& entries) {
  detail::FilterJob job;
  job.ids = entries.keys();
  job.columns = entries.columns();
  return device.run(job);
}

// Returns how many entries remain.
Index sort_or_merge(const Device& device, const Options& options, Entries& entries) {
  if (!options.merge) {
    device.run(detail::SortJob{entries.keys(), entries.payloads(), {}});
    return entries.keys().size;
  }
  detail::CoalesceJob job;
  job.keys = entries.keys();
  job.payloads = entries.payloads();
  job.reductions = entries.reductions();
  return device.run(job);
}

void sort_here(const Device& device, const Options& options, io::Graph& graph) {
  const auto size = static_cast<Index>(graph.rows.size());
  Entries entries(device, graph, options,
                  options.merge == Merge::sum && sums_may_overflow(graph, size));
  entries.fetch(entries.columns(), sort_or_merge(device, options, entries));
}

// Holds all steps against --memory-limit before the first, so that a refusal names enough for all.
void require_memory(const Device& device, const Options& options, const io::Graph& graph) {
  // It has the graph's kinds of columns, but no entries.
  io::Graph outline;
  outline.num_rows = graph.num_rows;
  outline.num_cols = graph.num_cols;
  std::visit([&](const auto& values) { outline.values = std::decay_t<decltype(values)>(); },
             graph.values);
  outline.text.resize(graph.text.empty() ? 0 : 1);

  auto size = static_cast<Index>(graph.rows.size());
  const Index off_diagonal =
      std::inner_product(graph.rows.begin(), graph.rows.end(), graph.cols.begin(), Index{0},
                         std::plus<>(), std::not_equal_to<>());
  std::size_t bytes = 0;
  const Device probe = device.probe(bytes);
  if (options.no_self_loops) {
    Entries entries(probe, outline, {}, false, std::exchange(size, off_diagonal));
    remove_self_loops(probe, entries);
  }
  if (options.symmetrize) size += off_diagonal;
  if (options.renumber && graph.names.empty()) renumber(probe, {}, outline, size);
  Entries entries(probe, outline, options,
                  options.merge == Merge::sum && sums_may_overflow(graph, size), size);
  sort_or_merge(probe, options, entries);
  detail::admit(device.context(), bytes);
}

void filter_and_mirror(const Device& device, const Options& options, io::Graph& graph) {
  if (options.no_self_loops) {
    Entries entries(device, graph, {}, false);
    entries.fetch(entries.columns(), remove_self_loops(device, entries));
  }
  if (options.symmetrize) detail::files::mirror_entries(detail::files::Symmetry::symmetric, graph);
}

// Drops, with a warning, what `format` cannot hold.
void drop_what_is_not_written(io::Format format, const Team& team, io::Graph& graph,
                              Console& console) {
  if (format == io::Format::edges) return;
  const bool has_text = team.any(!graph.text.empty());
  if (format == io::Format::npy && (has_text || graph.values.index() != 0)) {
    console.warn("a .npy file holds only the ids; --to csr or --to edges keeps the values");
    graph.values = {};
  } else if (has_text) {
    console.warn("a matrix holds no columns after the weight; --to edges keeps them");
  }
  graph.text = io::Column<char>();
  graph.text_offsets = io::Column<Index>();
}

}  // namespace

void sort_file(const Options& options, const Device& device, const Team& team, const Sorter& sorter,
               Console& console) {
  io::ReadOptions reading = options.reading;
  reading.progress = console.stage("reading");
  io::Graph graph = detail::files::read_graph(options.input, reading, team);
  for (const std::string& warning : graph.warnings) console.warn(warning);
  const io::Format format = options.format.value_or(graph.format);
  const Index read = team.sum(static_cast<Index>(graph.rows.size()));
  drop_what_is_not_written(format, team, graph, console);

  console.stage("sorting");
  const double start = console.seconds();
  transpose_if_asked(options, graph);
  if (options.memory_limit && !sorter) require_memory(device, options, graph);
  // The diagonal is that of the input, so its entries go before rows and columns get new numbers.
  filter_and_mirror(device, options, graph);
  const OldIds old = options.renumber
                         ? renumber(device, team, graph, static_cast<Index>(graph.rows.size()))
                         : OldIds{};
  sorter ? sorter(device, options, graph) : sort_here(device, options, graph);
  const Index written = team.sum(static_cast<Index>(graph.rows.size()));
  const double sort_seconds = console.seconds() - start;

  // The output may replace the input, so the way back to the old ids is saved first.
  if (!options.map.empty()) write_map(old, graph, format, options.map, team);
  console.clear_progress();
  const io::Progress progress = options.output == "-" ? io::Progress() : console.stage("writing");
  detail::files::write_graph(graph, options.output, format, {reading.threads, progress}, team);
  team.meet();
  console.say(concat(written, written == 1 ? " entry" : " entries",
                     written == read ? "" : concat(" (from ", read, ")"), " sorted on ",
                     team.size == 1 ? "" : concat(team.size, " ranks, "), device.name(), " in ",
                     std::fixed, std::setprecision(3), sort_seconds, " s, ", console.seconds(),
                     " s in all"));
}

}  // namespace zipstride::tool
