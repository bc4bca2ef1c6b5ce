// Applies random chains of operations to a view, and to a model that copies its elements.
#include <algorithm>
#include <numeric>
#include <random>
#include <vector>
#include <zipstride/view.hpp>

#include "support/backend.hpp"

namespace {

using Any = zs::HostView<int, zs::dynamic_rank>;
using List = std::vector<zs::Index>;
using Ints = std::vector<int>;

// Every index of a shape, in row-major order.
std::vector<List> all_indices(const List& extents) {
  std::vector<List> result{{}};
  for (const zs::Index extent : extents) {
    std::vector<List> longer;
    for (const List& prefix : result) {
      for (zs::Index i = 0; i < extent; ++i) longer.emplace_back(prefix).push_back(i);
    }
    result = longer;
  }
  return result;
}

struct Model {
  List extents;
  Ints values;

  int rank() const { return int(extents.size()); }

  int at(const List& index) const {
    zs::Index position = 0;
    for (int axis = 0; axis < rank(); ++axis) position = position * extents[axis] + index[axis];
    return values.at(position);
  }

  template <class Source>
  Model gather(const List& new_extents, const Source& source_of) const {
    Model result{new_extents, {}};
    for (const List& index : all_indices(new_extents))
      result.values.push_back(at(source_of(index)));
    return result;
  }

  Model select(int axis, zs::Index i) const {
    List rest = extents;
    rest.erase(rest.begin() + axis);
    return gather(rest, [&](List index) {
      index.insert(index.begin() + axis, i);
      return index;
    });
  }

  // Each value is its own address, so strides exist exactly if the values are linear in the index.
  bool has_strides() const {
    if (values.empty()) return true;
    for (const List& index : all_indices(extents)) {
      zs::Index predicted = values[0];
      for (int axis = 0; axis < rank(); ++axis) {
        List unit(rank(), 0);
        unit[axis] = 1;
        if (index[axis] != 0) predicted += index[axis] * (at(unit) - values[0]);
      }
      if (predicted != at(index)) return false;
    }
    return true;
  }
};

class RandomViews : public ::testing::Test {
 protected:
  zs::Index below(zs::Index limit) { return zs::Index(random() % limit); }

  void restart() {
    model.extents.resize(below(5));
    for (zs::Index& extent : model.extents) extent = below(20) == 0 ? 0 : 1 + below(4);
    memory.resize(all_indices(model.extents).size());
    std::iota(memory.begin(), memory.end(), 0);
    model.values = memory;
    view = Any(memory.data(), model.extents);
  }

  void slice(int axis) {
    const zs::Index extent = model.extents[axis], step = (1 + below(2)) * (below(2) * 2 - 1);
    const zs::Index low = below(extent / 2 + 1), high = extent - below(extent / 2 + 1);
    const zs::Index start = step > 0 ? low : high - 1, stop = step > 0 ? high : low - 1;
    List extents = model.extents;
    extents[axis] = 0;
    for (zs::Index i = start; i >= low && i < high; i += step) ++extents[axis];
    view = view.slice(axis, start, stop, step);
    model = model.gather(extents, [&](List index) {
      index[axis] = start + index[axis] * step;
      return index;
    });
  }

  void permute() {
    List axes(model.rank()), extents;
    std::iota(axes.begin(), axes.end(), 0);
    std::shuffle(axes.begin(), axes.end(), random);
    for (const zs::Index axis : axes) extents.push_back(model.extents[axis]);
    view = view.permute(axes);
    model = model.gather(extents, [&](const List& index) {
      List source(index.size());
      for (int i = 0; i < model.rank(); ++i) source[axes[i]] = index[i];
      return source;
    });
  }

  void broadcast() {
    List extents{2};
    for (const zs::Index extent : model.extents) extents.push_back(extent == 1 ? below(3) : extent);
    view = view.broadcast(zs::Indices<zs::dynamic_rank>(extents));
    model = model.gather(extents, [&](const List& index) {
      List source(index.begin() + 1, index.end());
      for (int axis = 0; axis < model.rank(); ++axis) source[axis] %= model.extents[axis];
      return source;
    });
  }

