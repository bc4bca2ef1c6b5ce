#include "npy.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "../file/output_file.hpp"
#include "../file/parallel.hpp"
#include "../text/chunks.hpp"
#include "../text/cursor.hpp"
#include "../text/numbers.hpp"

namespace zipstride::detail::files {
namespace {

struct Array {
  std::string_view type;  // Without the byte order.
  bool swapped = false;
  bool fortran_order = false;
  std::vector<Index> shape;
  std::string_view data;
};

// What follows the key in the header, which is a Python dictionary.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) refuse("the .npy header has no '", key, "'");
  return trim(header.substr(colon + 1));
}

std::vector<Index> parse_shape(std::string_view text) {
  const std::size_t close = text.find(')');
  if (!starts_with(text, "(") || close == std::string_view::npos) {
    refuse("the .npy header's shape is not a tuple: ", excerpt(text));
  }
  std::vector<Index> shape;
  for (std::string_view rest = trim(text.substr(1, close - 1)); !rest.empty();) {
    const std::size_t comma = std::min(rest.find(','), rest.size());
    std::string_view extent = trim(rest.substr(0, comma));
    if (ends_with(extent, "L")) extent.remove_suffix(1);  // Python 2.
    shape.push_back(parse_int64(extent).value_or(-1));
    if (shape.back() < 0) refuse("the .npy header's shape has the extent ", excerpt(extent));
    rest = trim(rest.substr(std::min(comma + 1, rest.size())));
  }
  if (shape.size() != 2 || (shape[0] != 2 && shape[1] != 2)) {
    refuse("the array's shape is ", excerpt(text.substr(0, close + 1)),
           ", but edges need (2, E) or (E, 2)");
  }
  return shape;
}

Array parse_array(std::string_view bytes) {
  if (!starts_with(bytes, npy_magic)) refuse("not a NumPy array: the .npy signature is missing");
  if (bytes.size() < 12) refuse("the file ends inside the .npy header");
  const auto byte = [&](std::size_t i) -> std::size_t {
    return static_cast<std::uint8_t>(bytes[i]);
  };
  if (byte(6) < 1 || byte(6) > 3) refuse(".npy version ", byte(6), " is not one of 1, 2 and 3");
  const std::size_t start = byte(6) == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t i = start; i-- > 8;) length = length << 8 | byte(i);
  if (length > bytes.size() - start) refuse("the file ends inside the .npy header");
  const std::string_view header = bytes.substr(start, length);

  Array array;
  const std::string_view descr = value_of(header, "descr");
  const std::size_t close = descr.empty() ? std::string_view::npos : descr.find(descr[0], 1);
  if (close == std::string_view::npos || close < 3 || (descr[0] != '\'' && descr[0] != '"') ||
      std::string_view("<>|=").find(descr[1]) == std::string_view::npos) {
    refuse("the array's type is ", excerpt(descr), ", but ids need a plain integer type");
  }
  array.type = descr.substr(2, close - 2);
  array.swapped = (descr[1] == '<' || descr[1] == '>') && descr[1] != native_byte_order;

  const std::string_view order = value_of(header, "fortran_order");
  array.fortran_order = starts_with(order, "True");
  if (!array.fortran_order && !starts_with(order, "False")) {
    refuse("the .npy header's fortran_order is neither True nor False");
  }
  array.shape = parse_shape(value_of(header, "shape"));
  array.data = bytes.substr(start + length);
  return array;
}

template <class T>
Index load_id(const Array& array, Index element, Index edge) {
  char raw[sizeof(T)];
  std::memcpy(raw, array.data.data() + element * sizeof(T), sizeof(T));
  if (array.swapped) std::reverse(std::begin(raw), std::end(raw));
  T value;
  std::memcpy(&value, raw, sizeof(T));
  if constexpr (std::is_floating_point_v<T>) {
    // np.loadtxt gives floats. From 2^digits on they skip integers, so ids may have been rounded.
    constexpr auto exact = static_cast<T>(Index{1} << std::numeric_limits<T>::digits);
    if (!(std::abs(value) < exact) || value != std::trunc(value)) {
      refuse("edge ", edge, " has the id ", value, ", which is not an exact integer");
    }
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    if (value > static_cast<T>(std::numeric_limits<Index>::max())) {
      refuse("edge ", edge, " has the id ", value, ", which does not fit a signed 64-bit integer");
    }
  }
  return static_cast<Index>(value);
}

