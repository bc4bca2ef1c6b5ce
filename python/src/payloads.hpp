// Payloads of any rank and strides as the library's, which have one axis within an item.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "../../include/detail/data/strided.hpp"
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
      std::array<std::vector<Elements>, Sides> parts;
      for (std::size_t side = 0; side < Sides; ++side) {
        const Argument& payload = sides[side].at(i)->as_long_as(*leads[side]);
        require_same_items(*sides[0][i], payload);
        parts[side] = reducers.empty() ? std::vector<Elements>{payload} : payload.numbers();
      }
      for (std::size_t part = 0; part < parts[0].size(); ++part) {
        std::array<Elements, Sides> views;
        for (std::size_t side = 0; side < Sides; ++side) views[side] = parts[side][part];
        split(views);
      }
      if (!reducers.empty())
        reducers_.resize(columns_[0].size(), reducer_for(reducers.at(i), *sides[0][i]));
    }
  }

  template <class Exec>
  auto on(const Exec& exec, std::size_t side = 0) const {
    AnyViews<typename Exec::space> views;
    views.reserve(columns_[side].size());
    for (const Elements& column : columns_[side]) views.push_back(column.on(exec));
    return views;
  }

  // One for each column.
  const std::vector<AnyReducer>& reducers() const { return reducers_; }

 private:
  struct ItemAxis {
    Index extent;
    std::array<Index, Sides> strides;
  };

  // The axes within an item, with neighbours merged, and the longest first.
  static std::vector<ItemAxis> item_axes(const std::array<Elements, Sides>& views) {
    std::vector<ItemAxis> axes;
    for (int axis = views[0].extents.rank() - 1; axis > 0; --axis) {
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

  void split(const std::array<Elements, Sides>& views) {
    const Index values = product(with_rows(views[0].extents, 1));
    if (values == 0 || views[0].type.bytes == 0) return;
    const std::vector<ItemAxis> axes = item_axes(views);
    for (std::size_t side = 0; side < Sides; ++side) {
      const Elements& view = views[side];
      for (Index part = 0; part < values / axes[0].extent; ++part) {
        Elements column{view.data,
                        view.type,
                        {view.extents[0], axes[0].extent},
                        {view.strides[0], axes[0].strides[side]}};
        Index rest = part;
        for (auto axis = axes.begin() + 1; axis != axes.end(); rest /= axis->extent, ++axis)
          column.data += rest % axis->extent * axis->strides[side];
        columns_[side].push_back(column);
      }
    }
  }

  std::array<std::vector<Elements>, Sides> columns_;
  std::vector<AnyReducer> reducers_;
};

}  // namespace zipstride::detail::python
