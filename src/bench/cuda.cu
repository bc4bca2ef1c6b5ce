#include <thrust/execution_policy.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>

#include <cub/device/device_radix_sort.cuh>

#include "cuda.hpp"

namespace bench {
namespace {

constexpr int threads = 256;

template <class... Parameters, class... Arguments>
void for_each_edge(void (*kernel)(Parameters...), Index size, const Arguments&... arguments) {
  kernel<<<zipstride::detail::ceil_div(size, threads), threads>>>(arguments...);
  cuda_ok(cudaGetLastError());
}

__device__ int edge_number() { return blockIdx.x * threads + threadIdx.x; }

template <class Id>
__global__ void make(Edges<Id> e, Generator generator) {
  if (const int i = edge_number(); i < e.size) e.set(i, generator(i));
}

template <class Id>
__global__ void compare(Edges<Id> a, Edges<Id> b, int* first) {
  if (const int i = edge_number(); i < a.size && !a.agree_at(i, b)) atomicMin(first, i);
}

template <class Id, class Key>
__global__ void pack(Edges<Id> e, int size, Key* keys) {
  if (const int i = edge_number(); i < size) keys[i] = Key(e.row[i]) << e.id_bits | Key(e.col[i]);
}

template <class Id, class Key>
__global__ void unpack(Edges<Id> e, int size, const Key* keys) {
  const int i = edge_number();
  if (i >= size) return;
  const Key key = keys[i];
  e.row[i] = static_cast<Id>(key >> e.id_bits);
  e.col[i] = static_cast<Id>(key & ((Key{1} << e.id_bits) - 1));
}

template <class T>
void copy_unless_there(T* to, const T* from, Index size) {
  if (to != from) cuda_ok(cudaMemcpyAsync(to, from, size * sizeof(T), cudaMemcpyDefault));
}

// Leaves the weights in their array, and the keys in either buffer.
template <class Key>
void radix_sort(cub::DoubleBuffer<Key>& keys, float* weight, int size, int bits) {
  const auto spare = pooled<float>(weight == nullptr ? 0 : size);
  cub::DoubleBuffer<float> values(weight, spare.get());
  std::size_t bytes = 0;
  const auto sort = [&](void* storage) {
    cuda_ok(weight == nullptr
                ? cub::DeviceRadixSort::SortKeys(storage, bytes, keys, size, 0, bits)
                : cub::DeviceRadixSort::SortPairs(storage, bytes, keys, values, size, 0, bits));
  };
  sort(nullptr);
  sort(pooled<char>(static_cast<Index>(bytes)).get());
  copy_unless_there(weight, values.Current(), size);
}

template <class Key, class Id>
void sort_packed(const Edges<Id>& e) {
  const auto size = static_cast<int>(e.size);
  const auto first = pooled<Key>(size), second = pooled<Key>(size);
  cub::DoubleBuffer<Key> keys(first.get(), second.get());
  for_each_edge(pack<Id, Key>, size, e, size, keys.Current());
  radix_sort(keys, e.weight, size, 2 * e.id_bits);
  for_each_edge(unpack<Id, Key>, size, e, size, keys.Current());
}

}  // namespace

template <class Id>
void DeviceGraph<Id>::generate() {
  for_each_edge(make<Id>, generator.edges, edges(), generator);
}

template <class Id>
Index DeviceGraph<Id>::first_difference(const DeviceGraph& other) const {
  auto first = static_cast<int>(generator.edges);
  const auto found = pooled<int>(1);
  cuda_ok(cudaMemcpy(found.get(), &first, sizeof first, cudaMemcpyDefault));
  for_each_edge(compare<Id>, generator.edges, edges(), other.edges(), found.get());
  cuda_ok(cudaMemcpy(&first, found.get(), sizeof first, cudaMemcpyDefault));
  return first;
}

template <class Id>
void packed_cub(const Edges<Id>& e) {
  e.id_bits <= 16 ? sort_packed<std::uint32_t>(e) : sort_packed<std::uint64_t>(e);
}

void plain_cub(const Edges<int>& e) {
  auto* const column = reinterpret_cast<std::uint32_t*>(e.row);
  const auto spare = pooled<std::uint32_t>(e.size);
  cub::DoubleBuffer<std::uint32_t> keys(column, spare.get());
  radix_sort(keys, e.weight, static_cast<int>(e.size), e.id_bits);
  copy_unless_there(column, keys.Current(), e.size);
}

void thrust_zip(const Edges<int>& e) {
  Pool pool;
  const auto policy = thrust::cuda::par_nosync(pool);
  const auto first = thrust::make_zip_iterator(e.row, e.col);
  if (e.weight == nullptr) return thrust::sort(policy, first, first + e.size);
  thrust::sort_by_key(policy, first, first + e.size, e.weight);
}

template struct DeviceGraph<int>;
template struct DeviceGraph<Index>;
template void packed_cub(const Edges<int>&);
template void packed_cub(const Edges<Index>&);

}  // namespace bench
