// Pieces of a graph in a temporary file. A piece is its text, then its columns one after another,
// and then a sparse index of them. Ids take four bytes where they all fit.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "../io/file/descriptor.hpp"
#include "../io/file/reading.hpp"

namespace zipstride::tool {

class Spill {
 public:
  Spill(std::string folder, int threads) : folder_(std::move(folder)), threads_(threads) {}

  Index pieces() const { return detail::files::length_of(pieces_); }
  Index size(Index piece) const { return pieces_[piece].size; }
  bool has_text() const { return has_text_; }
  void clear() { *this = Spill(folder_, threads_); }

  // Leaves the graph without entries.
  void append(io::Graph& graph);

  // The row and the column of an entry, and the bytes of text before it. At the end of a group the
  // index has them, and seldom needs a read.
  static constexpr Index group = 64;
  std::pair<Index, Index> ids(Index piece, Index entry) const;
  Index text_before(Index piece, Index entry) const;

  struct Slice {
    Index piece, begin, end;
  };
  // Replaces the entries of `graph`, which has the pieces' kind of values.
  void load(const std::vector<Slice>& slices, io::Graph& graph) const;

 private:
  // The ids of a group's last entry, and where its text ends.
  struct Fence {
    Index row, col, text;
  };

  struct Piece {
    Index size, text, columns, offsets;  // The last three are places in the file; -1 for no text.
    Index id_bytes;
    Index index = 0;                // The place of its fences.
    mutable Index first_held = -1;  // Of the fences that were read last.
    mutable std::array<Fence, 32> held{};
  };

  const Fence& fence(const Piece& piece, Index number) const;
  Index number_at(Index place) const;
  void read_ids(const Piece& piece, int column, Index first, Index count, Index* to) const;

  std::string folder_;
  int threads_;
  std::optional<detail::files::TemporaryFile> file_;
  std::vector<Piece> pieces_;
  bool has_text_ = false;

  // A search looks at neighbours, so `ids` reads a whole group.
  mutable std::pair<Index, Index> near_{-1, -1};  // A piece, and its first entry that is held.
  mutable Index near_ids_[2][group] = {};
};

}  // namespace zipstride::tool
