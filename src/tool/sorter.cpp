#include "sorter.hpp"

#include <queue>
#include <zipstride/coalesce.hpp>

#include "staging.hpp"

namespace zipstride::tool {
namespace {

// From `begin`, passes the whole groups before `end` whose last entries satisfy `holds`.
template <class Predicate>
Index skip_groups(Index begin, Index end, const Predicate& holds) {
  constexpr Index group = Spill::group;
  const Index first = begin / group;
  const Index count = detail::partition_point(
      end / group - first, [&](Index i) { return holds((first + i + 1) * group - 1); });
  return std::max(begin, (first + count) * group);
}

// Chooses the slices of each batch, by looking only at the last entry of each block of a piece.
// The next blocks of all pieces are a quarter of a batch, and the others fill the rest.
class Splitters {
 public:
  Splitters(const Spill& spill, bool by_column, double entry_load, double text_load)
      : spill_(spill),
        by_column_(by_column),
        entry_load_(entry_load),
        text_load_(text_load),
        taken_(spill.pieces()) {}

  std::vector<Spill::Slice> next() {
    const auto later = [](const Block& a, const Block& b) { return b.last < a.last; };
    std::priority_queue<Block, std::vector<Block>, decltype(later)> blocks(later);
    const auto offer = [&](Index piece, Index begin) {
      if (begin < spill_.size(piece)) blocks.push(block_from(piece, begin));
    };
    for (Index piece = 0; piece < spill_.pieces(); ++piece) offer(piece, taken_[piece]);
    std::vector<Index> ends = taken_;
    detail::EntryKey splitter{};
    for (double total = 0; !blocks.empty() && (total == 0 || total + blocks.top().load <= 0.75);) {
      const Block block = blocks.top();
      blocks.pop();
      total += block.load;
      splitter = block.last;
      offer(block.piece, ends[block.piece] = block.end);
    }
    for (; !blocks.empty(); blocks.pop()) {
      const Block& block = blocks.top();
      const auto precedes = [&](Index entry) { return key(block.piece, entry) < splitter; };
      const Index begin = skip_groups(ends[block.piece], block.end, precedes);
      const Index count = std::min(block.end - begin, Spill::group - begin % Spill::group);
      ends[block.piece] =
          begin + detail::partition_point(count, [&](Index i) { return precedes(begin + i); });
    }
    std::vector<Spill::Slice> slices;
    for (Index piece = 0; piece < spill_.pieces(); ++piece) {
      if (ends[piece] > taken_[piece]) slices.push_back({piece, taken_[piece], ends[piece]});
    }
    taken_ = ends;
    return slices;
  }

 private:
  struct Block {
    detail::EntryKey last;
    Index piece, end;
    double load;
  };

  // Equal ids are in order of their pieces.
  detail::EntryKey key(Index piece, Index entry) const {
    auto [major, minor] = spill_.ids(piece, entry);
    if (by_column_) std::swap(major, minor);
    constexpr detail::Word sign = detail::Word{1} << 63;
    return {{major ^ sign, minor ^ sign, static_cast<detail::Word>(piece)}};
  }

  Block block_from(Index piece, Index begin) const {
    const double most = 0.25 / static_cast<double>(spill_.pieces());
    const Index before = spill_.text_before(piece, begin);
    const auto load = [&](Index count) {
      return entry_load_ * static_cast<double>(count) +
             text_load_ * static_cast<double>(spill_.text_before(piece, begin + count) - before);
    };
    const Index left =
        std::min(spill_.size(piece) - begin, static_cast<Index>(most / entry_load_) + 1);
    const auto fits = [&](Index last) { return load(last + 1 - begin) <= most; };
    Index count = skip_groups(begin, begin + left, fits) - begin;
    if (count == 0)
      count = 1 + detail::partition_point(left - 1, [&](Index i) { return fits(begin + i + 1); });
    return {key(piece, begin + count - 1), piece, begin + count, load(count)};
  }

