// One warp, with the scores of some entries in shared memory. host/team.hpp has the same classes
// for a thread, and says what each function does.
#pragma once

#include "../../runtime/cuda/warp.cuh"
#include "../team.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <>
struct Team<CudaBackend> {
  static constexpr Index capacity = 1024;
  static constexpr int warps = 4, counters = 256;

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
    const NarrowColumn column = narrow_column(key.column);
    for_each(count, [&](int i) { scores[i] = key.ordinal(read_item(column, first + i), true); });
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

  // A few scores are ranked. Among more, the k-th is found bit by bit, from the first in which they
  // differ, until a value parts k from the rest.
  __device__ Cut cut(int size, Index k) const {
    if (size <= warp_threads) {
      const Word own = scores[min_of(lane, size - 1)];
      int above = 0;
      for (int i = 0; i < size; ++i) above += scores[i] > own ? 1 : 0;
      const unsigned last =
          warp_max(above < k ? static_cast<unsigned>(above * warp_threads + lane) : 0U);
      return {__shfl_sync(all_lanes, own, last % warp_threads), k - last / warp_threads};
    }
    Word differing = 0;
    for (int i = lane; i < size; i += warp_threads) differing |= scores[i] ^ scores[0];
    const int bits = static_cast<int>(warp_max(static_cast<unsigned>(bit_width(differing))));
    Word kth = scores[0] & ~low_mask(bits);
    for (int bit = bits - 1; bit >= 0; --bit) {
      const Word trial = kth | Word{1} << bit;
      const Index reaching = count(size, [trial](Word score) { return score >= trial; });
      if (reaching == k) return {trial, k};
      if (reaching > k) kth = trial;
    }
    return {kth, k - count(size, [kth](Word score) { return score > kth; })};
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
};

template <class F>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Team<CudaBackend>::warps* warp_threads)
    team_kernel(Index tasks, const __grid_constant__ F f) {
  using Warp = Team<CudaBackend>;
  __shared__ Word scores[Warp::warps][Warp::capacity];
  __shared__ unsigned spare[Warp::warps][Warp::counters];
  const int warp = static_cast<int>(threadIdx.x / warp_threads);
  const Warp team{scores[warp], spare[warp], static_cast<int>(threadIdx.x % warp_threads)};
  for (Index task = Index{blockIdx.x} * Warp::warps + warp; task < tasks;
       task += Index{gridDim.x} * Warp::warps)
    f(task, team);
}

template <>
class Teams<CudaBackend> {
 public:
  Teams(const CudaBackend& backend, Arena& /*arena*/, Index tasks, Index /*items*/)
      : backend_(backend), tasks_(tasks) {}

  template <class F>
  void run(const F& f) const {
    constexpr int warps = Team<CudaBackend>::warps;
    backend_.launch(team_kernel<F>, ceil_div(tasks_, warps), warps * warp_threads, tasks_, f);
  }

 private:
  const CudaBackend& backend_;
  Index tasks_;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
