// Checks that a call's arrays have the right lengths, and that none that it writes shares a byte
// with another. The test is exact, so interleaved arrays pass.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "key.hpp"
#include "strided.hpp"

namespace zipstride::detail {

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
  if (a.size() * a.width == 0 || b.size() * b.width == 0) return false;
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

inline void require_length(const char* call, const char* name, Index size, Index needed) {
  if (size == needed || size == unknown_size) return;
  fail<InvalidArgument>(call, "the length of ", name, " is ", size, ", but must be ", needed);
}

// A column or view that a call reads or writes, and its name in messages.
struct Operand {
  const char* name;
  Strided array;
  Index size = unknown_size;  // As the caller gave it.

  Operand(const char* label, const Strided& view) : name(label), array(view) {}
  Operand(const char* label, const Column& column, Index needed)
      : name(label), array(strided_of(column, needed)), size(column.size) {}
};

struct Operands : std::vector<Operand> {
  using vector::vector;
  void add(const char* name, Span<const Column> columns, Index needed) {
    for (const Column& column : columns) emplace_back(name, column, needed);
  }
  void add(const char* name, const KeySet& keys) {
    for (const Key& key : keys.columns) emplace_back(name, key.column, keys.size);
  }
};

// No output may share memory with itself, with another output or with an input.
inline void require_operands(const char* call, const Operands& inputs, const Operands& outputs) {
  for (const Operands* list : {&inputs, &outputs}) {
    for (const Operand& operand : *list) {
      if (operand.size != unknown_size)
        require_length(call, operand.name, operand.size, operand.array.extents[0]);
    }
  }
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    require_distinct_elements(call, output->name, output->array);
    const auto check = [&](const Operand& other) {
      require_no_overlap(call, other.name, other.array, output->name, output->array);
    };
    std::for_each(inputs.begin(), inputs.end(), check);
    std::for_each(outputs.begin(), output, check);
  }
}

// Each of `to` must be able to take a copy of an item of its counterpart in `from`.
inline void require_same_items(const char* call, Span<const Column> from, Span<const Column> to) {
  for (int i = 0; i < from.count; ++i) {
    if (i < to.count && from[i].item_bytes() == to[i].item_bytes()) continue;
    fail<InvalidArgument>(call, "payload ", i, " has ", from[i].item_bytes(),
                          " bytes per entry, but its output has ",
                          i < to.count ? to[i].item_bytes() : 0);
  }
}

// The same as `require_operands` for columns that are numbered in the call's order, of which those
// from `written` on are outputs. It allocates nothing, and mostly needs only their address ranges.
template <class ColumnAt>
void require_columns(const char* call, int count, int written, Index size,
                     const ColumnAt& column_at) {
  const auto ends_before = [size](const Column& a, const Column& b) {
    const auto reach = [size](const Column& c, Index sign) {
      return max_of<Index>(sign * (size - 1) * c.stride, 0) +
             max_of<Index>(sign * (c.cells - 1) * c.cell_stride, 0);
    };
    return reinterpret_cast<std::uintptr_t>(a.data) + reach(a, 1) + a.width <=
           reinterpret_cast<std::uintptr_t>(b.data) - reach(b, -1);
  };
  for (int i = 0; i < count; ++i) {
    const Column a = column_at(i);
    if (a.size != size && a.size != unknown_size) {
      fail<InvalidArgument>(call, "column ", i, " has ", a.size, " items, but the keys have ",
                            size);
    }
    if (i < written || a.width == 0) continue;
    if (a.cells != 1 || std::abs(a.stride) < a.width)
      require_distinct_elements(call, "a column", strided_of(a, size));
    for (int j = 0; j < i; ++j) {
      const Column b = column_at(j);
      if (ends_before(a, b) || ends_before(b, a) ||
          !overlap(strided_of(a, size), strided_of(b, size)))
        continue;
      fail<InvalidArgument>(call, "columns ", j, " and ", i, " overlap in memory");
    }
  }
}

}  // namespace zipstride::detail
