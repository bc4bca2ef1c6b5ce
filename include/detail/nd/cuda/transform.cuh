// Elementwise operations on the device.
//
// A block takes boxes that are contiguous enough in every array. It reads each input in that
// input's own order, and only once where it is broadcast, and passes it on through shared memory.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>

#include "../elements.hpp"
#include "boxes.cuh"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

template <int N>
struct ElementBoxes {
  static constexpr int capacity = block_threads * direct_batch;
  static constexpr int slots = capacity + capacity / 8;  // With padding.

  // An element's tag holds its slot in shared memory, and then its index along each axis that is
  // cut. Above each index is a guard bit, which a box's bias sets if the element sticks out.
  static constexpr int slot_bits = bit_width(slots);
  static_assert(slot_bits + 2 * (bit_width(capacity) - 1) <= 32);

  Elements<N> elements;
  Index count = 1;
  Index along[max_rank];  // Boxes.
  Divisor per_axis[max_rank];
  unsigned sides[max_rank], reciprocals[max_rank], tag_steps[max_rank] = {};
  unsigned guards = 0;
  unsigned staged = 0;  // A bit for each input that is not read in the order of the output.
  unsigned char orders[N][max_rank];
  unsigned short slot_steps[N][max_rank] = {};

  ElementBoxes(const Elements<N>& all, bool may_stage) : elements(all) {
    for (int j = 0; j < N; ++j) {
      const auto order = all.order(may_stage ? j : 0);
      std::copy(order.begin(), order.end(), orders[j]);
      if (may_stage && (order != all.order(0) || broadcast_axes(j) != 0)) staged |= 1U << j;
    }
    choose_sides();
    for (int axis = 0, bit = slot_bits; axis < all.rank; ++axis) {
      count *= along[axis] = ceil_div(all.extents[axis], sides[axis]);
      per_axis[axis] = Divisor(along[axis]);
      reciprocals[axis] = static_cast<unsigned>(ceil_div(capacity * capacity, sides[axis]));
      if (all.extents[axis] % sides[axis] == 0) continue;
      tag_steps[axis] = 1U << bit;
      guards |= sides[axis] << bit;
      bit += bit_width(sides[axis]);
    }
    for (int j = 1; j < N; ++j) {
      for (unsigned k = 0, step = 1; k < unsigned(all.rank) - broadcast_axes(j); ++k) {
        if (step >= warp_threads / 2) step |= 1;  // An odd step reaches every bank.
        slot_steps[j][orders[j][k]] = static_cast<unsigned short>(step);
        step *= sides[orders[j][k]];
      }
    }
  }

 private:
  int broadcast_axes(int j) const {
    return static_cast<int>(
        std::count(elements.strides[j], elements.strides[j] + elements.rank, 0));
  }

  // Each array in turn doubles its first axis that is still cut. One that is broadcast has a second
  // turn for those axes, since it is read once for the whole side.
  void choose_sides() {
    std::fill_n(sides, max_rank, 1);
    const auto grow = [&](const unsigned char* first, const unsigned char* last, Index length) {
      const Index size = std::accumulate(sides, sides + max_rank, Index{1}, std::multiplies<>{});
      for (Index covered = 1; first != last; covered *= sides[*first++]) {
        if (sides[*first] == elements.extents[*first]) continue;
        const auto side =
            static_cast<unsigned>(min_of<Index>(2 * sides[*first], elements.extents[*first]));
        if (covered * sides[*first] < length && size / sides[*first] * side <= capacity)
          sides[*first] = side;
        return;
      }
    };
    for (Index length = 2; length <= 4 * capacity; length *= 2) {
      for (int j = 0; j < N; ++j) {
        const unsigned char* const end = orders[j] + elements.rank;
        grow(orders[j], end - broadcast_axes(j), length);
        grow(end - broadcast_axes(j), end, min_of<Index>(length, warp_threads / 2));
      }
    }
  }
};

// A thread's elements of array `j` in every box.
template <int N>
struct ElementShare {
  Index offsets[direct_batch] = {};
  unsigned tags[direct_batch] = {};
  unsigned present = 0;

  // Calls note(k, axis, index) for each index of each element.
  template <class Note>
  __device__ ElementShare(const ElementBoxes<N>& boxes, int j, const Note& note) {
    unsigned rest[direct_batch];
    for_batch([&](int k) { rest[k] = threadIdx.x + k * block_threads; });
#pragma unroll 1
    for (int i = 0; i < boxes.elements.rank; ++i) {
      const int axis = boxes.orders[j][i];
      const Index stride = boxes.elements.strides[j][axis];
      if (stride == 0 && (boxes.staged >> j & 1) != 0) break;
      for_batch([&](int k) {
        const unsigned outer =
            rest[k] * boxes.reciprocals[axis] / (boxes.capacity * boxes.capacity);
        const unsigned index = rest[k] - outer * boxes.sides[axis];
        offsets[k] += index * stride;
        tags[k] += index * (boxes.tag_steps[axis] + boxes.slot_steps[j][axis]);
        note(k, axis, index);
        rest[k] = outer;
      });
    }
    for_batch([&](int k) { present |= unsigned{rest[k] == 0} << k; });
  }

