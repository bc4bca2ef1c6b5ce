#include "sort.hpp"

#include <iomanip>
#include <utility>

#include "../io/matrix_market.hpp"
#include "entries.hpp"
#include "renumber.hpp"

namespace zipstride::tool {
namespace {

void sort_entries(const Device& device, const Options& options, io::Graph& graph) {
  auto count = static_cast<Index>(graph.rows.size());
  Entries entries(device, graph, options,
                  options.merge == Merge::sum && sums_may_overflow(graph, count));
  if (options.merge) {
    detail::CoalesceJob job;
    job.keys = entries.keys();
    job.payloads = entries.payloads();
    job.reductions = entries.reductions();
    count = device.run(job);
  } else {
    device.run(detail::SortJob{entries.keys(), entries.payloads(), {}});
  }
  entries.fetch(entries.columns(), count);
}

}  // namespace

void transpose_if_asked(const Options& options, io::Graph& graph) {
  if (options.symmetrize && graph.num_rows != graph.num_cols) {
    stop("--symmetrize needs a square matrix, but this one is ", graph.num_rows, " x ",
         graph.num_cols);
  }
  if (!options.transpose) return;
  graph.rows.swap(graph.cols);
  std::swap(graph.num_rows, graph.num_cols);
}

void filter_and_mirror(const Device& device, const Options& options, io::Graph& graph) {
  if (options.no_self_loops) {
    Entries entries(device, graph, {}, false);
    detail::FilterJob job;
    job.ids = entries.keys();
    job.columns = entries.columns();
    entries.fetch(entries.columns(), device.run(job));
  }
  if (options.symmetrize) detail::files::mirror_entries(detail::files::Symmetry::symmetric, graph);
}

void warn_of_losses(const io::Graph& graph, io::Format format, Console& console) {
  const bool has_text = !graph.text.empty();
  if (format == io::Format::npy && (has_text || graph.values.index() != 0)) {
    console.warn("a .npy file holds only the ids; --to csr or --to edges keeps the values");
  } else if (format != io::Format::edges && has_text) {
    console.warn("a matrix holds no columns after the weight; --to edges keeps them");
  }
}

std::string summary(Index written, Index read, const std::string& where, double sort_seconds,
                    const Console& console) {
  return concat(written, written == 1 ? " entry" : " entries",
                written == read ? "" : concat(" (from ", read, ")"), " sorted on ", where, " in ",
                std::fixed, std::setprecision(3), sort_seconds, " s, ", console.seconds(),
                " s in all");
}

void sort_file(const Options& options, Console& console) {
  const Device device(options);
  io::ReadOptions reading = options.reading;
  reading.progress = console.stage("reading");
  io::Graph graph = io::read(options.input, reading);
  for (const std::string& warning : graph.warnings) console.warn(warning);
  const io::Format format = options.format.value_or(graph.format);
  const auto read = static_cast<Index>(graph.rows.size());
  warn_of_losses(graph, format, console);

  console.stage("sorting");
  const double start = console.seconds();
  transpose_if_asked(options, graph);
  // The diagonal is that of the input, so its entries go before rows and columns get new numbers.
  filter_and_mirror(device, options, graph);
  const OldIds old = options.renumber ? renumber(device, graph) : OldIds{};
  sort_entries(device, options, graph);
  const double sort_seconds = console.seconds() - start;

  // The output may replace the input, so the way back to the old ids is saved first.
  if (!options.map.empty()) write_map(old, graph, format, options.map);
  console.clear_progress();
  io::write(graph, options.output, format,
            {reading.threads, options.output == "-" ? io::Progress() : console.stage("writing")});
  console.say(
      summary(static_cast<Index>(graph.rows.size()), read, device.name(), sort_seconds, console));
}

}  // namespace zipstride::tool
