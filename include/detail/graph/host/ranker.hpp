// One thread, with the scores of some entries in its cache. cuda/ranker.cuh has the same classes
// for a warp.
#pragma once

#include <algorithm>
#include <functional>

#include "../../primitives/copy.hpp"
#include "../../runtime/host/tasks.hpp"
#include "../../sort/host/inspect_keys.hpp"
#include "../ranker.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <>
struct Ranker<HostBackend> {
  static constexpr Index capacity = 1 << 13;

  Word *scores, *spare;

  static bool leads() { return true; }

  template <class F>
  static void for_each(Index count, const F& f) {
    for (Index i = 0; i < count; ++i) f(i);
  }

  void load(const Key& key, Index first, Index count) const {
    read_ordinals(key, true, first, count, [to = scores](Index i, Word score) { to[i] = score; });
  }

  const Word* load(const unsigned long long* words, Index count) const {
    std::copy_n(words, count, scores);
    return scores;
  }

  template <class Test>
  Index count(Index size, const Test& test) const {
    return std::count_if(scores, scores + size, test);
  }

  // Adds to `histogram` the digits of the scores that begin as `prefix` does.
  template <int Digits>
  void count_digits(Index size, int shift, Word prefix, unsigned long long* histogram) const {
    std::fill_n(spare, Digits, 0);
    for (Index i = 0; i < size; ++i) {
      if (const Word digit = scores[i] >> shift ^ prefix; digit < Digits) ++spare[digit];
    }
    for (int digit = 0; digit < Digits; ++digit) {
      if (spare[digit] != 0) add_atomically<unsigned long long>(histogram + digit, spare[digit]);
    }
  }

  // The cut that keeps k of more than k scores.
  Cut cut(Index size, Index k) const {
    // Only scores above the k-th of those so far can change it, and they grow ever rarer.
    const Index batch = min_of(size, max_of<Index>(2 * k, few));
    std::copy_n(scores, batch, spare);
    Word kth = keep_highest(batch, k);
    for (Index i = batch; i < size;) {
      Index held = k;
      for (; i < size && held < batch; ++i) {
        spare[held] = scores[i];
        held += scores[i] > kth ? 1 : 0;
      }
      if (held > k) kth = keep_highest(held, k);
    }
    return {kth, k - std::count_if(spare, spare + k, [kth](Word score) { return score > kth; })};
  }

  // Calls f(i, rank) for the scores that `cut` keeps.
  template <class F>
  void for_kept(Index size, Cut cut, const F& f) const {
    Index kept = 0;
    for (Index i = 0; i < size; ++i) {
      spare[kept] = i;
      kept += scores[i] > cut.score ? 1 : 0;
      if (scores[i] == cut.score && cut.ties-- > 0) ++kept;
    }
    for (Index rank = 0; rank < kept; ++rank) f(static_cast<Index>(spare[rank]), rank);
  }

  // Has `top.take_row` take each of the rows.
  template <class Top>
  void take_rows(const Top& top, const StretchRows& rows) const {
    for (Index row = rows.first_row; row <= rows.last_row;) {
      const RowSpan span = rows.spans(row);
      if (rows.has(span)) top.take_row(*this, row, span);
      row = span.size() == 0 ? rows.skip_empty(row, span.begin) : row + 1;
    }
  }

 private:
  static constexpr Index few = 32;

  // Moves the k highest of `size` spare scores to the front, and returns the least of them.
  Word keep_highest(Index size, Index k) const {
    if (size > few) {
      std::nth_element(spare, spare + k - 1, spare + size, std::greater<>());
      return spare[k - 1];
    }
    // A few are placed by their rank, with no branch. Equal ones leave gaps after their first.
    vectorised([size, values = spare] {
      std::int64_t keys[few], above[few] = {};
      Word placed[few];
      for (Index i = 0; i < size; ++i)
        keys[i] = static_cast<std::int64_t>(values[i] ^ Word{1} << 63);
      const Index padded = ceil_div(size, 4) * 4;
      std::fill(keys + size, keys + padded, 0);
      for (Index i = 0; i < padded; i += 4) {
        std::int64_t four[4] = {};
        for (Index j = 0; j < size; ++j) {
          ZIPSTRIDE_DETAIL_SIMD
          for (int lane = 0; lane < 4; ++lane) four[lane] += keys[j] > keys[i + lane] ? 1 : 0;
        }
        std::copy_n(four, 4, above + i);
      }
      std::fill_n(placed, size, ~Word{0});
      for (Index i = 0; i < size; ++i) placed[above[i]] = values[i];
      Word least = ~Word{0};
      for (Index i = 0; i < size; ++i) values[i] = least = min_of(least, placed[i]);
    });
    return spare[k - 1];
  }
};

template <>
class Rankers<HostBackend> {
 public:
  Rankers(const HostBackend& backend, Arena& arena, Index tasks, Index items)
      : size_(std::clamp<Index>(items, 256, Ranker<HostBackend>::capacity)),
        spaces_(backend, arena, tasks, items, 2 * size_ + 1) {}

  // Calls f(task, ranker) for each task.
  template <class F>
  void run(const F& f) const {
    spaces_.run_by_turns(
        [&](Index task, Word* space) { f(task, Ranker<HostBackend>{space, space + size_}); });
  }

 private:
  Index size_;
  Workspaces<Word> spaces_;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
