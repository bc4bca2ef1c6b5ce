// Type-erased views, which is all that the n-d operations see of a user's arrays, and the checks
// that they share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <type_traits>
#include <vector>

#include "../../zipstride/view.hpp"
#include "../base/bits.hpp"
#include "column.hpp"

namespace zipstride::detail::nd {

using Shape = Indices<dynamic_rank>;

// Strides are in bytes. Callers keep track of const.
struct Strided {
  char* data = nullptr;
  Index width = 0;
  Shape extents;
  Shape strides;

  int rank() const { return extents.rank(); }
  Index size() const { return product(extents); }

  // The elements whose index along `axis` is 0, without that axis.
  Strided without(int axis) const {
    return {data, width, without_axis(extents, axis), without_axis(strides, axis)};
  }

  // The same elements, with `axis` moved to the end.
  Strided with_last(int axis) const {
    Strided result = *this;
    for (Shape* list : {&result.extents, &result.strides}) {
      std::rotate(list->begin() + axis, list->begin() + axis + 1, list->end());
    }
    return result;
  }
};

template <class T, int Rank, class Space>
Strided strided_of(const View<T, Rank, Space>& view) {
  using Value = std::remove_cv_t<T>;
  static_assert(std::is_trivially_copyable_v<Value>,
                "zipstride: elements must be trivially copyable");
  Strided result{reinterpret_cast<char*>(const_cast<Value*>(view.data())), sizeof(T),
                 view.extents(), view.strides()};
  for (int axis = 0; axis < view.rank(); ++axis) {
    result.strides[axis] = view.extent(axis) > 1 ? view.stride(axis) * result.width : 0;
  }
  return result;
}

template <class T, int Rank, class Space>
Strided output_of(const View<T, Rank, Space>& view) {
  static_assert(!std::is_const_v<T>, "zipstride: this call writes to a view of const elements");
  return strided_of(view);
}

inline Strided strided_of(const Column& column, Index size) {
  return {column.data, column.width, {size, column.cells}, {column.stride, column.cell_stride}};
}

inline Strided dense_like(const Strided& like, char* data) {
  Strided result{data, like.width, like.extents, row_major_strides(like.extents)};
  for (Index& stride : result.strides) stride *= like.width;
  return result;
}

// Whether the two name the same element at every index.
inline bool identical(const Strided& a, const Strided& b) {
  return a.data == b.data && a.width == b.width && a.extents == b.extents && a.strides == b.strides;
}

// Decides whether a sum of stride * count, each count from 0 to its bound, can fall in a range.
// That is NP-hard in general, but for real layouts the largest strides leave few choices.
class StrideSums {
 public:
  void add(Index stride, Index most) {
    if (stride == 0 || most == 0) return;
    Term* const end = terms_ + count_;
    Term* const at = std::find_if(terms_, end, [&](const Term& t) { return t.stride <= stride; });
    if (at != end && at->stride == stride) {
      at->most += most;
      return;
    }
    std::move_backward(at, end, end + 1);
    *at = {stride, most};
    ++count_;
  }

  // Says yes, too, if the search grows too long.
  bool reach(Index low, Index high, int first = 0) {
    Index rest = 0, step = 0;
    for (int k = first; k < count_; ++k) {
      rest += terms_[k].stride * terms_[k].most;
      step = std::gcd(step, terms_[k].stride);
    }
    if (high < 0 || low > rest) return false;
    if (low <= 0 || --budget_ < 0) return true;
    if (high / step * step < low) return false;

    const Term& term = terms_[first];
    rest -= term.stride * term.most;
    const Index last = min_of(term.most, high / term.stride);
    for (Index n = ceil_div(max_of<Index>(low - rest, 0), term.stride); n <= last; ++n) {
      if (reach(low - n * term.stride, high - n * term.stride, first + 1)) return true;
    }
    return false;
  }

 private:
  struct Term {
    Index stride, most;
  };
  Term terms_[2 * max_rank] = {};  // By falling stride.
  int count_ = 0;
  int budget_ = 1 << 18;
};

// Whether two views share a byte. Interleaved views do not.
inline bool overlap(const Strided& a, const Strided& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  // Counting up from the lowest element of `a` and down from the highest of `b` closes this gap.
  auto gap = static_cast<Index>(reinterpret_cast<std::uintptr_t>(b.data) -
                                reinterpret_cast<std::uintptr_t>(a.data));
  StrideSums sums;
  for (const Strided* side : {&a, &b}) {
    for (int axis = 0; axis < side->rank(); ++axis) {
      const Index stride = side->strides[axis], most = side->extents[axis] - 1;
      sums.add(std::abs(stride), most);
      gap += most * max_of<Index>(side == &a ? -stride : stride, 0);
    }
  }
  return sums.reach(gap - (a.width - 1), gap + (b.width - 1));
}

inline void require_distinct_elements(const char* call, const char* name, const Strided& out) {
  if (out.size() == 0) return;
  for (int axis = 0; axis < out.rank(); ++axis) {
    if (out.extents[axis] == 1) continue;
    Strided rest = out;
    rest.data += out.strides[axis];
    --rest.extents[axis];
    if (overlap(out.without(axis), rest)) {
      fail<InvalidArgument>(call, "the elements of ", name, " overlap along axis ", axis,
                            " (shape ", out.extents, ", strides ", out.strides,
                            " in bytes); a broadcast view cannot be written");
    }
  }
}

inline void require_no_overlap(const char* call, const char* a_name, const Strided& a,
                               const char* b_name, const Strided& b) {
  if (!overlap(a, b)) return;
  fail<InvalidArgument>(call, a_name, " (shape ", a.extents, " at ", static_cast<void*>(a.data),
                        ") and ", b_name, " (shape ", b.extents, " at ", static_cast<void*>(b.data),
                        ") overlap in memory");
}

// `out` can be written while `in` is read.
inline void require_output(const char* call, const Strided& in, const Strided& out) {
  require_distinct_elements(call, "the output", out);
  require_no_overlap(call, "the input", in, "the output", out);
}

// A column or view that a call reads or writes, and its name in messages.
struct Named {
  const char* name;
  Strided array;
};

// No output may share memory with itself, with another output or with an input.
inline void require_separate(const char* call, const std::vector<Named>& inputs,
                             const std::vector<Named>& outputs) {
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    require_distinct_elements(call, output->name, output->array);
    const auto check = [&](const Named& other) {
      require_no_overlap(call, other.name, other.array, output->name, output->array);
    };
    std::for_each(inputs.begin(), inputs.end(), check);
    std::for_each(outputs.begin(), output, check);
  }
}

inline void require_positions_fit(const char* call, std::uint64_t largest, Index count) {
  if (count == 0 || static_cast<std::uint64_t>(count - 1) <= largest) return;
  fail<InvalidArgument>(call, "the output's type cannot number ", count,
                        " values; use a wider one");
}

inline void require_offsets(const char* call, Index count) {
  if (count > 0) return;
  fail<InvalidArgument>(call, "there are no offsets, but even no segments need one, which is 0");
}

inline void require_shape(const char* call, const char* name, const Shape& found,
                          const Shape& needed, const Shape& input) {
  if (found == needed) return;
  fail<InvalidArgument>(call, name, " has the shape ", found, ", but an input of shape ", input,
                        " needs ", needed);
}

// The shape of `like`, with another number of rows.
inline Shape with_rows(Shape like, Index rows) {
  like[0] = rows;
  return like;
}

}  // namespace zipstride::detail::nd