  template <class F>
  __device__ static void for_batch(const F& f) {
#pragma unroll
    for (int k = 0; k < direct_batch; ++k) f(k);
  }

  // Calls f(k) for the elements that lie inside the array.
  template <class F>
  __device__ void for_inside(unsigned bias, unsigned guards, const F& f) const {
    for_batch([&](int k) {
      if ((present >> k & 1) != 0 && ((tags[k] + bias) & guards) == 0) f(k);
    });
  }
};

// Input J of an operation, as one thread sees it.
template <int N, int J, class T, bool Stages>
struct ElementInput {
  ElementShare<N> share;
  unsigned slots[direct_batch] = {};  // Of the values that the thread's outputs need.
  SharedArray<T, direct_batch> values;

  __device__ explicit ElementInput(const ElementBoxes<N>& boxes)
      : share(boxes, J, [](int, int, unsigned) {}) {}

  __device__ static T& staged(unsigned slot) {
    __shared__ SharedArray<T, Stages ? ElementBoxes<N>::slots : 1> box;
    return box[slot];
  }
};

template <int N>
struct ElementBox {
  char* data[N];
  unsigned bias;
};

template <class... In>
inline constexpr bool stages_inputs = (sizeof(In) + ...) <= 40;

template <class Write, int N, class... Inputs, int... J>
__device__ __forceinline__ void transform_boxes(const ElementBoxes<N>& boxes, const Write& write,
                                                std::integer_sequence<int, J...>,
                                                Inputs... inputs) {
  __shared__ ElementBox<N> list[boxes_per_block];
  const Index own = blockIdx.x + Index{threadIdx.x} * gridDim.x;
  const bool exists = threadIdx.x < boxes_per_block && own < boxes.count;
  if (exists) {
    ElementBox<N> box{{boxes.elements.data[0], boxes.elements.data[J + 1]...}, 0};
    Index rest = own;
#pragma unroll 1
    for (int axis = 0; axis < boxes.elements.rank; ++axis) {
      const Index outer = boxes.per_axis[axis](rest),
                  start = (rest - outer * boxes.along[axis]) * boxes.sides[axis];
      for (int j = 0; j < N; ++j) box.data[j] += start * boxes.elements.strides[j][axis];
      const Index beyond = start + boxes.sides[axis] - boxes.elements.extents[axis];
      if (beyond > 0) box.bias += static_cast<unsigned>(beyond) * boxes.tag_steps[axis];
      rest = outer;
    }
    list[threadIdx.x] = box;
  }
  const ElementShare<N> out(boxes, 0, [&](int k, int axis, unsigned index) {
    ((inputs.slots[k] += index * boxes.slot_steps[J + 1][axis]), ...);
  });

#pragma unroll 1
  for (int i = 0, count = __syncthreads_count(exists); i < count; ++i) {
    const ElementBox<N> box = list[i];
    const auto load = [&](auto& input, int j) {
      input.share.for_inside(box.bias, boxes.guards, [&](int k) {
        input.values[k] =
            load_as<std::decay_t<decltype(input.values[k])>>(box.data[j] + input.share.offsets[k]);
      });
    };
    const auto stage = [&](auto& input, int j) {
      if ((boxes.staged >> j & 1) == 0) return;
      input.share.for_inside(box.bias, boxes.guards, [&](int k) {
        input.staged(input.share.tags[k] % (1U << boxes.slot_bits)) = input.values[k];
      });
    };
    const auto fetch = [&](auto& input, int j) {
      if ((boxes.staged >> j & 1) == 0) return;
      out.for_inside(box.bias, boxes.guards,
                     [&](int k) { input.values[k] = input.staged(input.slots[k]); });
    };
    (load(inputs, J + 1), ...);
    if (boxes.staged != 0) {
      __syncthreads();  // The previous box has been used.
      (stage(inputs, J + 1), ...);
      __syncthreads();
      (fetch(inputs, J + 1), ...);
    }
    out.for_inside(box.bias, boxes.guards,
                   [&](int k) { write(box.data[0] + out.offsets[k], inputs.values[k]...); });
  }
}

template <class... In, int N, class Write, int... J>
__device__ __forceinline__ void transform_inputs(const ElementBoxes<N>& boxes, const Write& write,
                                                 std::integer_sequence<int, J...> list) {
  transform_boxes(boxes, write, list, ElementInput<N, J + 1, In, stages_inputs<In...>>(boxes)...);
}

template <class Write, class... In>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(block_threads, sizeof...(In) <= 2 ? 3 : 1)
    transform_kernel(const __grid_constant__ ElementBoxes<1 + sizeof...(In)> boxes,
                     const Write write) {
  transform_inputs<In...>(boxes, write, std::make_integer_sequence<int, sizeof...(In)>{});
}

// Calls write(at, inputs...) for each element.
template <class... In, class Write>
void for_elements(const CudaBackend& backend, const Elements<1 + sizeof...(In)>& elements,
                  const Write& write) {
  const ElementBoxes<1 + sizeof...(In)> boxes(elements, stages_inputs<In...>);
  backend.launch(transform_kernel<Write, In...>, blocks_for(boxes.count), block_threads, boxes,
                 write);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
