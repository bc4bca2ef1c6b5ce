#include "chunks.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "../file/parallel.hpp"
#include "cursor.hpp"

namespace zipstride::detail::files {
namespace {

// Small enough to balance threads and to give up early on a bad file. Fuzzers need tiny chunks
// to reach the seams.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr std::size_t chunk_bytes = 48;
#else
constexpr std::size_t chunk_bytes = std::size_t{1} << 20;
#endif

// The lines that start within this member's share of the bytes.
std::string_view own_lines(std::string_view text, const Team& team) {
  const auto start = [&](int member) {
    std::size_t at = team.share_begin(static_cast<Index>(text.size()), member);
    while (at > 0 && at < text.size() &&
           (!is_line_end(text[at - 1]) || (text[at - 1] == '\r' && text[at] == '\n'))) {
      ++at;
    }
    return at;
  };
  const std::size_t begin = start(team.rank);
  return text.substr(begin, start(team.rank + 1) - begin);
}

std::vector<Chunk> cut(std::string_view text) {
  std::vector<Chunk> chunks;
  while (!text.empty()) {
    std::size_t size = std::min(chunk_bytes, text.size());
    const std::size_t most = std::min(size + max_line_bytes + 1, text.size());
    while (size < most && !is_line_end(text[size - 1])) ++size;
    // The line is over the limit; parsing this chunk will say so, and the rest is not needed.
    const bool overlong = size < text.size() && !is_line_end(text[size - 1]);
    if (size < text.size() && text[size - 1] == '\r' && text[size] == '\n') ++size;
    chunks.emplace_back().text = text.substr(0, size);
    if (overlong) break;
    text.remove_prefix(size);
  }
  return chunks;
}

io::Values make_values(ValueKind kind) {
  const io::Values all[] = {{},
                            io::Column<std::int64_t>(),
                            io::Column<std::uint64_t>(),
                            io::Column<double>(),
                            io::Column<std::complex<double>>()};
  return all[static_cast<int>(kind)];
}

// Closes the gaps that comments and empty lines left.
template <class T>
void close_gaps(io::Column<T>& column, const std::vector<Chunk>& chunks) {
  Index size = 0;
  for (const Chunk& chunk : chunks) {
    const auto first = column.begin() + chunk.first_slot;
    if (size != chunk.first_slot) std::copy(first, first + chunk.entries, column.begin() + size);
    size += chunk.entries;
  }
  column.resize(size);
}

void join_further_text(std::vector<Chunk>& chunks, int threads, io::Graph& graph) {
  std::vector<Index> first_entry{0};
  std::vector<Index> first_char{1};  // Entries with no further columns point to character 0.
  for (const Chunk& chunk : chunks) {
    first_entry.push_back(first_entry.back() + chunk.entries);
    first_char.push_back(first_char.back() + static_cast<Index>(chunk.further_text.size()));
  }
  const bool any = first_char.back() > 1;
  graph.text = io::Column<char>(any ? first_char.back() : 0);
  graph.text_offsets = io::Column<Index>(any ? first_entry.back() : 0);
  if (!any) return;

  graph.text[0] = '\n';
  parallel_for(static_cast<Index>(chunks.size()), threads, {}, [&](Index c) {
    const Chunk chunk = std::move(chunks[c]);  // Frees each piece as soon as it is copied.
    std::copy(chunk.further_text.begin(), chunk.further_text.end(),
              graph.text.begin() + first_char[c]);
    for (Index i = 0; i < chunk.entries; ++i) {
      graph.text_offsets[first_entry[c] + i] =
          chunk.further_text.empty() ? 0 : first_char[c] + chunk.further_offsets[i];
    }
  });
}

}  // namespace

Index count_line_ends(std::string_view text) {
  if (text.empty()) return 0;
  const auto ends_line = [&](std::size_t i) {
    return (text[i] == '\n') | ((text[i] == '\r') & (text[i + 1] != '\n'));
  };
  Index count = is_line_end(text.back()) ? 1 : 0;
  std::size_t i = 0;
  // Counting into one byte lets the compiler use every lane of a vector.
  for (constexpr std::size_t block = 128; i + block < text.size(); i += block) {
    std::uint8_t in_block = 0;
    for (std::size_t j = 0; j < block; ++j) in_block += ends_line(i + j);
    count += in_block;
  }
  for (; i + 1 < text.size(); ++i) count += ends_line(i);
  return count;
}

void parse_chunks(std::string_view text, Index first_line, ValueKind kind, int threads,
                  const io::Progress& progress, const ChunkParser& parse, const Team& team,
                  io::Graph& graph) {
  threads = thread_count(threads);
  std::vector<Chunk> chunks = cut(own_lines(text, team));
  const auto count = static_cast<Index>(chunks.size());
  std::vector<Index> lines(count);
  parallel_for(count, threads, {}, [&](Index c) { lines[c] = count_line_ends(chunks[c].text); });

  first_line += team.sum_before(std::accumulate(lines.begin(), lines.end(), Index{0}));
  Index slots = 0;
  for (Index c = 0; c < count; ++c) {
    chunks[c].first_line = first_line + slots;
    chunks[c].first_slot = slots;
    slots += lines[c];
  }
  ++slots;  // The last line may have no end.
  graph.rows.resize(slots);
  graph.cols.resize(slots);
  graph.values = make_values(kind);
  visit_values(graph.values, [&](auto& column) { column.resize(slots); });

  parallel_for(count, threads, progress, [&](Index c) { parse(chunks[c], graph); });
  close_gaps(graph.rows, chunks);
  close_gaps(graph.cols, chunks);
  visit_values(graph.values, [&](auto& column) { close_gaps(column, chunks); });
  join_further_text(chunks, threads, graph);
}

void fit_shape(io::Graph& graph, [[maybe_unused]] int threads, const Team& team) {
  const auto size = static_cast<Index>(graph.rows.size());
  Index largest = -1;
#pragma omp parallel for reduction(max : largest) \
    num_threads(thread_count(threads)) if (size > 65536)
  for (Index i = 0; i < size; ++i) largest = std::max({largest, graph.rows[i], graph.cols[i]});
  largest = team.max(largest);
  graph.num_rows = graph.num_cols = std::min(largest, std::numeric_limits<Index>::max() - 1) + 1;
}

}  // namespace zipstride::detail::files