  void reshape() {
    Model wanted{List(1 + below(4), 1), model.values};
    auto rest = zs::Index(model.values.size());
    if (rest == 0) wanted.extents[0] = 0;
    for (zs::Index factor = 2; rest > 1; ++factor) {
      for (; rest % factor == 0; rest /= factor) wanted.extents[below(wanted.rank())] *= factor;
    }
    const zs::Indices<zs::dynamic_rank> extents = wanted.extents;
    if (wanted.has_strides()) {
      strided_reshapes += int(!view.is_contiguous());
      view = view.reshape(extents);
      model = wanted;
    } else {
      ++refused_reshapes;
      EXPECT_THROW(view.reshape(extents), zs::InvalidArgument);
    }
  }

  void change() {
    const zs::Index choice = below(6);
    const int axis = model.rank() == 0 ? -1 : int(below(model.rank()));
    if (choice <= 1 && axis >= 0) {
      slice(axis);
    } else if (choice == 2 && axis >= 0 && model.extents[axis] > 0) {
      const zs::Index i = below(model.extents[axis]);
      view = view.select(axis, i);
      model = model.select(axis, i);
    } else if (choice == 3 && model.rank() < 4) {
      broadcast();
    } else if (choice == 4) {
      permute();
    } else {
      reshape();
    }
  }

  template <class View>
  void check_elements(const View& any) {
    const std::vector<List> indices = all_indices(model.extents);
    Ints by_index, by_position, by_jump, backwards;
    for (zs::Index i = 0; i < any.size(); ++i) {
      by_index.push_back(any.at(indices[i]));
      by_position.push_back(any[i]);
      by_jump.push_back(i % 2 == 0 ? any.begin()[i] : *(any.end() - (any.size() - i)));
    }
    for (auto it = any.end(); it != any.begin();) backwards.insert(backwards.begin(), *--it);
    EXPECT_EQ(Ints(any.begin(), any.end()), model.values);
    EXPECT_EQ((std::vector{by_index, by_position, by_jump, backwards}),
              std::vector(4, model.values));
  }

  void check_parts() {
    Ints by_row, by_lane, expected_by_lane;
    for (const Any row : view.rows()) by_row.insert(by_row.end(), row.begin(), row.end());
    EXPECT_EQ(by_row, model.values);
    EXPECT_EQ(view.rows().size(), model.extents[0]);

    const int axis = int(below(model.rank()));
    List others = model.extents;
    others[axis] = 1;
    for (List index : all_indices(others)) {
      for (; index[axis] < model.extents[axis]; ++index[axis]) {
        expected_by_lane.push_back(model.at(index));
      }
    }
    for (const auto lane : view.lanes(axis))
      by_lane.insert(by_lane.end(), lane.begin(), lane.end());
    EXPECT_EQ(by_lane, expected_by_lane);
    EXPECT_EQ(view.lanes(axis).size(), zs::Index(all_indices(others).size()));
  }

  void check() {
    ASSERT_EQ(view.extents(), zs::Indices<zs::dynamic_rank>(model.extents));
    const auto gap = std::adjacent_find(model.values.begin(), model.values.end(),
                                        [](int a, int b) { return b != a + 1; });
    EXPECT_EQ(view.is_contiguous(), gap == model.values.end());
    check_elements(view);
    if (model.rank() == 1) check_elements(zs::HostView<int, 1>(view));
    if (model.rank() == 3) check_elements(zs::HostView<const int, 3>(view));
    if (model.rank() > 0) check_parts();
  }

  std::mt19937 random{7};
  Ints memory;
  Model model;
  Any view;
  int strided_reshapes = 0;
  int refused_reshapes = 0;
};

TEST_F(RandomViews, MatchACopyingModel) {
  for (int chain = 0; chain < 300 && !HasFailure(); ++chain) {
    SCOPED_TRACE(chain);
    restart();
    for (int step = 0; step < 6 && !HasFailure(); ++step) {
      change();
      check();
    }
  }
  EXPECT_GT(strided_reshapes, 20);
  EXPECT_GT(refused_reshapes, 20);
}

}  // namespace
