// What an expert writes with CUB in place of our calls. It checks nothing, and its float sums are
// not reproducible.
#pragma once

#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "tour.cuh"

namespace bench {

struct AddThree {
  using Three = thrust::tuple<float, float, float>;
  __device__ Three operator()(const Three& a, const Three& b) const {
    using thrust::get;
    return {get<0>(a) + get<0>(b), get<1>(a) + get<1>(b), get<2>(a) + get<2>(b)};
  }
};

struct IsNoLoop {
  template <class Entry>
  __device__ bool operator()(const Entry& entry) const {
    return thrust::get<0>(entry) != thrust::get<1>(entry);
  }
};

// Each step reads `in`, and leaves its result there or in `out`, whichever costs less.
template <class Id>
class PackedCub {
 public:
  using Key = std::uint64_t;

  PackedCub(TourGraph<Id>& in, TourGraph<Id>& out)
      : in_(in),
        out_(out),
        size_(static_cast<int>(in.room)),
        bits_(zs::detail::bit_width(in.vertices - 1)),
        words_(array_of<Key>(2 * in.room)),
        numbers_(array_of<unsigned>(2 * in.room)),
        count_(array_of<int>(1)) {}

  void sort() {
    sort_packed();
    unpack(nullptr, keys_.Current());
    if (in_.payloads < 3) return;
    for (int p = 0; p < 3; ++p) {
      for_each(size_, [to = out_.payload(p), from = in_.payload(p),
                       order = values_.Current()] __device__(Index i) { to[i] = from[order[i]]; });
    }
  }

  void coalesce() { unpack(count_.data(), distinct_keys()); }

  void coalesced_csr(Id* offsets) {
    const Key* const keys = distinct_keys();
    for_each(
        size_, [=, bits = bits_, cols = in_.col.data(), count = count_.data()] __device__(Index i) {
          if (i >= *count) return;
          const auto row = static_cast<Index>(keys[i] >> bits);
          cols[i] = static_cast<Id>(keys[i] & ((Key{1} << bits) - 1));
          for (Index r = i == 0 ? 0 : static_cast<Index>(keys[i - 1] >> bits) + 1; r <= row; ++r)
            offsets[r] = static_cast<Id>(i);
          for (Index r = row + 1; i + 1 == *count && r <= Index{1} << bits; ++r)
            offsets[r] = *count;
        });
  }

  void remove_self_loops() {
    const auto select = [&](auto... payloads) {
      const auto entries = thrust::make_zip_iterator(in_.row.data(), in_.col.data(), payloads...);
      with_cub_scratch([&](void* space, std::size_t& bytes) {
        return cub::DeviceSelect::If(space, bytes, entries, count_.data(), size_, IsNoLoop{});
      });
    };
    if (in_.payloads == 0) return select();
    in_.payloads == 1 ? select(in_.payload(0))
                      : select(in_.payload(0), in_.payload(1), in_.payload(2));
  }

  // One payload travels with the keys. For several, the positions do.
  void sort_packed() {
    keys_ = {words_.data(), words_.data() + size_};
    unsigned* const positions = in_.payloads == 3 ? numbers_.data() : nullptr;
    values_ = {positions != nullptr ? positions : reinterpret_cast<unsigned*>(in_.payload(0)),
               numbers_.data() + size_};
    for_each(size_, [=, bits = bits_, keys = words_.data(), rows = in_.row.data(),
                     cols = in_.col.data()] __device__(Index i) {
      keys[i] = Key(rows[i]) << bits | Key(cols[i]);
      if (positions != nullptr) positions[i] = static_cast<unsigned>(i);
    });
    with_cub_scratch([&](void* space, std::size_t& bytes) {
      return in_.payloads == 0
                 ? cub::DeviceRadixSort::SortKeys(space, bytes, keys_, size_, 0, 2 * bits_)
                 : cub::DeviceRadixSort::SortPairs(space, bytes, keys_, values_, size_, 0,
                                                   2 * bits_);
    });
  }

  const Key* distinct_keys() {
    sort_packed();
    const auto reduce = [&](auto values, auto sums, auto add) {
      with_cub_scratch([&](void* space, std::size_t& bytes) {
        return cub::DeviceReduce::ReduceByKey(space, bytes, keys_.Current(), keys_.Alternate(),
                                              values, sums, count_.data(), add, size_);
      });
    };
    const auto three = [](TourGraph<Id>& graph) {
      return thrust::make_zip_iterator(graph.payload(0), graph.payload(1), graph.payload(2));
    };
    if (in_.payloads == 0) {
      with_cub_scratch([&](void* space, std::size_t& bytes) {
        return cub::DeviceSelect::Unique(space, bytes, keys_.Current(), keys_.Alternate(),
                                         count_.data(), size_);
      });
    } else if (in_.payloads == 1) {
      reduce(reinterpret_cast<float*>(values_.Current()), out_.payload(0), cuda::std::plus<>{});
    } else {
      reduce(thrust::make_permutation_iterator(three(in_), values_.Current()), three(out_),
             AddThree{});
    }
    return keys_.Alternate();
  }

  // Of all keys, or of the first `*count`.
  void unpack(const int* count, const Key* keys) {
    for_each(size_,
             [=, bits = bits_, rows = in_.row.data(), cols = in_.col.data()] __device__(Index i) {
               if (count != nullptr && i >= *count) return;
               rows[i] = static_cast<Id>(keys[i] >> bits);
               cols[i] = static_cast<Id>(keys[i] & ((Key{1} << bits) - 1));
             });
  }

 private:
  TourGraph<Id>&in_, &out_;
  int size_, bits_;
  zs::DeviceArray<Key, 1> words_;
  zs::DeviceArray<unsigned, 1> numbers_;
  zs::DeviceArray<int, 1> count_;
  cub::DoubleBuffer<Key> keys_;
  cub::DoubleBuffer<unsigned> values_;
};

}  // namespace bench
