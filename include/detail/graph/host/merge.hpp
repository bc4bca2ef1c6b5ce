// Merges two coalesced graphs on the host. cuda/merge.cuh has the same class.
//
// Each thread takes a share of the merged order. One read of the ids checks them, and records
// where each entry comes from, in two bits. Every column is then copied by that record.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "../../primitives/host/selection.hpp"
#include "../../runtime/scratch.hpp"
#include "../../sort/host/columns.hpp"
#include "../merge_plan.hpp"
#include "merge_steps.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Some keys of one graph from `at` on, followed by enough that are larger than any.
template <class Packed>
class KeyWindow {
 public:
  static constexpr Packed beyond = ~Packed{0};

  // It starts one entry early, to check the order there too.
  KeyWindow(const MergeSide& side, const Entries& graph, Index begin, Index end)
      : side_(side), graph_(graph), next_(max_of<Index>(begin - 1, 0)), end_(end) {
    refill();
    at += begin > 0 ? 1 : 0;
  }

  void make_room() {
    if (filled_ - at < MergeSteps::most && next_ < end_) refill();
    const Index ahead = next_ + (at - keys_);
    prefetch(side_.row.data, ahead * side_.row.stride);
    prefetch(side_.col.data, ahead * side_.col.stride);
  }

  // How far `at` has passed the last key.
  Index overrun() const { return at - filled_; }

  const Packed* at = keys_;
  bool valid = true;

 private:
  static constexpr Index capacity = 512;

  void refill() {
    const Index count = min_of(end_ - next_, capacity);
    const bool follows = filled_ != keys_;
    const Packed last = follows ? filled_[-1] : 0;
    Packed* const fresh = std::copy<const Packed*>(at, filled_, keys_);
    read(side_.row, graph_.row.extent, count,
         [fresh](Index i, Word id) { fresh[i] = static_cast<Packed>(id) << (4 * sizeof(Packed)); });
    read(side_.col, graph_.col.extent, count, [fresh](Index i, Word id) { fresh[i] |= id; });
    vectorised([fresh, count, this] {
      Word descents = 0;
      for (Index i = 1; i < count; ++i) descents |= fresh[i - 1] >= fresh[i] ? 1 : 0;
      valid &= descents == 0;
    });
    valid &= !follows || last < fresh[0];
    next_ += count;
    at = keys_;
    filled_ = fresh + count;
    std::fill_n(filled_, MergeSteps::most + 1, beyond);
  }

  // A negative id reads as one above its type's largest.
  template <class F>
  void read(const Ids& ids, Index extent, Index count, const F& f) {
    with_column_type(narrow_column(ids.column()), [&](auto zero, auto stride) {
      using T = decltype(zero);
      const char* const data = ids.from(next_).data;
      const F keep = f;
      T largest = 0;
      for (Index i = 0, n = count; i < n; ++i) {
        const T id = load_as<T>(data + i * stride);
        largest = max_of(largest, id);
        keep(i, id);
      }
      valid &=
          count == 0 || (largest <= ids.largest() && Word{largest} < static_cast<Word>(extent));
    });
  }

  const MergeSide& side_;
  const Entries& graph_;
  Index next_, end_;
  Packed keys_[capacity + 2 * MergeSteps::most + 1];
  Packed* filled_ = keys_;
};

template <class Packed>
class Merger<HostBackend, Packed> {
 public:
  // Counting checks the input too, and writing needs it done.
  static constexpr bool counts_first = true;

  Merger(const HostBackend& backend, const MergeJob& job)
      : job_(job), items_(job.a.size + job.b.size), parts_(backend.threads_for(items_)) {}

  void take(Arena& arena) {
    shares_ = arena.take<MergeShare>(parts_);
    steps_ = arena.take<MergeSteps>(items_ / MergeSteps::most + 2 * parts_);
  }

  // Returns false if either graph has an id outside its shape, or is not coalesced.
  bool count(const MergePlan& plan) const {
    HostBackend::parallel(parts_, [&](int part) { vectorised([&] { record(plan, part); }); });
    Index count = 0;
    for (int part = 0; part < parts_; ++part) {
      if (shares_[part].count < 0) return false;
      shares_[part].first = std::exchange(count, count + shares_[part].count);
    }
    plan.set_count(count);
    return true;
  }

  void write(const MergePlan& plan) const {
    HostBackend::parallel(parts_, [&](int part) {
      const MergeShare& share = shares_[part];
      if (plan.row) replay_ids(share, plan.a.row, plan.b.row, plan.row);
      replay_ids(share, plan.a.col, plan.b.col, plan.col);
      for (int p = 0; p < job_.a.payloads.count; ++p) {
        const Column &a = job_.a.payloads[p], &b = plan.unites ? job_.b.payloads[p] : a;
        const Column& out = job_.out.payloads[p];
        const Index cells = std::max({a.cells, b.cells, out.cells});
        for (Index c = 0; c < cells && a.item_bytes() != 0; ++c) {
          const auto cell = [&](const Column& all) { return cell_of(split_cells(all, cells), c); };
          replay_items(share, cell(a), cell(b), cell(out));
        }
      }
      if (plan.matches.wanted()) vectorised([&] { note_matches(plan, share); });
    });
  }