template <class T>
void load_ids(const Array& array, const io::ReadOptions& options, const Team& team,
              io::Graph& graph) {
  const Index edges = array.shape[graph.npy_row_per_edge ? 0 : 1];
  constexpr std::size_t edge_bytes = 2 * sizeof(T);
  if (array.data.size() % edge_bytes != 0 ||
      static_cast<Index>(array.data.size() / edge_bytes) != edges) {
    refuse("the .npy header declares ", edges, " edges of ", edge_bytes, " bytes, but ",
           array.data.size(), " bytes follow it");
  }
  const Index first = team.share_begin(edges, team.rank);
  const Index count = team.share_begin(edges, team.rank + 1) - first;
  graph.rows.resize(count);
  graph.cols.resize(count);
  const bool interleaved = graph.npy_row_per_edge != array.fortran_order;
  constexpr Index block = 1 << 16;
  const auto load_block = [&](Index b) {
    for (Index slot = b * block; slot < std::min(count, (b + 1) * block); ++slot) {
      const Index i = first + slot;
      graph.rows[slot] = load_id<T>(array, interleaved ? 2 * i : i, i);
      graph.cols[slot] = load_id<T>(array, interleaved ? 2 * i + 1 : edges + i, i);
    }
  };
  parallel_for((count + block - 1) / block, thread_count(options.threads), options.progress,
               load_block);
}

using Loader = void (*)(const Array&, const io::ReadOptions&, const Team&, io::Graph&);

Loader loader_for(std::string_view type) {
  constexpr std::pair<std::string_view, Loader> loaders[] = {
      {"i1", load_ids<std::int8_t>},  {"u1", load_ids<std::uint8_t>},
      {"i2", load_ids<std::int16_t>}, {"u2", load_ids<std::uint16_t>},
      {"i4", load_ids<std::int32_t>}, {"u4", load_ids<std::uint32_t>},
      {"i8", load_ids<std::int64_t>}, {"u8", load_ids<std::uint64_t>},
      {"f4", load_ids<float>},        {"f8", load_ids<double>}};
  for (const auto& [name, loader] : loaders) {
    if (name == type) return loader;
  }
  refuse("the array's type is ", excerpt(type), ", but ids need a plain integer type");
}

}  // namespace

io::Graph read_npy(std::string_view bytes, const io::ReadOptions& options, const Team& team) {
  const Array array = parse_array(bytes);
  io::Graph graph;
  graph.format = io::Format::npy;
  graph.npy_row_per_edge = array.shape[0] != 2;
  loader_for(array.type)(array, options, team, graph);
  if (array.shape[0] == array.shape[1]) {
    graph.warnings.emplace_back("a 2 x 2 array was read as 2 x E: sources first, then targets");
  }
  fit_shape(graph, options.threads, team);
  return graph;
}

std::string npy_header(std::string_view type, const std::string& shape, bool fortran_order) {
  std::string text =
      concat("{'descr': '", native_byte_order, type,
             "', 'fortran_order': ", fortran_order ? "True" : "False", ", 'shape': ", shape, ", }");
  constexpr std::size_t prefix = 10;  // The data starts at a multiple of 64 bytes.
  text.resize((prefix + text.size() + 64) / 64 * 64 - prefix - 1, ' ');
  text += '\n';
  return concat(npy_magic, '\1', '\0', static_cast<char>(text.size() & 255),
                static_cast<char>(text.size() >> 8), text);
}

void write_npy(const io::Graph& graph, OutputFile& out) {
  // In Fortran order, E x 2 has the same bytes as 2 x E. With two edges it would be read as that.
  const Index edges = out.team().sum(static_cast<Index>(graph.rows.size()));
  const bool by_edge = graph.npy_row_per_edge && edges != 2;
  out.write_once(
      npy_header("i8", by_edge ? concat("(", edges, ", 2)") : concat("(2, ", edges, ")"), by_edge));
  out.write(bytes_of(graph.rows));
  out.write(bytes_of(graph.cols));
}

}  // namespace zipstride::detail::files
