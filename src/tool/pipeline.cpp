#include "pipeline.hpp"

#include <algorithm>
#include <numeric>
#include <zipstride/filter.hpp>
#include <zipstride/renumber.hpp>

#include "../io/formats/formats.hpp"
#include "staging.hpp"

namespace zipstride::tool {
namespace {

// Renumbering an entry takes, for each of its two ids, room among the old ids, and a copy with its
// position that is sorted, in 1.1 times as much scratch again.
constexpr Index renumbering_bytes = 68;

}  // namespace

Pipeline::Pipeline(const Options& options, const Device& device, const Budget& budget,
                   TeamSorter across, Console& console)
    : options_(options),
      device_(device),
      budget_(budget),
      across_(std::move(across)),
      console_(console),
      sorter_(device, budget, options.by_column, options.temp_dir),
      unnumbered_(options.temp_dir, 1),
      table_(budget.table_bytes()) {}

double Pipeline::load(const files::Reading& so_far, Index count, Index text_bytes) const {
  const Index tables = so_far.name_bytes + table_.bytes();
  const Index bytes =
      entry_bytes(so_far.graph) + (so_far.graph.text.empty() && text_bytes > 0 ? 8 : 0);
  const Index beyond = options_.renumber && !so_far.named ? renumbering_bytes : 0;
  return budget_.entry_load(bytes, beyond, tables) *
             static_cast<double>(options_.symmetrize ? 2 * count : count) +
         budget_.text_load(tables) * static_cast<double>(text_bytes);
}

void Pipeline::take(files::Reading& so_far) {
  if (so_far.named) return unnumbered_.append(so_far.graph);
  spill(so_far, so_far.graph);
}

void Pipeline::restart() {
  sorter_.clear();
  unnumbered_.clear();
  table_ = VertexTable(budget_.table_bytes());
  entries = 0;
  least_id = INT64_MAX;
  sorted_by[0] = sorted_by[1] = true;
  previous_.reset();
}

// Formats that say where their ids start have been lowered by their readers.
bool Pipeline::lowers_ids(const files::Reading& so_far) const {
  return options_.first_id == 1 && !so_far.named && so_far.graph.id_base == 0 &&
         so_far.graph.format != io::Format::csr;
}

bool Pipeline::bipartite(const io::Graph& graph) const {
  return options_.reading.bipartite || graph.num_rows != graph.num_cols;
}

void Pipeline::note_order(const io::Graph& piece) {
  if (piece.rows.empty()) return;
  const Host host{options_.reading.threads};
  const auto rows = host_view(piece.rows), cols = host_view(piece.cols);
  const auto [row, col] = previous_.value_or(std::pair{rows[0], cols[0]});
  sorted_by[0] = sorted_by[0] && std::tie(row, col) <= std::tie(rows[0], cols[0]) &&
                 is_sorted(host, zip(rows, cols));
  sorted_by[1] = sorted_by[1] && std::tie(col, row) <= std::tie(cols[0], rows[0]) &&
                 is_sorted(host, zip(cols, rows));
  previous_ = {piece.rows.back(), piece.cols.back()};
}

void Pipeline::note_least(const io::Graph& piece) {
  for (Index i = 0; i < length_of(piece.rows); ++i)
    least_id = std::min({least_id, piece.rows[i], piece.cols[i]});
}

// The steps before the sort. The diagonal is that of the input, so its entries go before rows and
// columns get new numbers.
void Pipeline::prepare(const files::Reading& so_far, io::Graph& piece) {
  const Index first = lowers_ids(so_far) ? 1 : 0, base = so_far.graph.id_base;
  for (Index i = 0; i < length_of(piece.rows) && (first != 0 || options_.shape); ++i) {
    const Index row = piece.rows[i], col = piece.cols[i];
    if (first != 0 && std::min(row, col) < 1)
      stop("the entry (", row, ", ", col, ") has an id below --first-id 1");
    piece.rows[i] -= first;
    piece.cols[i] -= first;
    if (!options_.shape || (std::min(row, col) >= 0 && row - first < options_.shape->first &&
                            col - first < options_.shape->second))
      continue;
    stop("the entry (", row + base, ", ", col + base, ") lies outside --shape ",
         options_.shape->first, ",", options_.shape->second, ", whose ids start at ", first + base);
  }
  if (options_.command == Command::info) note_order(piece);
  if (options_.format == io::Format::npy) piece.values = {};
  if (options_.transpose) piece.rows.swap(piece.cols);
  if (options_.memory_limit && !across_) require_memory(piece, options_.renumber && !so_far.named);
  if (options_.no_self_loops && !options_.reading.bipartite) {
    device_.run([&](const auto& exec) {
      Staging staging(exec);
      const auto columns = staging.put(piece);
      staging.fetch(columns, piece, remove_self_loops(exec, edges_in(columns)));
    });
  }
  if (options_.symmetrize) files::mirror_entries(files::Symmetry::symmetric, piece);
  entries += length_of(piece.rows);
}

// Holds all steps against --memory-limit before the first, so that a refusal names enough for all.
void Pipeline::require_memory(const io::Graph& piece, bool renumbers) const {
  const Index off_diagonal =
      std::inner_product(piece.rows.begin(), piece.rows.end(), piece.cols.begin(), Index{0},
                         std::plus<>(), std::not_equal_to<>());
  const bool filters = options_.no_self_loops && !options_.reading.bipartite;
  const Index size =
      (filters ? off_diagonal : length_of(piece.rows)) + (options_.symmetrize ? off_diagonal : 0);
  const auto steps = [&](const auto& probe) {
    using View = typename Staging<std::decay_t<decltype(probe)>>::View;
    const auto column = [&](ElementType type, Index count) {
      return View(static_cast<void*>(nullptr), type, {count}, {type.bytes});
    };
    const auto columns = [&](Index count) {
      std::vector<View> all;
      files::visit_columns(piece, [&](const auto& array) {
        all.push_back(column(AnyHostView(host_view(array)).type(), count));
      });
      return all;
    };
    if (filters) remove_self_loops(probe, edges_in(columns(length_of(piece.rows))));
    const auto sorted = columns(size);
    if (renumbers) {
      auto ids = ids_in(sorted);
      if (bipartite(piece)) ids.pop_back();
      zipstride::renumber(probe, ids, ids, column(ids[0].type(), size * length_of(ids)));
    }
    sort_by_key(probe, ids_in(sorted), payloads_in(sorted));
  };
  device_.run([&](const auto& exec) {
    // Unlike scratch_bytes, this probe goes on after a step that does not fit, and needs no arrays.
    std::size_t bytes = 0;
    auto probe = exec;
    detail::ExecutorAccess::context(probe) =
        detail::probing(detail::context_of(exec, "sort"), bytes);
    steps(probe);
    detail::admit(detail::context_of(exec, "sort"), bytes);
  });
}

void Pipeline::spill(const files::Reading& so_far, io::Graph& piece) {
  const double start = console_.seconds();
  const auto kind = static_cast<files::ValueKind>(piece.values.index());
  prepare(so_far, piece);
  if (options_.renumber && !so_far.named) {
    const bool overflowed = table_.overflowed();
    table_.add(device_, piece, bipartite(so_far.graph));
    if (table_.overflowed() && !overflowed)
      console_.say("the table of vertices does not fit in memory; reading on to find its size");
  } else if (options_.command == Command::info ||
             files::counts_entries(options_.format.value_or(so_far.graph.format))) {
    note_least(piece);
  }
  if (table_.overflowed()) {
    sorter_.clear();
    files::clear_entries(piece);
  } else {
    sorter_.add(piece);
  }
  piece.values = files::make_values(kind);
  sort_seconds += console_.seconds() - start;
}

void Pipeline::settle_shape() {
  io::Graph& graph = reading.graph;
  const bool lowered = lowers_ids(reading);
  for (Index* extent : {&graph.num_rows, &graph.num_cols})
    *extent -= lowered && *extent > 0 ? 1 : 0;
  if (options_.shape) std::tie(graph.num_rows, graph.num_cols) = *options_.shape;
  if (options_.symmetrize && graph.num_rows != graph.num_cols) {
    stop("--symmetrize needs a square matrix, but this one is ", graph.num_rows, " x ",
         graph.num_cols);
  }
  if (options_.transpose) {
    std::swap(graph.num_rows, graph.num_cols);
    if (options_.reading.bipartite) graph.names.swap(reading.col_names);
  }
  table_.old.base = lowered ? 1 : graph.id_base;
  graph.id_base = options_.first_id.value_or(options_.renumber ? 0 : graph.id_base);
}

void Pipeline::sort_in_memory() {
  io::Graph& graph = reading.graph;
  const double start = console_.seconds();
  prepare(reading, graph);
  settle_shape();
  if (options_.renumber && !reading.named)
    renumber(device_, options_.reading.team, graph, table_.old);
  if (options_.command == Command::info) note_least(graph);
  across_ ? across_(device_, options_, graph) : sort_graph(device_, options_, graph);
  entries = length_of(graph.rows);
  sort_seconds += console_.seconds() - start;
}

// Sorts and spills the last piece, and those that have waited for their vertices' numbers.
void Pipeline::spill_the_rest(const io::Progress& progress) {
  io::Graph& graph = reading.graph;
  reading.named ? unnumbered_.append(graph) : spill(reading, graph);
  const Index waiting = unnumbered_.pieces();
  for (Index piece = 0; piece < waiting; ++piece) {
    unnumbered_.load({{piece, 0, unnumbered_.size(piece)}}, graph);
    // The reader has given the last piece's names their numbers.
    if (piece + 1 < waiting) files::settle_names(reading, graph);
    spill(reading, graph);
    if (progress) progress(static_cast<double>(piece + 1) / static_cast<double>(waiting));
  }
  unnumbered_.clear();
  if (options_.format == io::Format::npy) graph.values = {};
  settle_shape();
  if (!options_.renumber || reading.named) return;
  table_.finish(graph);
  least_id = 0;
}

void Pipeline::read() {
  files::ReadRequest request = options_.reading;
  request.progress = console_.stage("reading");
  reading = files::read_graph(options_.input, request, across_ ? nullptr : this);
  table_.old.bipartite = bipartite(reading.graph);
  const io::Progress progress = console_.stage("sorting");
  const bool fits = sorter_.pieces() + unnumbered_.pieces() == 0 && !table_.overflowed();
  fits ? sort_in_memory() : spill_the_rest(progress);
}

void Pipeline::drain(const BatchVisit& visit) {
  if (sorter_.pieces() == 0) return visit(reading.graph, true, 1);
  sorter_.drain(reading.graph, table_bytes(), [&](io::Graph& batch, bool last, double done) {
    if (options_.renumber && !reading.named) table_.renumber(batch, options_.reading.threads);
    visit(batch, last, done);
  });
}

}  // namespace zipstride::tool
