#include "spill.hpp"

#include <algorithm>

namespace zipstride::tool {

using detail::files::bytes_of;
using detail::files::length_of;

// NOLINTBEGIN(bugprone-unchecked-optional-access): there is a file once there is a piece.
void Spill::append(io::Graph& graph) {
  if (!file_) file_.emplace(folder_);
  Piece piece{length_of(graph.rows), file_->size(), 0, -1, 8};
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
  Index bits = 0;
  for (Index i = 0; i < piece.size; ++i) bits |= graph.rows[i] | graph.cols[i];
  if (bits >> 32 == 0) piece.id_bytes = 4;
  for (const io::Column<Index>* ids : {&graph.rows, &graph.cols}) {
    if (piece.id_bytes == 8) file_->append(bytes_of(*ids));
    for (Index first = 0; piece.id_bytes == 4 && first < piece.size; first += 1 << 16) {
      const auto from = ids->begin() + first;
      file_->append(bytes_of(
          std::vector<std::uint32_t>(from, from + std::min<Index>(1 << 16, piece.size - first))));
    }
  }
  detail::files::visit_values(graph.values,
                              [&](const auto& values) { file_->append(bytes_of(values)); });
  file_->append(bytes_of(graph.text_offsets));
  if (!graph.text.empty()) piece.offsets = file_->size() - piece.size * Index{sizeof(Index)};
  piece.index = file_->size();
  std::vector<Fence> fences;
  for (Index i = group - 1; i < piece.size; i += group) {
    fences.push_back({graph.rows[i], graph.cols[i], piece.offsets < 0 ? 0 : graph.text_offsets[i]});
    if (fences.size() < 1 << 12 && i + group < piece.size) continue;
    file_->append(bytes_of(fences));
    fences.clear();
  }
  has_text_ = has_text_ || !graph.text.empty();
  pieces_.push_back(piece);
  detail::files::clear_entries(graph);
}

Index Spill::number_at(Index place) const {
  Index number = 0;
  file_->read(place, &number, sizeof number);
  return number;
}

const Spill::Fence& Spill::fence(const Piece& piece, Index number) const {
  constexpr Index bytes = sizeof(Fence);
  const Index most = length_of(piece.held);
  Index& first = piece.first_held;
  if (first < 0 || number < first || number >= first + most) {
    first = std::max<Index>(number - most / 4, 0);  // A search also looks back.
    file_->read(piece.index + first * bytes, piece.held.data(),
                std::min(most, piece.size / group - first) * bytes);
  }
  return piece.held[number - first];
}

void Spill::read_ids(const Piece& piece, int column, Index first, Index count, Index* to) const {
  const Index place = piece.columns + (column * piece.size + first) * piece.id_bytes;
  if (piece.id_bytes == 8) return file_->read(place, to, 8 * count);
  std::uint32_t narrow[8192];
  for (Index done = 0, part = 0; done < count; done += part) {
    part = std::min<Index>(count - done, std::size(narrow));
    file_->read(place + 4 * done, narrow, 4 * part);
    std::copy_n(narrow, part, to + done);
  }
}

std::pair<Index, Index> Spill::ids(Index piece, Index entry) const {
  if (entry % group == group - 1) {
    const Fence& last = fence(pieces_[piece], entry / group);
    return {last.row, last.col};
  }
  const Index first = entry / group * group;
  if (std::exchange(near_, {piece, first}) != std::pair{piece, first}) {
    for (const int k : {0, 1})
      read_ids(pieces_[piece], k, first, std::min(group, size(piece) - first), near_ids_[k]);
  }
  return {near_ids_[0][entry - first], near_ids_[1][entry - first]};
}

Index Spill::text_before(Index piece, Index entry) const {
  const Piece& p = pieces_[piece];
  if (p.offsets < 0 || entry == 0) return 0;
  return entry % group == 0 ? fence(p, entry / group - 1).text
                            : number_at(p.offsets + 8 * (entry - 1));
}

void Spill::load(const std::vector<Slice>& slices, io::Graph& graph) const {
  std::vector<Index> slots{0}, starts{1}, firsts;
  for (const auto& [piece, begin, end] : slices) {
    slots.push_back(slots.back() + end - begin);
    firsts.push_back(text_before(piece, begin));
    starts.push_back(starts.back() + text_before(piece, end) - firsts.back());
  }
  const Index entries = slots.back(), characters = starts.back();
  const auto resize = [](auto& column, Index size) {
    if (static_cast<Index>(column.capacity()) < size) column = std::decay_t<decltype(column)>();
    column.resize(size);
  };
  graph.text = io::Column<char>(has_text_ ? characters : 0);
  graph.text_offsets.clear();
  if (has_text_) graph.text[0] = '\n';
  detail::files::visit_columns(graph, [&](auto& column) { resize(column, entries); });

  detail::files::parallel_for(length_of(slices), threads_, [&](Index s) {
    const Slice& slice = slices[s];
    const Piece& p = pieces_[slice.piece];
    const Index count = slice.end - slice.begin, slot = slots[s];
    Index start = starts[s], place = p.columns + 2 * p.size * p.id_bytes;
    const auto read = [&](auto& column) {
      constexpr Index width = sizeof column[0];
      file_->read(place + slice.begin * width, column.data() + slot, count * width);
      place += p.size * width;
    };
    read_ids(p, 0, slice.begin, count, graph.rows.data() + slot);
    read_ids(p, 1, slice.begin, count, graph.cols.data() + slot);
    detail::files::visit_values(graph.values, read);
    if (p.offsets >= 0) {
      read(graph.text_offsets);
      const Index shift = start - firsts[s];
      file_->read(p.text + firsts[s], graph.text.data() + start, starts[s + 1] - start);
      for (Index i = slot; i < slot + count; ++i)
        start = shift + std::exchange(graph.text_offsets[i], start);
    } else if (has_text_) {
      std::fill_n(graph.text_offsets.begin() + slot, count, 0);
    }
  });
}
// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace zipstride::tool
