// Thrust's algorithms, for `conformance::check`.
#pragma once

#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/find.h>
#include <thrust/for_each.h>
#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/sort.h>
#include <thrust/swap.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include "conformance.hpp"

namespace conformance {

struct Double {
  template <class T>
  ZIPSTRIDE_HOST_DEVICE auto operator()(const T& x) const {
    return Add{}(x, x);
  }
};

struct DoubleInPlace {
  template <class Reference>
  ZIPSTRIDE_HOST_DEVICE void operator()(Reference&& x) const {
    x = Add{}(x, x);
  }
};

struct IsLarge {
  template <class T>
  ZIPSTRIDE_HOST_DEVICE bool operator()(const T& x) const {
    return code(x) > 995;
  }
};

struct Host {
  static auto policy() { return thrust::host; }
};

template <class System>
struct ThrustTable {
  static constexpr int n = range_size;
  static auto on() { return System::policy(); }
  static auto indices() { return thrust::counting_iterator<int>(0); }

  // Overwrites what an algorithm left unspecified, and returns the length of the rest.
  template <class It>
  static Index cut(It first, It end) {
    thrust::fill(on(), end, first + n, ValueOf<It>{});
    return end - first;
  }

  template <class It>
  static Rows<It> rows() {
    using V = ValueOf<It>;
    return {
        {"copy", VALUE(thrust::copy(on(), a, a + n, out) - out)},
        {"copy_if", VALUE(thrust::copy_if(on(), a, a + n, out, IsOdd{}) - out)},
        {"fill", CALL(thrust::fill(on(), a + 1, a + n, Decode<V>{}(7)))},
        {"tabulate", CALL(thrust::tabulate(on(), a, a + n, Decode<V>{}))},
        {"for_each", CALL(thrust::for_each(on(), a, a + n, DoubleInPlace{}))},
        {"transform", VALUE(thrust::transform(on(), a + 3, a + n, out + 1, Double{}) - out)},
        {"binary transform", VALUE(thrust::transform(on(), a, a + n, b, out, Add{}) - out)},
        {"replace_if", CALL(thrust::replace_if(on(), a, a + n, IsOdd{}, Decode<V>{}(6)))},
        {"reverse", CALL(thrust::reverse(on(), a, a + n))},
        {"reverse_copy", CALL(thrust::reverse_copy(on(), a, a + n, out))},
        {"swap_ranges", CALL(thrust::swap_ranges(on(), a, a + n, b))},
        {"gather", CALL(thrust::gather(on(), indices() + 5, indices() + n, a, out))},
        {"scatter", CALL(thrust::scatter(on(), a + 5, a + n, indices(), out))},
        {"reduce", VALUE(code(thrust::reduce(on(), a + 2, a + n, V{}, Add{})))},
        {"count_if", VALUE(thrust::count_if(on(), a, a + n, IsOdd{}))},
        {"find_if", VALUE(thrust::find_if(on(), a, a + n, IsLarge{}) - a)},
        {"equal", VALUE(2 * thrust::equal(on(), a, a + n, a) + thrust::equal(on(), a, a + n, b))},
        {"max_element", VALUE(thrust::max_element(on(), a, a + n) - a)},
        {"inclusive_scan", CALL(thrust::inclusive_scan(on(), a, a + n, out, Add{}))},
        {"adjacent_difference", CALL(thrust::adjacent_difference(on(), a, a + n, out, Add{}))},
        {"remove_if", VALUE(cut(a, thrust::remove_if(on(), a, a + n, IsOdd{})))},
        {"unique", VALUE(cut(a, thrust::unique(on(), a, a + n)))},
        {"stable_partition", VALUE(thrust::stable_partition(on(), a, a + n, IsOdd{}) - a)},
        {"merge", CALL(thrust::merge(on(), a, a + n / 2, b + n / 4, b + n / 2, out)), true},
        {"lower_bound", VALUE(thrust::lower_bound(on(), a, a + n, Decode<V>{}(333)) - a), true},
        {"sort", CALL(thrust::sort(on(), a, a + n))},
        {"stable_sort_by_key", CALL(thrust::stable_sort_by_key(on(), a, a + n, b, ByLastDigit{}))},
    };
  }
};

}  // namespace conformance
