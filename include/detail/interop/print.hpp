// Lays out the elements of a view as text.
#pragma once

#include <algorithm>
#include <cstddef>
#include <ostream>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "../../zipstride/view.hpp"
#include "../base/values.hpp"
#include "../runtime/transfer.hpp"

namespace zipstride::detail {

class Printout {
 public:
  Printout(const Indices<dynamic_rank>& extents, const Indices<dynamic_rank>& strides)
      : extents_(extents), strides_(strides), abridged_(product(extents) > most_elements) {}

  // Where the elements to be shown are, in the order they appear.
  std::vector<Index> offsets() const {
    std::vector<Index> outer{0};
    for (int axis = 0; axis < extents_.rank(); ++axis) {
      std::vector<Index> inner;
      for (const Index offset : outer) {
        for (Index i = 0; i < shown(axis); ++i) {
          const Index index = i < edge ? i : extents_[axis] - shown(axis) + i;
          inner.push_back(offset + index * strides_[axis]);
        }
      }
      outer.swap(inner);
    }
    return outer;
  }

  // `cells` holds the text of each element at `offsets()`.
  std::string arrange(std::vector<std::string> cells) const {
    if (cells.empty()) return "[]";
    std::size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, cell.size());
    for (std::string& cell : cells) cell.insert(0, width - cell.size(), ' ');
    std::string text;
    const std::string* next = cells.data();
    append(text, next, 0);
    return text;
  }

 private:
  // NumPy's defaults.
  static constexpr Index most_elements = 1000;
  static constexpr Index edge = 3;
  static constexpr std::size_t line_width = 75;

  Index shown(int axis) const {
    return abridged_ ? std::min(extents_[axis], 2 * edge) : extents_[axis];
  }

  void append(std::string& text, const std::string*& next, int axis) const {
    if (axis == extents_.rank()) {
      text += *next++;
      return;
    }
    text += '[';
    for (Index i = 0; i < shown(axis); ++i) {
      if (i == edge && shown(axis) < extents_[axis]) {
        separate(text, axis, 3);
        text += "...";
      }
      if (i > 0) separate(text, axis, next->size());
      append(text, next, axis + 1);
    }
    text += ']';
  }

  // One line break for each axis inside this one. The last axis breaks only when the line, with
  // `upcoming` more characters and the closing brackets, would be too long.
  void separate(std::string& text, int axis, std::size_t upcoming) const {
    std::size_t breaks = extents_.rank() - 1 - axis;
    const std::size_t column = text.size() - (text.rfind('\n') + 1);
    if (breaks == 0 && column + 1 + upcoming + extents_.size() > line_width) breaks = 1;
    text.append(breaks, '\n');
    text.append(breaks == 0 ? 1 : axis + 1, ' ');
  }

  Indices<dynamic_rank> extents_;
  Indices<dynamic_rank> strides_;
  bool abridged_;
};

inline namespace ZIPSTRIDE_ABI {

template <class T, int Rank, class Space>
std::ostream& print(std::ostream& out, [[maybe_unused]] Context context,
                    const View<T, Rank, Space>& view) {
  if (view.empty()) return out << "[]";
  const Printout printout(view.extents(), view.strides());
  std::ostringstream cell;
  cell.copyfmt(out);
  std::vector<std::string> cells;
  for (const Index offset : printout.offsets()) {
    cell.str("");
    cell.width(out.width());
    if constexpr (std::is_same_v<Space, HostSpace>) {
      cell << printable(view.data()[offset]);
    } else {
      std::remove_cv_t<T> value{};
      context.waits = true;
      dispatch<Space>(context, TransferJob{&value, view.data() + offset, sizeof(T)});
      cell << printable(value);
    }
    cells.push_back(cell.str());
  }
  out.width(0);
  return out << printout.arrange(std::move(cells));
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
