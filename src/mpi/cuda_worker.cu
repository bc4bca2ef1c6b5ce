#include "../../include/detail/runtime/transfer.hpp"
#include "worker.hpp"

namespace zipstride::detail::ranks {
namespace {

struct WriteBucket {
  Router router;
  Ids buckets;
  __device__ void operator()(Index i) const { buckets.set(i, router(i)); }
};

// Neighbouring warps count in different copies of the table, so that they seldom contend.
struct CountBucket {
  Router router;
  unsigned long long* tables;
  unsigned copies;
  __device__ void operator()(Index i) const {
    const unsigned copy = static_cast<unsigned>(i / warp_threads) % copies;
    atomicAdd(tables + copy * router.buckets + router(i), 1ULL);
  }
};

// Older UCX cannot share memory that comes from a pool, as scratch and results do.
struct PlainResource {
  static void* allocate(void* /*object*/, std::size_t bytes, Stream /*stream*/) {
    return ScratchPool::allocate_or_trim([&](void** block) { return cudaMalloc(block, bytes); });
  }

  static void deallocate(void* /*object*/, void* block, std::size_t /*bytes*/, Stream /*stream*/) {
    cudaFree(block);  // Runs in destructors; the next CUDA call reports a fault.
  }
};

class CudaWorker final : public Worker {
 public:
  CudaWorker(const Context& context, bool direct)
      : Worker(context, ScratchResource::ref(), true), backend_{context}, direct_(direct) {}

  void copy(void* to, const void* from, std::size_t bytes) const override {
    if (bytes == 0) return;
    backend_.check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, backend_.context.stream));
  }
  void for_each(Index size, const TakeSample& step) const override {
    backend_.for_each(size, step);
  }
  void for_each(Index size, const LowerIds& step) const override { backend_.for_each(size, step); }
  void wait() const override { backend_.wait(); }
  void touch(char* /*data*/, Index /*bytes*/) const override {}

  std::unique_ptr<Scratch> staging(std::size_t bytes) const override {
    Context plain = backend_.context;
    plain.resource =
        direct_ ? ResourceRef{nullptr, PlainResource::allocate, PlainResource::deallocate}
                : ResourceRef{nullptr, PinnedResource::allocate, PinnedResource::deallocate};
    return std::make_unique<Scratch>(CudaBackend{plain}, bytes);
  }

  std::vector<Index> count(const Router& router) override {
    const unsigned copies = max_of(4096 / router.buckets, 1);
    std::vector<Index> counts(copies * router.buckets);
    const std::size_t bytes = counts.size() * sizeof(Index);
    const Block tables(*this, bytes);
    backend_.check(cudaMemsetAsync(tables.data(), 0, bytes, backend_.context.stream));
    backend_.for_each(router.slice.size,
                      CountBucket{router, tables.data<unsigned long long>(), copies});
    backend_.read(counts.data(), tables.data(), bytes);
    for (std::size_t i = router.buckets; i < counts.size(); ++i) {
      counts[i % router.buckets] += counts[i];
    }
    counts.resize(router.buckets);
    return counts;
  }

  // Large enough that launches cost nothing, and small enough to pin.
  Index best_block(Index entry_bytes, int /*buckets*/) const override {
    return max_of<Index>((Index{1} << 27) / entry_bytes, 1);
  }

  std::size_t partition_bytes(Index size, int buckets, Span<const Column> from,
                              Span<const Column> to) const override {
    Arena arena;
    Plan plan(arena, size, buckets);
    Context unlimited = queuing(backend_.context);
    unlimited.limit = no_limit;
    return arena.used() + scratch_for(unlimited, plan.sort(size, from, to));
  }

  std::vector<Index> partition(const Router& router, Span<const Column> from, Span<const Column> to,
                               Block& space, std::size_t space_bytes) override {
    const Index size = router.slice.size;
    Arena arena(space.data());
    Plan plan(arena, size, router.buckets);
    const Ids buckets = ids_of(plan.key);
    backend_.for_each(size, WriteBucket{router, buckets});
    run_in(arena.take(0), space_bytes - arena.used(), queuing(backend_.context),
           plan.sort(size, from, to));
    fill_offsets(backend_, buckets, size, plan.offsets, router.buckets);

    std::vector<Index> counts(router.buckets + 1);
    backend_.read(counts.data(), plan.offsets.data, counts.size() * sizeof(Index));
    for (int b = 0; b < router.buckets; ++b) counts[b] = counts[b + 1] - counts[b];
    counts.pop_back();
    return counts;
  }

 private:
  // A partition is the engine's sort, with the bucket as the key.
  struct Plan {
    Plan(Arena& arena, Index size, int buckets)
        : offsets(take_ids(arena, buckets + 1, sizeof(Index))),
          key(key_between(take_ids(arena, size, id_width(buckets)), 0, buckets - 1)) {}

    SortJob sort(Index size, Span<const Column> from, Span<const Column> to) {
      return {{{&key, 1}, 1, size}, from, {}, {&key.column, 1}, to};
    }

    Ids offsets;
    Key key;
  };

  CudaBackend backend_;
  bool direct_;
};

}  // namespace

std::unique_ptr<Worker> cuda_worker(const Context& context, bool mpi_takes_device_memory) {
  return std::make_unique<CudaWorker>(context, mpi_takes_device_memory);
}

}  // namespace zipstride::detail::ranks
