// The bodies of copy, transpose, fill and iota.
#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

#include "../runtime/scratch.hpp"
#include "copy_jobs.hpp"
#include "host/copy.hpp"

#if defined(__CUDACC__)
#include "cuda/copy.cuh"
#endif

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

inline void check(const Context& context, const CopyJob& job) {
  require_shape(context.call, "the output", job.to.extents, job.from.extents, job.from.extents);
  require_distinct_elements(context.call, "the output", job.to);
  if (!identical(job.from, job.to))
    require_no_overlap(context.call, "the input", job.from, "the output", job.to);
}

// Copies or converts. `move(from, to)` does that within the back end's memory. Stops after carving
// if the arena only measures.
template <class Backend, class Move>
void move_elements(const Backend& backend, const CopyJob& job, [[maybe_unused]] bool keeps_bits,
                   Arena& arena, const Move& move) {
  if (job.to.size() == 0) return;
  if constexpr (Backend::has_own_memory) {
    if (job.way != CopyJob::Way::within) return copy_across(backend, job, keeps_bits, arena, move);
  }
  if (!arena.measures()) move(job.from, job.to);
}

template <class Backend>
void run(const Backend& backend, const CopyJob& job, const Plan& /*plan*/, Arena& arena) {
  move_elements(backend, job, true, arena, [&](const Strided& from, const Strided& to) {
    if (!identical(from, to)) run_copy(backend, plan_copy(from, to));
  });
}

template <class Backend>
Plan plan(const Backend& backend, const CopyJob& job) {
  return {measure([&](Arena& arena) { run(backend, job, {}, arena); })};
}

inline void check(const Context& context, const TransposeJob& job) {
  const int rank = job.from.rank();
  if (rank < 2)
    fail<InvalidArgument>(context.call, "the input has rank ", rank, ", but a matrix has 2");
  const Strided turned = job.from.with_last(rank - 2);
  require_shape(context.call, "the output", job.to.extents, turned.extents, job.from.extents);
  check(context, CopyJob{identical(job.from, job.to) ? job.from : turned, job.to});
}

template <class Backend>
void run(const Backend& backend, const TransposeJob& job, const Plan& plan, Arena& arena) {
  const int rank = job.from.rank();
  if (!identical(job.from, job.to))
    return run(backend, CopyJob{job.from.with_last(rank - 2), job.to}, plan, arena);
  if (job.to.size() == 0) return;

  const Strided batch = job.to.without(rank - 1).without(rank - 2);
  Index far = job.to.strides[rank - 2], near = job.to.strides[rank - 1];
  if (stride_order(far) < stride_order(near)) std::swap(far, near);
  transpose_squares(backend, Squares{job.to.data, job.to.width, job.to.extents[rank - 1], far, near,
                                     axes_of(batch, batch)});
}

// Part of a value to fill with. It travels as a kernel argument, so that a graph can replay it.
struct Pattern {
  static constexpr Index capacity = 64;
  alignas(16) char bytes[capacity];
};

template <class Unit>
struct FillUnit {
  Pattern pattern;
  char* to;
  ZIPSTRIDE_HOST_DEVICE void operator()(OffsetPair at) const {
    store_as(to + at.target, load_as<Unit>(pattern.bytes + at.source));
  }
};

// Writes the first `width` bytes of `pattern` at each place.
template <class Backend>
void fill_places(const Backend& backend, char* to, Index width, Axes axes, Pattern pattern) {
  // Neighbouring small elements are written as one.
  for (; width <= 8 && axes[0].target == width && axes[0].extent % 2 == 0; width *= 2) {
    std::memcpy(pattern.bytes + width, pattern.bytes, width);
    Axes wider;
    wider.add({axes[0].extent / 2, 0, 2 * width});
    for (const Axis& axis : axes.without(1)) wider.add(axis);
    axes = wider;
  }
  const CopyPlan plan{nullptr, to, width, axes};
  visit_width<16>(plan.unit(), [&](auto tag) {
    using Unit = typename decltype(tag)::type;
    for_places(backend, plan.in_units(sizeof(Unit)), FillUnit<Unit>{pattern, to});
  });
}

inline void check(const Context& context, const FillJob& job) {
  require_distinct_elements(context.call, "the output", job.to);
}

template <class Backend>
void run(const Backend& backend, const FillJob& job, const Plan& /*plan*/, Arena& /*arena*/) {
  if (job.to.size() == 0) return;
  Strided value = job.to;
  value.strides = Shape::zeros(value.rank());
  OffsetPair origin;
  const Axes axes = in_memory_order(axes_of(value, job.to), &Axis::target, origin);
  for (Index done = 0; done < job.to.width; done += Pattern::capacity) {
    const Index width = min_of(job.to.width - done, Index{Pattern::capacity});
    Pattern pattern{};
    std::memcpy(pattern.bytes, static_cast<const char*>(job.value) + done, width);
    fill_places(backend, job.to.data + origin.target + done, width, axes, pattern);
  }
}

// `at.source` is the position in row-major order.
template <class Type>
struct WriteNumber {
  char* to;
  Type type;
  Word integer_start, integer_step;
  double real_start, real_step;

  ZIPSTRIDE_HOST_DEVICE void operator()(OffsetPair at) const {
    visit(type, [&](auto known) {
      using T = typename decltype(known)::type;
      if constexpr (std::is_integral_v<T>) {
        store_as(to + at.target,
                 static_cast<T>(integer_start + integer_step * static_cast<Word>(at.source)));
      } else {
        store_as(to + at.target,
                 convert<T>(real_start + real_step * static_cast<double>(at.source)));
      }
    });
  }
};

inline void check(const Context& context, const IotaJob& job) {
  require_distinct_elements(context.call, "the output", job.to);
}

template <class Backend>
void run(const Backend& backend, const IotaJob& job, const Plan& /*plan*/, Arena& /*arena*/) {
  if (job.to.size() == 0) return;
  Strided positions = job.to;
  positions.strides = row_major_strides(job.to.extents);
  const auto write = [&](auto type) {
    for_places(backend, axes_of(positions, job.to),
               WriteNumber<decltype(type)>{job.to.data, type, job.integer_start, job.integer_step,
                                           job.real_start, job.real_step});
  };
  if constexpr (std::is_same_v<typename Backend::space, HostSpace>) {
    visit(job.type, write);
  } else {
    write(job.type);
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
