#include "spill.hpp"

#include <algorithm>

namespace zipstride::tool {

using detail::files::bytes_of;
using detail::files::length_of;

// NOLINTBEGIN(bugprone-unchecked-optional-access): there is a file once there is a piece.
void Spill::append(io::Graph& graph) {
  if (!file_) file_.emplace(folder_);
  Piece piece{length_of(graph.rows), file_->size(), 0, -1};
  // The text is put in the entries' order, so that a slice of them has a slice of it.
  std::string lines;
  for (Index i = 0; i < length_of(graph.text_offsets); ++i) {
    __builtin_prefetch(&graph.text[graph.text_offsets[std::min(i + 16, piece.size - 1)]]);
    const std::string_view line = detail::files::text_at(graph.text, graph.text_offsets[i]);
    lines.append(line) += '\n';
    graph.text_offsets[i] = file_->size() + length_of(lines) - piece.text;  // Where it ends.
    if (lines.size() < 1 << 18 && i + 1 < piece.size) continue;
    file_->append(lines);
    lines.clear();
  }
  piece.columns = file_->size();
  detail::files::visit_columns(graph, [&](const auto& column) { file_->append(bytes_of(column)); });
  if (!graph.text.empty()) piece.offsets = file_->size() - piece.size * Index{sizeof(Index)};
  has_text_ = has_text_ || !graph.text.empty();
  pieces_.push_back(piece);
  detail::files::clear_entries(graph);
}

Index Spill::number_at(Index place) const {
  Index number = 0;
  file_->read(place, &number, sizeof number);
  return number;
}

std::pair<Index, Index> Spill::ids(Index piece, Index entry) const {
  const Piece& p = pieces_[piece];
  return {number_at(p.columns + 8 * entry), number_at(p.columns + 8 * (p.size + entry))};
}

Index Spill::text_before(Index piece, Index entry) const {
  const Piece& p = pieces_[piece];
  return p.offsets < 0 || entry == 0 ? 0 : number_at(p.offsets + 8 * (entry - 1));
}

void Spill::load(const std::vector<Slice>& slices, io::Graph& graph) const {
  Index entries = 0, characters = 1;
  for (const auto& [piece, begin, end] : slices) {
    entries += end - begin;
    characters += text_before(piece, end) - text_before(piece, begin);
  }
  const auto resize = [](auto& column, Index size) {
    if (static_cast<Index>(column.capacity()) < size) column = std::decay_t<decltype(column)>();
    column.resize(size);
  };
  graph.text = io::Column<char>(has_text_ ? characters : 0);
  graph.text_offsets.clear();
  if (has_text_) graph.text[0] = '\n';
  detail::files::visit_columns(graph, [&](auto& column) { resize(column, entries); });

  Index slot = 0, start = 1;
  for (const Slice& slice : slices) {
    const Piece& p = pieces_[slice.piece];
    const Index count = slice.end - slice.begin;
    Index place = p.columns;
    const auto read = [&](auto& column) {
      constexpr Index width = sizeof column[0];
      file_->read(place + slice.begin * width, column.data() + slot, count * width);
      place += p.size * width;
    };
    read(graph.rows);
    read(graph.cols);
    detail::files::visit_values(graph.values, read);
    if (p.offsets >= 0) {
      read(graph.text_offsets);
      const Index first = text_before(slice.piece, slice.begin), shift = start - first;
      file_->read(p.text + first, graph.text.data() + start,
                  text_before(slice.piece, slice.end) - first);
      for (Index i = slot; i < slot + count; ++i)
        start = shift + std::exchange(graph.text_offsets[i], start);
    } else if (has_text_) {
      std::fill_n(graph.text_offsets.begin() + slot, count, 0);
    }
    slot += count;
  }
}
// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace zipstride::tool
