// One warp, with the scores of some entries in shared memory. host/ranker.hpp has the same classes
// for a thread, and says what each function does.
#pragma once

#include "../../primitives/cuda/tile.cuh"
#include "../ranker.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <>
struct Ranker<CudaBackend> {
  static constexpr Index capacity = 1024;
  static constexpr int warps = 4, counters = 256, short_row = 32;

  Word* scores;
  unsigned* spare;
  int lane;

  __device__ bool leads() const { return lane == 0; }

  template <class F>
  __device__ void for_each(int count, const F& f) const {
    __syncwarp();
    for (int i = lane; i < count; i += warp_threads) f(i);
    __syncwarp();
  }

  __device__ void load(const Key& key, Index first, int count) const {
    constexpr int batch = 4;
    __syncwarp();
    if (key.type.is_real() && key.type.width == 4 && key.column.stride == 4) {
      const auto* const floats = reinterpret_cast<const HalfWord*>(key.column.data) + first;
#pragma unroll batch
      for (int i = lane; i < count; i += warp_threads)
        scores[i] = float_ordinal(floats[i], true, DType::of<float>());
      return __syncwarp();
    }
    for (int done = 0; done < count; done += batch * warp_threads) {
      const Share<batch> share(lane, count - done);
      Word values[batch] = {};
      load_column<AnyColumns>(narrow_column(key.column), first + done, share, values);
      for (Word& value : values) value = key.ordinal(value, true);
      share.for_items_slowly([&](int k) { scores[done + share.place(k)] = values[k]; });
    }
    __syncwarp();
  }

  __device__ const Word* load(const unsigned long long* words, int count) const {
    for_each(count, [&](int i) { scores[i] = words[i]; });
    return scores;
  }

  template <class Test>
  __device__ Index count(int size, const Test& test) const {
    unsigned own = 0;
    for (int i = lane; i < size; i += warp_threads) own += test(scores[i]) ? 1 : 0;
    return warp_sum(own);
  }

  template <int Digits>
  __device__ void count_digits(int size, int shift, Word prefix,
                               unsigned long long* histogram) const {
    static_assert(Digits <= counters);
    for_each(Digits, [&](int digit) { spare[digit] = 0; });
    for_each(size, [&](int i) {
      if (const Word digit = scores[i] >> shift ^ prefix; digit < Digits)
        atomicAdd(&spare[digit], 1U);
    });
    for_each(Digits, [&](int digit) {
      if (spare[digit] != 0) atomicAdd(&histogram[digit], spare[digit]);
    });
  }

  // There are more scores than lanes. The k-th best of the lanes' best scores is at most the row's
  // k-th, and usually so few lie above it that each can have a lane.
  __device__ Cut cut(int size, Index k) const {
    if (k > warp_threads) return cut_by_bits(size, k);
    Word* const listed = reinterpret_cast<Word*>(spare);
    Word best = 0;
    for (int i = lane; i < size; i += warp_threads) best = max_of(best, scores[i]);
    listed[lane] = best;
    const Word floor = cut_among(listed, warp_threads, k).score;
    int above = 0;
    for (int i = lane; i - lane < size; i += warp_threads) {
      const bool is_above = i < size && scores[i] > floor;
      const unsigned lanes = __ballot_sync(all_lanes, is_above);
      if (const int at = above + count_before(lanes); is_above && at < warp_threads)
        listed[at] = scores[i];
      above += __popc(lanes);
    }
    if (above < k) return {floor, k - above};
    return above <= warp_threads ? cut_among(listed, above, k) : cut_by_bits(size, k);
  }

