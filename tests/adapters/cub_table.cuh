// CUB's device-wide algorithms, for `conformance::check`, and what each does to a plain vector.
#pragma once

#include <algorithm>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <numeric>
#include <vector>

#include "conformance.hpp"

namespace conformance {

inline const std::vector<int> segments{0, 1, 1, 40, 4700, range_size};

// Folds run lengths into one number that depends on their order.
inline Index digest(const std::vector<int>& lengths) {
  return std::accumulate(lengths.begin(), lengths.end(), Index{0},
                         [](Index sum, int length) { return (31 * sum + length) % 1'000'003; });
}

struct CubTable {
  static constexpr int n = range_size;
  using Ints = TestBuffer<int, zs::Cuda>;

  // Makes CUB's two calls: one for the size of the scratch, and one for the work.
  template <class Call>
  static void twice(const Call& call) {
    std::size_t bytes = 0;
    cuda_ok(call(nullptr, bytes, Machine<zs::Cuda>::stream()));
    const TestBuffer<char, zs::Cuda> scratch(bytes);
    cuda_ok(call(scratch.data(), bytes, Machine<zs::Cuda>::stream()));
    cuda_ok(cudaStreamSynchronize(Machine<zs::Cuda>::stream()));
  }

#define CUB(function, ...)                                            \
  twice([&](void* scratch, std::size_t& bytes, cudaStream_t stream) { \
    return cub::function(scratch, bytes, __VA_ARGS__, stream);        \
  })

  template <class It>
  static Index select(It a, It /*b*/, It out) {
    const Ints count(1);
    CUB(DeviceSelect::If, a, out, count.data(), n, IsOdd{});
    return count.download()[0];
  }

  template <class It>
  static Index encode(It a, It /*b*/, It out) {
    const Ints lengths(n), count(1);
    CUB(DeviceRunLengthEncode::Encode, a, out, lengths.data(), count.data(), n);
    std::vector<int> found = lengths.download();
    found.resize(count.download()[0]);
    return digest(found);
  }

  template <class It>
  static Index reduce_segments(It a, It /*b*/, It out) {
    const Ints offsets(segments);
    CUB(DeviceSegmentedReduce::Reduce, a, out, int(segments.size()) - 1, offsets.data(),
        offsets.data() + 1, Add{}, ValueOf<It>{});
    return 0;
  }

  template <class It>
  static Rows<It> rows() {
    return {
        {"DeviceMergeSort", CALL(CUB(DeviceMergeSort::StableSortKeys, a, n, ByLastDigit{}))},
        {"DeviceReduce", CALL(CUB(DeviceReduce::Reduce, a, out, n, Add{}, ValueOf<It>{}))},
        {"DeviceScan", CALL(CUB(DeviceScan::ExclusiveScan, a, out, Add{}, ValueOf<It>{}, n))},
        {"DeviceSelect", select<It>},
        {"DeviceRunLengthEncode", encode<It>},
        {"DeviceSegmentedReduce", reduce_segments<It>},
    };
  }

#undef CUB
};

struct PlainCubTable {
  static constexpr int n = range_size;

  template <class It>
  static Index encode(It a, It /*b*/, It out) {
    std::unique_copy(a, a + n, out);
    std::vector<int> lengths;
    for (int i = 0; i < n; ++i) {
      if (i == 0 || a[i] != a[i - 1]) lengths.push_back(0);
      ++lengths.back();
    }
    return digest(lengths);
  }

  template <class It>
  static Index reduce_segments(It a, It /*b*/, It out) {
    for (std::size_t i = 0; i + 1 < segments.size(); ++i) {
      out[i] = std::accumulate(a + segments[i], a + segments[i + 1], ValueOf<It>{}, Add{});
    }
    return 0;
  }

  template <class It>
  static Rows<It> rows() {
    return {
        {"stable_sort", CALL(std::stable_sort(a, a + n, ByLastDigit{}))},
        {"accumulate", CALL(*out = std::accumulate(a, a + n, ValueOf<It>{}, Add{}))},
        {"exclusive_scan", CALL(std::exclusive_scan(a, a + n, out, ValueOf<It>{}, Add{}))},
        {"copy_if", VALUE(std::copy_if(a, a + n, out, IsOdd{}) - out)},
        {"encode", encode<It>},
        {"reduce_segments", reduce_segments<It>},
    };
  }
};

}  // namespace conformance
