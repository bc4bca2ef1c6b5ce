// Draws entries of a row. Every random number is a hash of a key and of what it is for, so no
// thread depends on another.
#pragma once

#include "take.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// A number below `bound`: number `i` of the stream `key`.
ZIPSTRIDE_HOST_DEVICE inline Index random_below(Word key, Index i, Index bound) {
  return static_cast<Index>(
      static_cast<__uint128_t>(random_word(key, i)) * static_cast<Word>(bound) >> 64);
}

// Up to this many draws from a row are made together, by one thread. More are made one by one.
inline constexpr Index few_draws = 64;

// Draws `count` distinct numbers below `size`, by Floyd's algorithm.
ZIPSTRIDE_HOST_DEVICE inline void draw_few(Word key, Index size, Index count,
                                           Index (&drawn)[few_draws]) {
  for (Index t = 0; t < count; ++t) {
    const Index last = size - count + t,
                entry = count == size ? last : random_below(key, t, last + 1);
    bool taken = false;
    for (Index earlier = 0; earlier < t && count != size; ++earlier)
      taken |= drawn[earlier] == entry;
    drawn[t] = taken ? last : entry;
  }
}

// A random permutation of more than 64 numbers: a Feistel network on their bits, which is run again
// until its result is one of them.
class Permutation {
 public:
  ZIPSTRIDE_HOST_DEVICE Permutation(Word key, Index size) : key_(key), bits_(bit_width(size - 1)) {}

  ZIPSTRIDE_HOST_DEVICE Index step(Index i) const {
    const int low_bits = bits_ / 2, rounds = 2 + 16 / low_bits;
    Word low = i & low_mask(low_bits), high = i >> low_bits;
    for (Word round = 0; round < static_cast<Word>(rounds); ++round) {
      low ^= random_word(key_, high << 5 | 2 * round) & low_mask(low_bits);
      high ^= random_word(key_, low << 5 | (2 * round + 1)) & low_mask(bits_ - low_bits);
    }
    return static_cast<Index>(high << low_bits | low);
  }

 private:
  Word key_;
  int bits_;
};

// Calls take(t, entry) for the draws from `first` up to `last`, of more than `few_draws` distinct
// ones. One loop makes them all, so that the lanes of a warp even out each other's long walks.
template <class Take>
ZIPSTRIDE_HOST_DEVICE void draw_many(Word key, Index size, Index first, Index last,
                                     const Take& take) {
  const Permutation permutation(key, size);
  for (Index t = first, entry = t; t < last;) {
    entry = permutation.step(entry);
    if (entry >= size) continue;
    take(t, entry);
    entry = ++t;
  }
}

[[noreturn]] inline void refuse_offsets(const char* call, Index entries) {
  fail<InvalidArgument>(call, "the offsets must ascend from 0 to the number of entries, ", entries);
}

// How many entries each of some rows gives. It checks only what it reads, so that the work follows
// the sample.
struct CountDraws {
  RowSpans spans;
  Ids rows;
  Index fanout;
  bool replace = false;
  Word *outside = nullptr, *bad_offsets = nullptr;  // Slots, in a checked call.

  ZIPSTRIDE_HOST_DEVICE Index operator()(Index i) const {
    const Index row = rows[i];
    const RowSpan span = spans(row);
    if (outside != nullptr) {
      if (row < 0 || row >= spans.offsets.size - 1) {
        lower_to(outside, i);
      } else if (spans.offsets[row] != span.begin || spans.offsets[row + 1] != span.end) {
        lower_to(bad_offsets, i);
      }
    }
    return replace && span.size() != 0 ? fanout : min_of(span.size(), fanout);
  }

  template <class Backend>
  void take_slots(Findings<Backend>& findings) {
    if (!findings.backend.context.checked) return;
    outside = findings.take();
    bad_offsets = findings.take();
  }

  // Once the findings have been read. `given` are the rows as the caller named them.
  template <class Backend>
  void raise(const Findings<Backend>& findings, const Key& given) const {
    if (findings.has(outside)) require_inside(findings.backend, given, findings[outside]);
    if (findings.has(bad_offsets)) refuse_offsets(findings.backend.context.call, spans.entries);
  }
};

// Lists the row and the position of each draw, as far as there is room.
struct Sampler {
  static constexpr Index draws_at_once = 8;  // For one thread, above `few_draws`.

  CountDraws draws;
  PrefixSums starts;
  Word seed;
  Index room;
  Ids rows, positions;
  Index first_number = -1;  // If given, a draw's row is this plus the number of its query.

  // Whether each step of the work is a query, and not a stretch of draws.
  ZIPSTRIDE_HOST_DEVICE bool goes_by_row() const { return draws.fanout <= few_draws; }

  ZIPSTRIDE_HOST_DEVICE void operator()(Index work) const {
    if (goes_by_row()) return draw(work, 0, starts.sums[work + 1] - starts.sums[work]);
    const Index end = min_of((work + 1) * draws_at_once, min_of(*starts.total, room));
    for (Index first = work * draws_at_once; first < end;) {
      const Index query =
          partition_point(starts.size, [&](Index q) { return starts.sums[q + 1] <= first; });
      const Index start = starts.sums[query], last = min_of(starts.sums[query + 1], end);
      draw(query, first - start, last - start);
      first = last;
    }
  }

 private:
  // The draws from `first` up to `last` of one query.
  ZIPSTRIDE_HOST_DEVICE void draw(Index query, Index first, Index last) const {
    const Index row = draws.rows[query], start = starts.sums[query];
    const RowSpan span = draws.spans(row);
    const Word key = random_word(seed, query);
    const auto take = [&](Index t, Index entry) {
      if (start + t >= room) return;
      rows.set(start + t, first_number < 0 ? row : first_number + query);
      positions.set(start + t, span.begin + entry);
    };
    if (draws.replace) {
      for (Index t = first; t < last; ++t) take(t, random_below(key, t, span.size()));
    } else if (span.size() <= draws.fanout) {
      for (Index t = first; t < last; ++t) take(t, t);
    } else if (draws.fanout > few_draws) {
      draw_many(key, span.size(), first, last, take);
    } else {
      Index drawn[few_draws];
      draw_few(key, span.size(), last, drawn);
      for (Index t = 0; t < last; ++t) take(t, drawn[t]);
    }
  }
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
