// Payloads of any rank and strides as a job's columns, which have one axis within an item.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "argument.hpp"
#include "reducers.hpp"

namespace zipstride::detail::python {

// `Sides` lists of payloads that correspond, such as a call's inputs and its outputs. Where an
// item's axes do not merge into one on every side, its payload becomes several columns.
template <std::size_t Sides>
class Payloads {
 public:
  // Each payload of a side has the length of that side's `leads`.
  Payloads(const std::array<Arguments, Sides>& sides,
           const std::array<const Argument*, Sides>& leads,
           const std::vector<Reducer>& reducers = {}) {
    for (std::size_t i = 0; i < sides[0].size(); ++i) {
      std::array<Strided, Sides> views;
      for (std::size_t side = 0; side < Sides; ++side) {
        const Argument& payload = *sides[side].at(i);
        payload.require_length_of(*leads[side]);
        require_same_items(*sides[0][i], payload);
        views[side] = reducers.empty() ? payload.view : payload.numbers();
      }
      split(views);
      if (!reducers.empty())
        reductions_.resize(columns_[0].size(), reduction_of(reducers.at(i), *sides[0][i]));
    }
  }

  Span<const Column> operator[](std::size_t side) const { return span_of(columns_[side]); }
  Span<const Reduction> reductions() const { return span_of(reductions_); }

 private:
  struct ItemAxis {
    Index extent;
    std::array<Index, Sides> strides;
  };

  // The axes within an item, with neighbours merged, and the longest first.
  static std::vector<ItemAxis> item_axes(const std::array<Strided, Sides>& views) {
    std::vector<ItemAxis> axes;
    for (int axis = views[0].rank() - 1; axis > 0; --axis) {
      ItemAxis next{views[0].extents[axis], {}};
      if (next.extent == 1) continue;
      bool merges = !axes.empty();
      for (std::size_t side = 0; side < Sides; ++side) {
        next.strides[side] = views[side].strides[axis];
        merges = merges && next.strides[side] == axes.back().strides[side] * axes.back().extent;
      }
      if (merges) {
        axes.back().extent *= next.extent;
      } else {
        axes.push_back(next);
      }
    }
    if (axes.empty()) axes.push_back({1, {}});
    const auto shorter = [](const ItemAxis& a, const ItemAxis& b) { return a.extent < b.extent; };
    std::iter_swap(axes.begin(), std::max_element(axes.begin(), axes.end(), shorter));
    return axes;
  }

  void split(const std::array<Strided, Sides>& views) {
    const Index values = views[0].without(0).size();
    if (values == 0 || views[0].width == 0) return;
    const std::vector<ItemAxis> axes = item_axes(views);
    const ItemAxis& cells = axes[0];
    for (std::size_t side = 0; side < Sides; ++side) {
      const Strided& view = views[side];
      Column column{view.data, view.strides[0], view.width, 1, 0, view.extents[0]};
      if (cells.extent == 1 || cells.strides[side] == view.width) {
        column.width *= cells.extent;
      } else {
        column.cells = cells.extent;
        column.cell_stride = cells.strides[side];
      }
      if (column.size <= 1) column.stride = values * view.width;
      for (Index part = 0; part < values / cells.extent; ++part) {
        column.data = view.data;
        Index rest = part;
        for (auto axis = axes.begin() + 1; axis != axes.end(); rest /= axis->extent, ++axis)
          column.data += rest % axis->extent * axis->strides[side];
        columns_[side].push_back(column);
      }
    }
  }

  std::array<std::vector<Column>, Sides> columns_;
  std::vector<Reduction> reductions_;
};

}  // namespace zipstride::detail::python