  // For no more scores than lanes, and at least k.
  __device__ Cut cut_among(const Word* listed, int size, Index k) const {
    __syncwarp();
    const Word own = listed[min_of(lane, size - 1)];
    __syncwarp();
    const auto reaching = [&](Word score) {
      return __popc(__ballot_sync(all_lanes, lane < size && own >= score));
    };
    // A quickselect: each round tries the first score that is still in question.
    Word kth = own;
    for (unsigned open = static_cast<unsigned>(low_mask(size)); open != 0;) {
      const Word pivot = __shfl_sync(all_lanes, own, countr_zero(open));
      const bool is_low_enough = reaching(pivot) >= k;
      if (is_low_enough) kth = pivot;
      open &= __ballot_sync(all_lanes, is_low_enough ? own > pivot : own < pivot);
    }
    return {kth, k - __popc(__ballot_sync(all_lanes, lane < size && own > kth))};
  }

  // The k-th score is found bit by bit, until a value parts k from the rest. Ties would make that
  // go through every bit, so it skips those in which all scores that are still in question agree.
  __device__ Cut cut_by_bits(int size, Index k) const {
    constexpr int rounds = 12;
    Word kth = 0;
    for (int bits = 64; bits > 0;) {
      Word least = ~Word{0}, greatest = 0;
      for (int i = lane; i < size; i += warp_threads) {
        if (((scores[i] ^ kth) & ~low_mask(bits)) != 0) continue;
        least = min_of(least, scores[i]);
        greatest = max_of(greatest, scores[i]);
      }
      least = warp_min(least);
      bits = bit_width(least ^ warp_max(greatest));
      kth = least & ~low_mask(bits);
      for (int round = 0; round < rounds && bits > 0; ++round) {
        const Word trial = kth | Word{1} << --bits;
        const Index reaching = count(size, [trial](Word score) { return score >= trial; });
        if (reaching == k) return {trial, k};
        if (reaching > k) kth = trial;
      }
    }
    return {kth, k - count(size, [kth](Word score) { return score > kth; })};
  }

  // Takes the short rows together, and then has `top.take_row` take each of the others.
  template <class Top>
  __device__ void take_rows(const Top& top, const StretchRows& rows) const {
    const Index first = rows.stretch.begin;
    load(top.scores, first,
         static_cast<int>(min_of(rows.stretch.end + short_row, rows.spans.entries) - first));
    bool has_others = false;
    for_batches(rows, [&](Index row, RowSpan span) {
      const bool is_short = span.size() <= short_row;
      has_others |= !is_short;
      take_short_rows(top, row, first, static_cast<int>(span.begin - first),
                      is_short ? static_cast<int>(span.size()) : 0);
    });
    if (!__any_sync(all_lanes, has_others)) return;
    for_batches(rows, [&](Index row, RowSpan span) {
      for (unsigned rest = __ballot_sync(all_lanes, span.size() > short_row); rest != 0;
           rest &= rest - 1) {
        const int owner = __ffs(static_cast<int>(rest)) - 1;
        top.take_row(
            *this, row - lane + owner,
            {__shfl_sync(all_lanes, span.begin, owner), __shfl_sync(all_lanes, span.end, owner)});
      }
    });
  }

  template <class F>
  __device__ void for_kept(int size, Cut cut, const F& f) const {
    const unsigned earlier = (1U << lane) - 1;
    for (int i = lane, rank = 0; i - lane < size; i += warp_threads) {
      const bool tied = i < size && scores[i] == cut.score;
      const unsigned ties = __ballot_sync(all_lanes, tied);
      const bool kept =
          tied ? __popc(ties & earlier) < cut.ties : i < size && scores[i] > cut.score;
      const unsigned all = __ballot_sync(all_lanes, kept);
      if (kept) f(i, rank + __popc(all & earlier));
      cut.ties -= __popc(ties);
      rank += __popc(all);
    }
  }