  const Spill& spill_;
  bool by_column_;
  double entry_load_, text_load_;
  std::vector<Index> taken_;
};

// One for each payload, or nothing if only the Coalescer can do it.
std::optional<std::vector<AnyReducer>> library_reducers(const Options& options,
                                                        const io::Graph& graph) {
  if (!options.coalesce || options.coalesce == Reducer::count || !options.reducers.empty())
    return {};
  if (options.duplicates_must_agree && (graph.values.index() != 0 || !graph.text.empty()))
    return {};
  const Reducer reducer = *options.coalesce;
  const AnyReducer all[] = {Sum{}, Min{}, Max{}, Mean{}, First{}, Last{}};
  std::vector<AnyReducer> reducers;
  bool serves = true;
  files::visit_values(graph.values, [&](const auto& values) {
    using T = typename std::decay_t<decltype(values)>::value_type;
    reducers.push_back(all[static_cast<int>(reducer)]);
    if constexpr (std::is_integral_v<T>) {  // A sum must not wrap, and a mean is real.
      double most = 0;
      for (const T value : values) most += std::abs(static_cast<double>(value));
      serves = reducer != Reducer::mean && most < 0x1p62;
    } else {
      serves = std::is_same_v<T, double>;
    }
  });
  if (!graph.text.empty())
    reducers.push_back(reducer == Reducer::last ? AnyReducer(Last{}) : First{});
  return serves ? std::optional(reducers) : std::nullopt;
}

// Coalescing takes a little more scratch than sorting, and only ids that a shape can hold.
bool can_coalesce(const Options& options, const io::Graph& graph) {
  const auto outside = [](Index id) { return id < 0 || id == INT64_MAX; };
  return !options.memory_limit && std::none_of(graph.rows.begin(), graph.rows.end(), outside) &&
         std::none_of(graph.cols.begin(), graph.cols.end(), outside);
}

}  // namespace

void sort_entries(const Device& device, bool by_column, io::Graph& graph) {
  device.run([&](const auto& exec) {
    Staging staging(exec);
    const auto columns = staging.put(graph);
    sort_by_key(exec, ids_in(columns, by_column), payloads_in(columns));
    staging.fetch(columns, graph, length_of(graph.rows));
  });
}

void sort_graph(const Device& device, const Options& options, io::Graph& graph) {
  const auto reducers = library_reducers(options, graph);
  if (!reducers || !can_coalesce(options, graph))
    return sort_entries(device, options.by_column, graph);
  device.run([&](const auto& exec) {
    Staging staging(exec);
    const auto columns = staging.put(graph);
    staging.fetch(columns, graph, coalesce(exec, edges_in(columns, options.by_column), *reducers));
  });
}

void Sorter::add(io::Graph& piece) {
  sort_entries(device_, by_column_, piece);
  spill_.append(piece);
}

void Sorter::drain(const io::Graph& outline, Index table_bytes, const BatchVisit& visit) {
  Index entries = 0, done = 0;
  for (Index piece = 0; piece < pieces(); ++piece) entries += spill_.size(piece);
  const auto kind = static_cast<files::ValueKind>(outline.values.index());
  io::Graph batch;
  batch.values = files::make_values(kind);
  const Index bytes = entry_bytes(batch) + (spill_.has_text() ? 8 : 0);
  Splitters splitters(spill_, by_column_, budget_.entry_load(bytes, 0, table_bytes),
                      budget_.text_load(table_bytes));
  do {
    if (batch.values.index() != outline.values.index()) batch.values = files::make_values(kind);
    spill_.load(splitters.next(), batch);
    done += files::length_of(batch.rows);
    sort_entries(device_, by_column_, batch);
    visit(batch, done == entries, static_cast<double>(done) / static_cast<double>(entries + 1));
  } while (done < entries);
  spill_.clear();
}

}  // namespace zipstride::tool
