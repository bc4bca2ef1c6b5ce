// Seeded edge lists, for `zipstride bench` and the benchmarks. Each edge is a function of its
// number, so the host and a GPU make the same graph, in parallel.
#pragma once

#include <cstdint>
#include <cstring>
#include <zipstride/types.hpp>

#include "../../include/detail/base/bits.hpp"

namespace bench {

using zipstride::Index;

ZIPSTRIDE_HOST_DEVICE inline std::uint64_t random_at(std::uint64_t i) {
  return zipstride::detail::random_word(0, i);
}

enum class Kind {
  uniform,
  rmat,        // Graph500's, with shuffled ids.
  hubs,        // Four rows have half of the edges.
  duplicates,  // Each distinct edge about 256 times.
  batched,     // Separate graphs of 1,024 edges, one after another.
  sorted,
  reversed,
  by_column,
  equal,
  one_row,
  one_per_row,  // Needs as many vertices as edges.
  clustered,    // Sixteen clusters, each of 1/1024 of the ids.
  banded,
};

inline const char* name_of(Kind kind) {
  constexpr const char* names[] = {"uniform",     "rmat",      "hubs",      "duplicates", "batched",
                                   "sorted",      "reversed",  "by_column", "equal",      "one_row",
                                   "one_per_row", "clustered", "banded"};
  return names[static_cast<int>(kind)];
}

// The kinds that probe for bad cases.
inline constexpr Kind hard_kinds[] = {Kind::hubs,      Kind::duplicates, Kind::batched,
                                      Kind::sorted,    Kind::reversed,   Kind::by_column,
                                      Kind::equal,     Kind::one_row,    Kind::one_per_row,
                                      Kind::clustered, Kind::banded};

struct Edge {
  Index row, col;
};

class Generator {
 public:
  Kind kind;
  Index edges;
  int id_bits;

  Generator(Kind of, Index edge_count, int bits) : kind(of), edges(edge_count), id_bits(bits) {}
  // 16 edges per vertex, or a little fewer, unless the kind needs otherwise.
  Generator(Kind of, Index edge_count)
      : Generator(
            of, edge_count,
            zipstride::detail::bit_width((edge_count - 1) / (of == Kind::one_per_row ? 1 : 16))) {}

  ZIPSTRIDE_HOST_DEVICE Index vertices() const { return Index{1} << id_bits; }

  ZIPSTRIDE_HOST_DEVICE Edge operator()(Index i) const {
    switch (kind) {
      case Kind::uniform:
        break;
      case Kind::rmat:
        return rmat(i);
      case Kind::hubs:
        return {i % 2 == 0 ? shuffled(1 + any(2 * i) % 4) : any(2 * i), any(2 * i + 1)};
      case Kind::duplicates: {
        const Index first = 2 * (edges + below(edges / 256 + 1, i));
        return {any(first), any(first + 1)};
      }
      case Kind::batched: {
        const Index graphs = zipstride::detail::ceil_div(edges, 1024);
        const Index first = i / 1024 * vertices() / graphs;
        const Index count = zipstride::detail::max_of<Index>(vertices() / graphs, 1);
        return {first + below(count, 2 * i), first + below(count, 2 * i + 1)};
      }
      case Kind::sorted:
        return in_order(i);
      case Kind::reversed:
        return in_order(edges - 1 - i);
      case Kind::by_column:
        return {in_order(i).col, in_order(i).row};
      case Kind::equal:
        return {vertices() / 3, vertices() / 2};
      case Kind::one_row:
        return {vertices() / 3, any(i)};
      case Kind::one_per_row:
        return {shuffled(i), any(i)};
      case Kind::clustered:
        return {clustered(2 * i), clustered(2 * i + 1)};
      case Kind::banded:
        return {any(2 * i), wrapped(any(2 * i) + below(32, 2 * i + 1))};
    }
    return {any(2 * i), any(2 * i + 1)};
  }

 private:
  ZIPSTRIDE_HOST_DEVICE Index wrapped(std::uint64_t id) const {
    return static_cast<Index>(id & (vertices() - 1));
  }
  ZIPSTRIDE_HOST_DEVICE Index any(Index i) const { return wrapped(random_at(i)); }
  // For a bound of up to 2^32.
  ZIPSTRIDE_HOST_DEVICE static Index below(Index bound, Index i) {
    return static_cast<Index>((random_at(i) >> 32) * bound >> 32);
  }

  // A permutation of the ids: each step can be undone.
  ZIPSTRIDE_HOST_DEVICE Index shuffled(std::uint64_t id) const {
    for (int round = 0; round < 3; ++round) {
      id = wrapped(id * (random_at(round) | 1) + random_at(round + 3));
      id ^= id >> (id_bits / 2 + 1);
    }
    return static_cast<Index>(id);
  }

  // The quadrants' weights are 0.57, 0.19, 0.19 and 0.05.
  ZIPSTRIDE_HOST_DEVICE Edge rmat(Index i) const {
    Edge edge{0, 0};
    std::uint64_t bits = 0;
    for (int level = 0; level < id_bits; ++level, bits >>= 16) {
      if (level % 4 == 0) bits = random_at(16 * i + level / 4);
      const auto percent = (bits & 0xffff) * 100 >> 16;
      edge.row = 2 * edge.row + (percent >= 76);
      edge.col = 2 * edge.col + ((percent >= 57) ^ (percent >= 76) ^ (percent >= 95));
    }
    return {shuffled(edge.row), shuffled(edge.col)};
  }

  ZIPSTRIDE_HOST_DEVICE Edge in_order(Index i) const {
    return {wrapped(i / 16), (i % 16 * vertices() + any(i)) / 16};
  }

  ZIPSTRIDE_HOST_DEVICE Index clustered(Index i) const {
    return wrapped(shuffled(below(16, 2 * i)) + any(2 * i + 1) / 1024);
  }
};

// The arrays of a graph, on the host or on a GPU.
template <class Id>
struct Edges {
  Id* row;
  Id* col;
  float* weight;  // Null without a payload.
  Index size;
  int id_bits;

  Index vertices() const { return Index{1} << id_bits; }

  // A weight's bits are its edge's number, so that any two differ.
  ZIPSTRIDE_HOST_DEVICE void set(Index i, const Edge& edge) const {
    row[i] = static_cast<Id>(edge.row);
    col[i] = static_cast<Id>(edge.col);
    const auto number = static_cast<std::uint32_t>(i);
    if (weight != nullptr) std::memcpy(weight + i, &number, sizeof number);
  }

  ZIPSTRIDE_HOST_DEVICE bool agree_at(Index i, const Edges& other) const {
    const auto bits_of = [i](const float* weights) {
      std::uint32_t bits = 0;
      if (weights != nullptr) std::memcpy(&bits, weights + i, sizeof bits);
      return bits;
    };
    return row[i] == other.row[i] && col[i] == other.col[i] &&
           bits_of(weight) == bits_of(other.weight);
  }
};

}  // namespace bench
