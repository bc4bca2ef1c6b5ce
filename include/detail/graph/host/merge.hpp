// Merges two coalesced graphs on the host. cuda/merge.cuh has the same class.
//
// Each thread takes a share of the merged order. One read of the ids checks them, and records
// where each entry comes from, in two bits. Every column is then copied by that record.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../../primitives/host/selection.hpp"
#include "../../runtime/scratch.hpp"
#include "../../sort/host/columns.hpp"
#include "../merge_plan.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Up to 16 steps through the merged order, with a bit for each that takes from a, and from b.
struct MergeSteps {
  static constexpr int most = 16;
  static constexpr std::uint16_t all = 0xffff;
  std::uint16_t a, b;
};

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
  }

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

template <class Backend, class Packed>
class Merger;

template <class Packed>
class Merger<HostBackend, Packed> {
 public:
  // Counting checks the input too, and writing needs it done.
  static constexpr bool counts_first = true;

  Merger(const HostBackend& backend, const MergeJob& job)
      : job_(job), items_(job.a.size + job.b.size), parts_(backend.threads_for(items_)) {}

  void take(Arena& arena) {
    shares_ = arena.take<Share>(parts_);
    steps_ = arena.take<MergeSteps>(items_ / MergeSteps::most + 2 * parts_);
  }

  // Returns false if either graph has an id outside its shape, or is not coalesced.
  bool count(const MergePlan& plan) const {
    HostBackend::parallel(parts_, [&](int part) { record(plan, part); });
    *plan.count = 0;
    for (int part = 0; part < parts_; ++part) {
      if (shares_[part].count < 0) return false;
      shares_[part].first = std::exchange(*plan.count, *plan.count + shares_[part].count);
    }
    return true;
  }

  void write(const MergePlan& plan) const {
    HostBackend::parallel(parts_, [&](int part) {
      const Share& share = shares_[part];
      if (plan.row) move_ids(share, plan.a.row, plan.b.row, plan.row);
      move_ids(share, plan.a.col, plan.b.col, plan.col);
      for (int p = 0; p < job_.a.payloads.count; ++p) {
        const Column &a = job_.a.payloads[p], &b = plan.unites ? job_.b.payloads[p] : a;
        const Column& out = job_.out.payloads[p];
        const Index cells = std::max({a.cells, b.cells, out.cells});
        for (Index c = 0; c < cells && a.item_bytes() != 0; ++c) {
          const auto cell = [&](const Column& all) { return cell_of(split_cells(all, cells), c); };
          move_items(share, cell(a), cell(b), cell(out));
        }
      }
      if (plan.matches.in_a) note_matches(plan, share);
    });
  }

 private:
  struct Share {
    MergePoint start;
    const MergeSteps *begin, *end;
    Index count, first;  // Of its output.
  };

  void record(const MergePlan& plan, int part) const {
    constexpr int most = MergeSteps::most;
    const Index before = share_begin(items_, part, parts_);
    const MergePoint start = plan.point_after(before);
    const MergePoint end = plan.point_after(share_begin(items_, part + 1, parts_));
    MergeSteps* steps = steps_ + before / most + 2 * part;
    Share& share = shares_[part] = {start, steps, steps, -1, 0};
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
      } else if (*a.at != a.beyond || *b.at != b.beyond) {
        *steps = interleave(a.at, b.at);
        if (const unsigned both = steps->a & steps->b; both != 0) matches += popcount(both);
        ++steps;
      } else {
        share.end = steps;
        share.count = end.a - start.a + (plan.unites ? end.b - start.b : 0) - matches;
        return;
      }
    }
  }

  // No step branches on the keys.
  static MergeSteps interleave(const Packed*& from_a, const Packed*& from_b) {
    const Packed *a = from_a, *b = from_b;
    unsigned bits_a = 0, bits_b = 0;
    for (int step = 0; step < MergeSteps::most; ++step) {
      const Packed x = *a, y = *b;
      if ((x & y) == KeyWindow<Packed>::beyond) break;
      const unsigned takes_a = x <= y, takes_b = y <= x;
      bits_a |= takes_a << step;
      bits_b |= takes_b << step;
      a += takes_a;
      b += takes_b;
    }
    from_a = a;
    from_b = b;
    return {static_cast<std::uint16_t>(bits_a), static_cast<std::uint16_t>(bits_b)};
  }

  // Calls run(from_b, i, k, count) for stretches of one graph, and one(from_b, i, k) between them,
  // to copy from position i there to position k of the output. In a difference, `one` may also
  // write a place that a later call overwrites.
  template <bool Unites, class Run, class One>
  static void replay(const Share& share, const Run run, const One one) {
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
  void replay(const Share& share, const Run& run, const One& one) const {
    job_.unites ? replay<true>(share, run, one) : replay<false>(share, run, one);
  }

  void move_items(const Share& share, const Column& a, const Column& b, const Column& out) const {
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

  void move_ids(const Share& share, const Ids& a, const Ids& b, const Ids& out) const {
    if (a.width == out.width && (b.width == out.width || !job_.unites))
      return move_items(share, a.column(), b.column(), out.column());
    const auto one = [=](bool from_b, Index i, Index k) { out.set(k, (from_b ? b : a)[i]); };
    const auto run = [=](bool from_b, Index i, Index k, Index count) {
      for (Index n = 0; n < count; ++n) one(from_b, i + n, k + n);
    };
    replay(share, run, one);
  }

  static void note_matches(const MergePlan& plan, const Share& share) {
    Index i = share.start.a, j = share.start.b, k = share.first;
    for (const MergeSteps* steps = share.begin; steps != share.end; ++steps) {
      const unsigned a = steps->a, b = steps->b, kept = plan.unites ? a | b : a & ~b;
      for (unsigned both = a & b; both != 0; both &= both - 1) {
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
  Share* shares_ = nullptr;
  MergeSteps* steps_ = nullptr;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
