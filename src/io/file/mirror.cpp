#include "mirror.hpp"

#include "reading.hpp"

namespace zipstride::detail::files {
namespace {

template <class T>
T mirrored(T value, Symmetry symmetry) {
  if constexpr (std::is_same_v<T, std::complex<double>>) {
    if (symmetry == Symmetry::hermitian) return std::conj(value);
  }
  return symmetry == Symmetry::skew ? -value : value;
}

}  // namespace

Triangles mirror_entries(Symmetry symmetry, io::Graph& graph) {
  const io::Column<Index> rows = std::move(graph.rows), cols = std::move(graph.cols);
  Triangles triangles;
  auto& [above, below, imbalance] = triangles;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    above += rows[i] < cols[i];
    below += rows[i] > cols[i];
    const auto row = static_cast<Word>(rows[i]), col = static_cast<Word>(cols[i]);
    imbalance += random_word(random_word(0, row), col) - random_word(random_word(0, col), row);
  }

  const auto doubled = [&](const auto& column, const auto& image) {
    std::decay_t<decltype(column)> result(rows.size() + triangles.above + triangles.below);
    auto* next = result.data();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      *next++ = column[i];
      if (rows[i] != cols[i]) *next++ = image(i);
    }
    return result;
  };
  visit_values(graph.values, [&](auto& values) {
    values = doubled(values, [&](std::size_t i) { return mirrored(values[i], symmetry); });
  });
  if (auto& offsets = graph.text_offsets; !offsets.empty()) {
    offsets = doubled(offsets, [&](std::size_t i) { return offsets[i]; });
  }
  graph.rows = doubled(rows, [&](std::size_t i) { return cols[i]; });
  graph.cols = doubled(cols, [&](std::size_t i) { return rows[i]; });
  return triangles;
}

}  // namespace zipstride::detail::files