 private:
  // Calls f(row, span) in all lanes, each with a row. The span of one that is not wanted is empty.
  template <class F>
  __device__ __forceinline__ void for_batches(const StretchRows& rows, const F& f) const {
    for (Index first = rows.first_row; first <= rows.last_row;) {
      const RowSpan span = rows.spans(min_of(first + lane, rows.last_row));
      if (__all_sync(all_lanes, span.size() == 0)) {
        first = rows.skip_empty(first, __shfl_sync(all_lanes, span.begin, 0));
        continue;
      }
      const bool wanted = first + lane <= rows.last_row && rows.has(span);
      f(first + lane, wanted ? span : RowSpan{rows.stretch.begin, rows.stretch.begin});
      first += warp_threads;
    }
  }

  // Each lane gives a row of `size` scores from `begin`. The lanes then take the entries of all
  // these rows in turn, and each finds how many of its row beat it.
  template <class Top>
  __device__ __forceinline__ void take_short_rows(const Top& top, Index row, Index first_entry,
                                                  int begin, int size) const {
    const int k = static_cast<int>(min_of<Index>(top.k, short_row)), counts = size | min_of(size, k)
                                                                                         << 16;
    int through = counts;  // The entries of the rows up to this one, and above them those kept.
    for (int apart = 1; apart < warp_threads; apart *= 2) {
      const int earlier = __shfl_up_sync(all_lanes, through, apart);
      if (lane >= apart) through += earlier;
    }
    const int entries = __shfl_sync(all_lanes, through, warp_threads - 1) & 0xffff;
    const Index origin = size != 0 ? top.starts[row] - ((through - counts) >> 16) : 0;

    for (int i = lane, kept = 0; i - lane < entries; i += warp_threads) {
      int owner = 0;
      for (int step = warp_threads / 2; step > 0; step /= 2)
        owner += (__shfl_sync(all_lanes, through, owner + step - 1) & 0xffff) <= i ? step : 0;
      const int length = __shfl_sync(all_lanes, size, owner),
                start = __shfl_sync(all_lanes, begin, owner);
      const int index = i - (__shfl_sync(all_lanes, through, owner) & 0xffff) + length;
      int better = 0;
      if (i < entries && length > k) {
        const Word* const others = scores + start;
        const auto count_better = [&](auto own) {
          using Score = decltype(own);
#pragma unroll 4
          for (int j = 0; j < length; ++j) {
            const auto other = static_cast<Score>(others[j]);
            better += other > own || (other == own && j < index);
          }
        };
        top.scores.type.width <= 4 ? count_better(static_cast<HalfWord>(others[index]))
                                   : count_better(others[index]);
      }
      const bool keeps = i < entries && better < k;
      const unsigned keepers = __ballot_sync(all_lanes, keeps);
      const Index place = __shfl_sync(all_lanes, origin, owner) + kept + count_before(keepers);
      if (keeps) top.keep(place, row - lane + owner, first_entry + start + index);
      kept += __popc(keepers);
    }
  }
};

template <class F>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Ranker<CudaBackend>::warps* warp_threads)
    ranker_kernel(Index tasks, const __grid_constant__ F f) {
  using Warp = Ranker<CudaBackend>;
  __shared__ Word scores[Warp::warps][Warp::capacity + Warp::short_row];
  __shared__ alignas(Word) unsigned spare[Warp::warps][Warp::counters];
  const int warp = static_cast<int>(threadIdx.x / warp_threads);
  const Warp ranker{scores[warp], spare[warp], static_cast<int>(threadIdx.x % warp_threads)};
  for (Index task = Index{blockIdx.x} * Warp::warps + warp; task < tasks;
       task += Index{gridDim.x} * Warp::warps)
    f(task, ranker);
}

template <>
class Rankers<CudaBackend> {
 public:
  Rankers(const CudaBackend& backend, Arena& /*arena*/, Index tasks, Index /*items*/)
      : backend_(backend), tasks_(tasks) {}

  template <class F>
  void run(const F& f) const {
    constexpr int warps = Ranker<CudaBackend>::warps;
    backend_.launch(ranker_kernel<F>, ceil_div(tasks_, warps), warps * warp_threads, tasks_, f);
  }

 private:
  const CudaBackend& backend_;
  Index tasks_;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
