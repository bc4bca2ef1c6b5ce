// The record of a merge on the host, and the copying of columns by it.
#pragma once

#include <cstdint>
#include <utility>

#include "../../runtime/host/streaming.hpp"
#include "../merge_plan.hpp"

#if defined(ZIPSTRIDE_DETAIL_VECTORS)
#include <immintrin.h>
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Up to 16 steps through the merged order, with a bit for each that takes from a, and from b.
struct MergeSteps {
  static constexpr int most = 16;
  static constexpr std::uint16_t all = 0xffff;
  std::uint16_t a, b;
};

// One thread's part.
struct MergeShare {
  MergePoint start;
  const MergeSteps *begin, *end;
  Index count, first;  // Of its output.
  bool unites;
};

// Calls run(from_b, i, k, count) for stretches of one graph, and one(from_b, i, k) between them,
// to copy from position i there to position k of the output. In a difference, `one` may also
// write a place that a later call overwrites.
template <bool Unites, class Run, class One>
void replay(const MergeShare& share, const Run run, const One one) {
  Index i = share.start.a, j = share.start.b, k = share.first;
  const Index last = share.first + share.count;
  for (const MergeSteps *steps = share.begin, *const end = share.end; steps != end;) {
    unsigned a = steps->a, b = steps->b;
    if ((a ^ b) == MergeSteps::all && (a == 0 || b == 0)) {
      Index count = 0;
      for (; steps != end && steps->a == a && steps->b == b; ++steps) count += MergeSteps::most;
      if (Unites || a != 0) run(a == 0, a == 0 ? j : i, std::exchange(k, k + count), count);
      (a == 0 ? j : i) += count;
      continue;
    }
    for (; Unites ? (a | b) != 0 : a != 0 && k < last; a >>= 1, b >>= 1) {
      const Index takes_a = a & 1, takes_b = b & 1;
      one(Unites && takes_a == 0, Unites && takes_a == 0 ? j : i, k);
      k += Unites ? 1 : takes_a & ~takes_b;
      i += takes_a;
      j += takes_b;
    }
    ++steps;
  }
}

template <class Run, class One>
void replay(const MergeShare& share, const Run& run, const One& one) {
  share.unites ? replay<true>(share, run, one) : replay<false>(share, run, one);
}

#if defined(ZIPSTRIDE_DETAIL_VECTORS)
// AVX-512 spreads each graph's items over the lanes of their steps. An item of 8 bytes takes two.
template <int Width>
ZIPSTRIDE_DETAIL_TARGET("avx512f,bmi2")
void replay_avx512(const MergeShare share, const char* a, const char* b, char* out) {
  a += share.start.a * Width;
  b += share.unites ? share.start.b * Width : 0;
  out += share.first * Width;
  for (const MergeSteps* steps = share.begin; steps != share.end; ++steps) {
    const unsigned lanes_a = Width == 4 ? steps->a : 3 * _pdep_u32(steps->a, 0x55555555);
    const unsigned lanes_b = Width == 4 ? steps->b : 3 * _pdep_u32(steps->b, 0x55555555);
    for (int shift = 0; shift < 4 * Width; shift += 16) {
      const auto of_a = static_cast<__mmask16>(lanes_a >> shift),
                 of_b = static_cast<__mmask16>(lanes_b >> shift);
      const auto kept = static_cast<__mmask16>(share.unites ? of_a | of_b : of_a & ~of_b);
      const auto front = [](__mmask16 lanes) {
        return static_cast<__mmask16>((1 << __builtin_popcount(lanes)) - 1);
      };
      __m512i items = _mm512_maskz_expand_epi32(of_a, _mm512_maskz_loadu_epi32(front(of_a), a));
      if (share.unites) {
        const __m512i others =
            _mm512_maskz_expand_epi32(of_b, _mm512_maskz_loadu_epi32(front(of_b), b));
        items = _mm512_mask_mov_epi32(others, of_a, items);
        b += 4 * static_cast<Index>(__builtin_popcount(of_b));
      } else {
        items = _mm512_maskz_compress_epi32(kept, items);
      }
      prefetch(a, 2048);
      prefetch(out, 2048);
      _mm512_mask_storeu_epi32(out, front(kept), items);
      a += 4 * static_cast<Index>(__builtin_popcount(of_a));
      out += 4 * static_cast<Index>(__builtin_popcount(kept));
    }
  }
}

// AVX2 has no expansion or compression, so it permutes by a table. For each set of 8 lanes:
struct LaneOrders {
  std::int8_t expand[256][8];    // Each member's rank, with the sign bit set.
  std::int8_t compress[256][8];  // The members.
};

inline constexpr LaneOrders lane_orders = [] {
  LaneOrders orders{};
  for (int set = 0; set < 256; ++set) {
    for (int lane = 0, rank = 0; lane < 8; ++lane) {
      if ((set >> lane & 1) == 0) continue;
      orders.expand[set][lane] = static_cast<std::int8_t>(rank - 128);
      orders.compress[set][rank++] = static_cast<std::int8_t>(lane);
    }
  }
  return orders;
}();

