// Counts ids.
#pragma once

#include "../sort/inspect.hpp"
#include "jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Counters of 32 or 64 bits, to which many threads add.
struct Counters {
  Ids counts;

  // A broken promise must not write out of bounds.
  ZIPSTRIDE_HOST_DEVICE void add(Word id, unsigned amount) const {
    if (id >= static_cast<Word>(counts.size)) return;
    char* const count = counts.from(static_cast<Index>(id)).data;
    if (counts.width == sizeof(unsigned)) {
      add_atomically(reinterpret_cast<unsigned*>(count), amount);
    } else {
      add_atomically<unsigned long long>(reinterpret_cast<unsigned long long*>(count), amount);
    }
  }
};

// An atomic addition costs a CPU about as much as four plain ones.
inline void count_ids(const HostBackend& backend, const Ids& ids, Index size, const Ids& counts) {
  if (backend.threads_for(size) > 4)
    return backend.for_each(size, [=](Index i) { Counters{counts}.add(ids[i], 1); });
  visit_width(ids.width, [=](auto id) {
    const auto count_as = [=](auto zero) {
      for (Index i = 0; i < size; ++i) {
        char* const count =
            counts.data +
            Index(load_as<typename decltype(id)::type>(ids.data + i * ids.stride)) * counts.stride;
        store_as(count, load_as<decltype(zero)>(count) + 1);
      }
    };
    counts.width == sizeof(unsigned) ? count_as(0U) : count_as(Word{});
  });
}

#if defined(__CUDACC__)
// The atomics on a hub's counter would queue up. So each block counts in shared memory the ids that
// first claim a slot there, which the frequent ones do.
template <class Backend>
ZIPSTRIDE_HIDDEN __global__ void __launch_bounds__(Tiling::threads)
    count_ids_kernel(const Ids ids, Index size, const Counters counters) {
  constexpr unsigned slot_bits = 11, slots = 1 << slot_bits, unclaimed = ~0U;
  __shared__ unsigned owners[slots], counts[slots];
  for (unsigned s = threadIdx.x; s < slots; s += Tiling::threads)
    owners[s] = unclaimed, counts[s] = 0;
  __syncthreads();
  for (Index first = Index{blockIdx.x} * Tiling::items; first < size;
       first += Index{gridDim.x} * Tiling::items) {
    const ThreadShare share(Tiling::size_from(first, size));
    Word values[Tiling::thread_items];
    load_ids(ids, first, share, values);
    share.for_items_slowly([&](int k) {
      const auto id = static_cast<unsigned>(min_of<Word>(values[k], unclaimed));
      const unsigned s = id * 0x9e3779b1 >> (32 - slot_bits);
      unsigned owner = *static_cast<volatile unsigned*>(owners + s);
      if (owner == unclaimed) owner = atomicCAS(owners + s, unclaimed, id);
      if (id != unclaimed && (owner == id || owner == unclaimed))
        return void(atomicAdd(counts + s, 1));
      counters.add(values[k], 1);
    });
  }
  __syncthreads();
  for (unsigned s = threadIdx.x; s < slots; s += Tiling::threads) {
    if (counts[s] != 0) counters.add(owners[s], counts[s]);
  }
}

template <class Backend, IfCuda<Backend> = 0>
void count_ids(const Backend& backend, const Ids& ids, Index size, const Ids& counts) {
  const Index blocks = min_of<Index>(ceil_div(size, Tiling::items), 8 * backend.multiprocessors());
  backend.launch(count_ids_kernel<Backend>, blocks, Tiling::threads, ids, size, Counters{counts});
}
#endif

inline void check(const Context& context, const DegreesJob& job) {
  if (job.counts.width < 4) fail<InvalidArgument>(context.call, "degrees have 32 or 64 bits");
  require_fits(context.call, "the degrees", job.counts, job.ids.size);
  require_operands(context.call, {{"the ids", job.ids.columns[0].column, job.ids.size}},
                   {{"the degrees", job.counts.column(), job.ids.columns[0].extent}});
}

template <class Backend>
void inspect(const Backend& /*backend*/, const DegreesJob& job, Plan& /*plan*/,
             Findings<Backend>& findings) {
  inspect_keys(findings, job.ids);
}

template <class Backend>
void run(const Backend& backend, const DegreesJob& job, const Plan& /*plan*/, Arena& /*arena*/) {
  clear_ids(backend, job.counts, job.counts.size);
  count_ids(backend, ids_of(job.ids.columns[0]), job.ids.size, job.counts);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