 private:
  void record(const MergePlan& plan, int part) const {
    constexpr int most = MergeSteps::most;
    const Index before = share_begin(items_, part, parts_);
    const MergePoint start = plan.merge_path_search(before, BinarySearch{});
    const MergePoint end =
        plan.merge_path_search(share_begin(items_, part + 1, parts_), BinarySearch{});
    MergeSteps* steps = steps_ + before / most + 2 * part;
    MergeShare& share = shares_[part] = {start, steps, steps, -1, 0, plan.unites};
    if (end.a < start.a || end.b < start.b) return;

    KeyWindow<Packed> a(plan.a, job_.a, start.a, end.a), b(plan.b, job_.b, start.b, end.b);
    Index matches = 0;
    for (; a.valid && b.valid; a.make_room(), b.make_room()) {
      if (a.at[most - 1] < *b.at) {
        *steps++ = {MergeSteps::all, 0};
        a.at += most;
      } else if (b.at[most - 1] < *a.at) {
        *steps++ = {0, MergeSteps::all};
        b.at += most;
      } else if (a.at[most - 1] != a.beyond && std::equal(a.at, a.at + most, b.at)) {
        *steps++ = {MergeSteps::all, MergeSteps::all};  // As in two matrices of one mesh.
        a.at += most;
        b.at += most;
        matches += most;
      } else {
        *steps = interleave(a.at, b.at);
        const Index overrun = a.overrun();
        if (overrun > 0) {
          steps->a &= MergeSteps::all >> overrun;
          steps->b &= MergeSteps::all >> overrun;
        }
        matches += popcount(static_cast<unsigned>(steps->a & steps->b));
        ++steps;
        if (overrun <= 0) continue;
        share.end = steps;
        share.count = end.a - start.a + (plan.unites ? end.b - start.b : 0) - matches;
        return;
      }
    }
  }

  // No step branches on the keys. Each loads the next two before it is known which are needed.
  static MergeSteps interleave(const Packed*& from_a, const Packed*& from_b) {
    const Packed *a = from_a, *b = from_b;
    Packed x = *a, y = *b;
    std::size_t bits_a = 0, bits_b = 0;
    unrolled<MergeSteps::most>([&](int step) {
      const std::size_t takes_a = x <= y, takes_b = y <= x;
      x ^= (x ^ a[1]) & -Packed{takes_a};
      y ^= (y ^ b[1]) & -Packed{takes_b};
      bits_a |= takes_a << step;
      bits_b |= takes_b << step;
      a += takes_a;
      b += takes_b;
    });
    from_a = a;
    from_b = b;
    return {static_cast<std::uint16_t>(bits_a), static_cast<std::uint16_t>(bits_b)};
  }

  // Lists a whole record's positions from `first`, if the list is wanted. It lies in scratch.
  static void count_up(const Ids& list, Index rank, Index first) {
    const auto fill = [&](auto* items) {
      std::iota(items + rank, items + rank + MergeSteps::most, first);
    };
    if (list.width == 4) fill(reinterpret_cast<std::uint32_t*>(list.data));
    if (list.width == 8) fill(reinterpret_cast<Index*>(list.data));
  }

  static void note_matches(const MergePlan plan, const MergeShare& share) {
    Index i = share.start.a, j = share.start.b, k = share.first;
    for (const MergeSteps* steps = share.begin; steps != share.end; ++steps) {
      const unsigned a = steps->a, b = steps->b, kept = plan.unites ? a | b : a & ~b;
      const bool all_match = (a & b) == MergeSteps::all;
      if (all_match) {
        const Index rank = plan.unites ? i + j - k : i - k;
        count_up(plan.matches.in_a, rank, i);
        count_up(plan.matches.in_b, rank, j);
        count_up(plan.matches.in_out, rank, k);
      }
      for (unsigned both = all_match ? 0 : a & b; both != 0; both &= both - 1) {
        const unsigned before = ~both & (both - 1);
        plan.note_match(i + popcount(a & before), j + popcount(b & before),
                        k + popcount(kept & before));
      }
      i += popcount(a);
      j += popcount(b);
      k += popcount(kept);
    }
  }

  const MergeJob& job_;
  Index items_;
  int parts_;
  MergeShare* shares_ = nullptr;
  MergeSteps* steps_ = nullptr;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