ZIPSTRIDE_DETAIL_TARGET("avx2")
inline __m256i widened(const std::int8_t* order) {
  return _mm256_cvtepi8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(order)));
}

// A mask of the first `count` lanes.
ZIPSTRIDE_DETAIL_TARGET("avx2")
inline __m256i front_lanes(int count) { return widened(lane_orders.expand[(1 << count) - 1]); }

// Moves `from` past the words that it puts in `lanes`.
ZIPSTRIDE_DETAIL_TARGET("avx2")
inline __m256i expand_from(const char*& from, unsigned lanes) {
  const int count = __builtin_popcount(lanes);
  const __m256i words =
      _mm256_maskload_epi32(reinterpret_cast<const int*>(from), front_lanes(count));
  from += Index{4} * count;
  return _mm256_permutevar8x32_epi32(words, widened(lane_orders.expand[lanes]));
}

template <int Width>
ZIPSTRIDE_DETAIL_TARGET("avx2")
void replay_avx2(const MergeShare share, const char* a, const char* b, char* out) {
  constexpr Index bytes = Index{MergeSteps::most} * Width;
  a += share.start.a * Width;
  b += share.unites ? share.start.b * Width : 0;
  out += share.first * Width;
  const char* const end = out + share.count * Width;
  const auto lanes = [](unsigned n) {
    return Width == 4 ? n & 0xff : (n & 1) * 3 + (n & 2) * 6 + (n & 4) * 12 + (n & 8) * 24;
  };
  for (const MergeSteps* next = share.begin; next != share.end; ++next) {
    const MergeSteps steps = *next;
    prefetch(a, 2048);
    prefetch(out, 2048);
    if (steps.a == MergeSteps::all && steps.b == 0) {
      std::memcpy(std::exchange(out, out + bytes), std::exchange(a, a + bytes), bytes);
      continue;
    }
    prefetch(b, 2048);
    for (int shift = 0; shift < MergeSteps::most; shift += 32 / Width) {
      const unsigned of_a = lanes(steps.a >> shift), of_b = lanes(steps.b >> shift);
      const unsigned kept = share.unites ? of_a | of_b : of_a & ~of_b;
      __m256i items = expand_from(a, of_a);
      if (share.unites) {
        items = _mm256_blendv_epi8(expand_from(b, of_b), items,
                                   _mm256_srai_epi32(widened(lane_orders.expand[of_a]), 31));
      } else {
        items = _mm256_permutevar8x32_epi32(items, widened(lane_orders.compress[kept]));
      }
      const int count = __builtin_popcount(kept);
      if (end - out >= 32) {  // A masked store is slow on AMD's processors.
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), items);
      } else {
        _mm256_maskstore_epi32(reinterpret_cast<int*>(out), front_lanes(count), items);
      }
      out += Index{4} * count;
    }
  }
}

template <int Width>
void replay_vectors(const MergeShare& share, const char* a, const char* b, char* out) {
  (vector_lanes == 16 ? replay_avx512<Width> : replay_avx2<Width>)(share, a, b, out);
}
#endif

inline void replay_items(const MergeShare& share, const Column& a, const Column& b,
                         const Column& out) {
#if defined(ZIPSTRIDE_DETAIL_VECTORS)
  const auto dense = [&](Index width) {
    return out.width == width && out.stride == width && a.stride == width &&
           (b.stride == width || !share.unites);
  };
  if (vector_lanes != 0 && dense(4)) return replay_vectors<4>(share, a.data, b.data, out.data);
  if (vector_lanes != 0 && dense(8)) return replay_vectors<8>(share, a.data, b.data, out.data);
#endif
  with_size(out.width, [&](auto width) {
    const char* const data[] = {a.data, b.data};
    const Index strides[] = {a.stride, b.stride};
    const auto one = [=, to = out.data, step = out.stride](bool from_b, Index i, Index k) {
      std::memcpy(to + k * step, data[from_b] + i * strides[from_b], width);
    };
    const auto run = [=](bool from_b, Index i, Index k, Index count) {
      if (strides[from_b] == width && out.stride == width)
        return void(std::memcpy(out.at(k), data[from_b] + i * width, count * width));
      for (Index n = 0; n < count; ++n) one(from_b, i + n, k + n);
    };
    replay(share, run, one);
  });
}

inline void replay_ids(const MergeShare& share, const Ids& a, const Ids& b, const Ids& out) {
  if (a.width == out.width && (b.width == out.width || !share.unites))
    return replay_items(share, a.column(), b.column(), out.column());
  const auto one = [=](bool from_b, Index i, Index k) { out.set(k, (from_b ? b : a)[i]); };
  const auto run = [=](bool from_b, Index i, Index k, Index count) {
    for (Index n = 0; n < count; ++n) one(from_b, i + n, k + n);
  };
  replay(share, run, one);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
