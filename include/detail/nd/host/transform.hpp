// Elementwise operations on the host.
#pragma once

#include <array>
#include <utility>

#include "../../base/short_float.hpp"
#include "../../runtime/host/tasks.hpp"
#include "../elements.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// Evenly spaced elements of N arrays.
template <int N>
struct ElementLine {
  char* data[N];
  Index strides[N];
  Index length;
};

// Calls f(line) for lines that cover the elements. They come in tiles of two axes, which keeps an
// input that lies in another order in the cache.
template <int N, class F>
void for_lines(const HostBackend& backend, const Elements<N>& elements, const F& f) {
  constexpr Index tile_items = 4096, crossed_side = 64, short_line = 8;
  int crossed = 0;
  for (int j = 1; j < N && crossed == 0; ++j)
    crossed = elements.strides[j][0] == 0 ? 0 : elements.order(j)[0];
  const int across = max_of(crossed, 1);
  Index sides[max_rank], tiles[max_rank], count = 1;
  std::fill_n(sides, max_rank, 1);
  sides[0] = min_of(
      elements.extents[0],
      crossed != 0 ? tile_items / min_of(elements.extents[across], crossed_side) : tile_items);
  sides[across] = tile_items / sides[0];
  for (int axis = 0; axis < max_rank; ++axis)
    count *= tiles[axis] = ceil_div(elements.extents[axis], sides[axis]);
  const int inner = sides[0] < short_line && elements.extents[across] > sides[0] ? across : 0,
            outer = across - inner;

  for_tasks(backend, count, elements.size(), [&](Index first, Index last) {
    for (Index tile = first; tile < last; ++tile) {
      ElementLine<N> line{};
      Index lines = 1, rest = tile;
      line.length = 1;
      std::copy_n(elements.data, N, line.data);
      for (int axis = 0; axis < elements.rank; rest /= tiles[axis++]) {
        const Index start = rest % tiles[axis] * sides[axis];
        for (int j = 0; j < N; ++j) line.data[j] += start * elements.strides[j][axis];
        if (axis == inner || axis == outer)
          (axis == inner ? line.length : lines) =
              min_of(sides[axis], elements.extents[axis] - start);
      }
      for (Index i = 0; i < lines; ++i) {
        for (int j = 0; j < N; ++j) {
          line.strides[j] = elements.strides[j][inner];
          if (i > 0) line.data[j] += elements.strides[j][outer];
        }
        f(line);
      }
    }
  });
}

// Calls write(at, inputs...) for each element of a line, whose output has `Width` bytes.
template <Index Width, class... In, class Write, std::size_t... J>
void write_elements(const ElementLine<1 + sizeof...(In)> line, const Write write,
                    std::index_sequence<J...>) {
  if (line.strides[0] == Width && ((line.strides[J + 1] == sizeof(In)) && ...)) {
    for (Index i = 0; i < line.length; ++i)
      write(line.data[0] + i * Width, load_as<In>(line.data[J + 1] + i * sizeof(In))...);
    return;
  }
  for (Index i = 0; i < line.length; ++i) {
    write(line.data[0] + i * line.strides[0],
          load_as<In>(line.data[J + 1] + i * line.strides[J + 1])...);
  }
}

// Calls write(at, inputs...) for each element.
template <class... In, class Write>
void for_elements(const HostBackend& backend, const Elements<1 + sizeof...(In)>& elements,
                  const Write& write) {
  for_lines(backend, elements, [&](const auto& line) {
    write_elements<Write::width, In...>(line, write, std::index_sequence_for<In...>{});
  });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
