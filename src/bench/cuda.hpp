// Graphs on a GPU, and the sorts that zipstride is timed against there. All run on the default
// stream, for int32 and int64 ids. Needs no nvcc.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

#include "../../include/detail/runtime/cuda/runtime.hpp"
#include "graphs.hpp"

namespace bench {

inline void cuda_ok(cudaError_t status) { zipstride::detail::check_cuda(status, "bench"); }

// Whether the device is the PTX simulator, whose times mean nothing.
inline bool simulated() { return std::getenv("PTXSIM") != nullptr; }

// The peers' scratch comes from the device's own pool.
struct Pool {
  using value_type = char;
  static char* allocate(std::size_t bytes) {
    return static_cast<char*>(zipstride::detail::DeviceResource::allocate(nullptr, bytes, nullptr));
  }
  static void deallocate(char* block, std::size_t /*bytes*/) { cudaFreeAsync(block, nullptr); }
  void operator()(void* block) const { cudaFreeAsync(block, nullptr); }

  static cudaMemPool_t handle() {
    cudaMemPool_t pool = nullptr;
    cuda_ok(cudaDeviceGetMemPool(&pool, zipstride::detail::current_device("bench")));
    return pool;
  }

  // Makes the pool keep all that is freed, so that the peers never wait for fresh memory.
  static void keep_memory() {
    std::uint64_t keep = UINT64_MAX;
    cuda_ok(cudaMemPoolSetAttribute(handle(), cudaMemPoolAttrReleaseThreshold, &keep));
  }
};

template <class T>
using Pooled = std::unique_ptr<T, Pool>;

template <class T>
Pooled<T> pooled(Index count) {
  return Pooled<T>(count == 0 ? nullptr : reinterpret_cast<T*>(Pool::allocate(count * sizeof(T))));
}

template <class Id>
struct DeviceGraph {
  Generator generator;
  Pooled<Id> row, col;
  Pooled<float> weight;

  explicit DeviceGraph(const Generator& source, bool payload = false)
      : generator(source),
        row(pooled<Id>(source.edges)),
        col(pooled<Id>(source.edges)),
        weight(pooled<float>(payload ? source.edges : 0)) {
    generate();
  }

  Edges<Id> edges() const {
    return {row.get(), col.get(), weight.get(), generator.edges, generator.id_bits};
  }

  void generate();

  // The first edge that differs, or the size.
  Index first_difference(const DeviceGraph& other) const;
};

// What an expert writes: one key trimmed to the shape, of 32 bits where that fits, and CUB on
// double buffers. For fewer than 2^31 edges.
template <class Id>
void packed_cub(const Edges<Id>& e);

// One column of 32-bit keys, given to CUB as it is.
void plain_cub(const Edges<int>& e);

// A merge sort.
void thrust_zip(const Edges<int>& e);

}  // namespace bench
