#include "text_writer.hpp"

#include <algorithm>
#include <charconv>
#include <vector>

#include "../../../include/detail/base/error.hpp"
#include "../file/output_file.hpp"
#include "../file/parallel.hpp"
#include "../file/strings.hpp"
#include "chunks.hpp"

namespace zipstride::detail::files {
namespace {

constexpr Index number_bytes = 32;  // Any integer or double, and the blank before it.

// A double gets the fewest digits that read back to the same bits.
template <class T>
char* put(char* at, T value) {
  return std::to_chars(at, at + number_bytes, value).ptr;
}

char* put(char* at, std::complex<double> value) {
  at = put(at, value.real());
  *at++ = ' ';
  return put(at, value.imag());
}

std::string_view further_columns(const io::Graph& graph, Index entry) {
  const auto offset = static_cast<std::size_t>(graph.text_offsets[entry]);
  if (offset >= graph.text.size()) {
    fail<InvalidArgument>("io::write", "the text offset of entry ", entry, " is out of range");
  }
  const std::string_view rest(graph.text.data() + offset, graph.text.size() - offset);
  return rest.substr(0, rest.find('\n'));
}

template <class Values>
void format_lines(const io::Graph& graph, [[maybe_unused]] const Values& values, Index base,
                  bool with_text, Index first, Index last, io::Column<char>& lines) {
  constexpr Index numbers_bytes = 4 * number_bytes;
  Index used = 0;
  lines.resize(lines.capacity());
  for (Index i = first; i < last; ++i) {
    std::string_view text;
    if (with_text) {
      // Sorting scattered the offsets, so every one of them misses the cache.
      constexpr Index ahead = 16;
      const auto soon = static_cast<std::size_t>(graph.text_offsets[std::min(i + ahead, last - 1)]);
      if (soon < graph.text.size()) __builtin_prefetch(&graph.text[soon]);
      text = further_columns(graph, i);
    }
    const std::size_t needed = used + numbers_bytes + text.size();
    if (needed > lines.size()) lines.resize(2 * needed);

    char* at = put(lines.data() + used, graph.rows[i] + base);
    *at++ = ' ';
    at = put(at, graph.cols[i] + base);
    if constexpr (!std::is_same_v<Values, std::monostate>) {
      *at++ = ' ';
      at = put(at, values[i]);
    }
    if (!text.empty()) {
      *at++ = ' ';
      at = std::copy(text.begin(), text.end(), at);
    }
    *at++ = '\n';
    used = at - lines.data();
  }
  lines.resize(used);
}

}  // namespace

std::string matrix_market_header(const io::Graph& graph, Index entries) {
  constexpr const char* fields[] = {"pattern", "integer", "integer", "real", "complex"};
  return concat("%%MatrixMarket matrix coordinate ", fields[graph.values.index()], " general\n",
                graph.num_rows, ' ', graph.num_cols, ' ', entries, '\n');
}

void format_entries(const io::Graph& graph, io::Format format, Index first, Index last,
                    io::Column<char>& lines) {
  const bool edges = format == io::Format::edges;
  std::visit(
      [&](const auto& values) {
        format_lines(graph, values, edges ? graph.id_base : 1, edges && !graph.text_offsets.empty(),
                     first, last, lines);
      },
      graph.values);
}

void write_text(const io::Graph& graph, io::Format format, const io::WriteOptions& options,
                OutputFile& out) {
  const auto entries = static_cast<Index>(graph.rows.size());
  if (format == io::Format::matrix_market) {
    out.write_once(matrix_market_header(graph, out.team().sum(entries)));
  }
  // In a team, a part's place in the file is known only once those before it are formatted.
  const bool alone = out.team().size == 1;
  std::string part;

  // In each round one task writes the blocks of the round before, while the others format.
  constexpr Index block = 1 << 13;
  const int threads = thread_count(options.threads);
  const Index round = 8 * block * threads;
  std::vector<io::Column<char>> formatting;
  std::vector<io::Column<char>> ready;
  for (Index start = 0; start < entries || !ready.empty(); start += round) {
    const Index stop = std::clamp(entries, start, start + round);
    formatting.resize((stop - start + block - 1) / block);
    parallel_for(static_cast<Index>(formatting.size()) + 1, threads, {}, [&](Index task) {
      if (task == 0) {
        for (const auto& lines : ready) {
          if (alone) {
            out.write({lines.data(), lines.size()});
          } else {
            part.append(lines.data(), lines.size());
          }
        }
      } else {
        const Index first = start + (task - 1) * block;
        format_entries(graph, format, first, std::min(stop, first + block), formatting[task - 1]);
      }
    });
    ready.swap(formatting);
    if (options.progress) {
      options.progress(static_cast<double>(std::min(start, entries)) /
                       static_cast<double>(entries));
    }
  }
  if (!alone) out.write(part);
}

}  // namespace zipstride::detail::files
