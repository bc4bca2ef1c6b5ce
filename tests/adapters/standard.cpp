// The standard library's mutating algorithms. This file is built as C++20.
#include <algorithm>
#include <iterator>
#include <numeric>
#include <random>
#include <ranges>

#include "conformance.hpp"

namespace conformance {
namespace {

namespace ranges = std::ranges;

using Line = zs::HostView<int, 1>;
using Zipped = zs::Zip<Line, Line>;

static_assert(std::random_access_iterator<zs::PairIterator<const int, float>>);
static_assert(std::sortable<zs::PairIterator<int, float>> && std::sortable<Line::iterator>);
static_assert(!std::permutable<zs::PairIterator<const int, float>>);
static_assert(ranges::random_access_range<Zipped> && ranges::borrowed_range<Zipped>);
static_assert(ranges::random_access_range<zs::HostView<int, zs::dynamic_rank>>);
static_assert(ranges::random_access_range<decltype(zs::HostView<int, 3>().lanes(0))>);
static_assert(!std::invocable<decltype(ranges::min), Zipped>);
static_assert(!std::invocable<decltype(ranges::max), Zipped>);

constexpr int n = range_size;

// Overwrites what an algorithm left unspecified, and returns the length of the rest.
template <class It>
Index cut(It first, It end) {
  std::fill(end, first + n, ValueOf<It>{});
  return end - first;
}

// Orders that the standard leaves open are still the same for both iterators, being one library's.
struct ClassicTable {
  template <class It>
  static Rows<It> rows() {
    return {
        {"copy", CALL(std::copy(a, a + n, out))},
        {"move_backward", CALL(std::move_backward(a, a + n - 3, a + n))},
        {"transform", CALL(std::transform(a, a + n, b, out, Add{}))},
        {"replace_if", CALL(std::replace_if(a, a + n, IsOdd{}, ValueOf<It>{}))},
        {"swap_ranges", CALL(std::swap_ranges(a, a + n, b))},
        {"reverse", CALL(std::reverse(a, a + n))},
        {"rotate", CALL(std::rotate(a, a + 1, a + n), std::rotate(b, b + 1000, b + n))},
        {"shift_right", CALL(std::fill(a, std::shift_right(a, a + n, 9), ValueOf<It>{}))},
        {"shuffle", CALL(std::shuffle(a, a + n, std::mt19937(4)))},
        {"remove_if", VALUE(cut(a, std::remove_if(a, a + n, IsOdd{})))},
        {"unique", VALUE(cut(a, std::unique(a, a + n)))},
        {"partition", VALUE(std::partition(a, a + n, IsOdd{}) - a)},
        {"stable_partition", VALUE(std::stable_partition(a, a + n, IsOdd{}) - a)},
        {"sort", CALL(std::sort(a, a + n))},
        {"stable_sort", CALL(std::stable_sort(a, a + n, ByLastDigit{}))},
        {"partial_sort", CALL(std::partial_sort(a, a + 100, a + n))},
        {"nth_element", CALL(std::nth_element(a, a + 100, a + n))},
        {"inplace_merge", CALL(std::sort(a, a + 99), std::sort(a + 99, a + n),
                               std::inplace_merge(a, a + 99, a + n))},
        {"heap",
         CALL(std::make_heap(a, a + n - 1), std::push_heap(a, a + n), std::pop_heap(a, a + n))},
        {"next_permutation", VALUE(std::next_permutation(a, a + n)), true},
        {"partial_sum", CALL(std::partial_sum(a, a + n, a, Add{}))},
    };
  }
};

struct RangesTable {
  template <class It>
  static Rows<It> rows() {
    return {
        {"copy", CALL(ranges::copy(a, a + n, out))},
        {"move_backward", CALL(ranges::move_backward(a, a + n - 3, a + n))},
        {"fill", CALL(ranges::fill(a, a + 9, Decode<ValueOf<It>>{}(7)))},
        {"transform", CALL(ranges::transform(a, a + n, b, b + n, out, Add{}))},
        {"replace_if", CALL(ranges::replace_if(a, a + n, IsOdd{}, ValueOf<It>{}))},
        {"swap_ranges", CALL(ranges::swap_ranges(a, a + n, b, b + n))},
        {"reverse", CALL(ranges::reverse(a, a + n))},
        {"rotate", CALL(ranges::rotate(a, a + 1, a + n), ranges::rotate(b, b + n - 1, b + n),
                        ranges::rotate(out, out + 1000, out + n))},
        {"shuffle", CALL(ranges::shuffle(a, a + n, std::mt19937(4)))},
        {"remove_if", VALUE(cut(a, ranges::remove_if(a, a + n, IsOdd{}).begin()))},
        {"unique", VALUE(cut(a, ranges::unique(a, a + n).begin()))},
        {"unique_copy", VALUE(ranges::unique_copy(a, a + n, out).out - out)},
        {"partition", VALUE(ranges::partition(a, a + n, IsOdd{}).begin() - a)},
        {"stable_partition", VALUE(ranges::stable_partition(a, a + n, IsOdd{}).begin() - a)},
        {"sort", CALL(ranges::sort(ranges::subrange(a, a + n)))},
        {"stable_sort", CALL(ranges::stable_sort(a, a + n, ByLastDigit{}))},
        {"partial_sort", CALL(ranges::partial_sort(a, a + 100, a + n))},
        {"nth_element", CALL(ranges::nth_element(a, a + 100, a + n))},
        {"heap", CALL(ranges::make_heap(a, a + n), ranges::sort_heap(a, a + n))},
        {"prev_permutation", VALUE(ranges::prev_permutation(a, a + n).found), true},
        {"min_element", VALUE(ranges::min_element(a, a + n) - a)},
    };
  }
};

TEST(StandardAlgorithms, Classic) { check<zs::Host, ClassicTable>(); }

TEST(StandardAlgorithms, Ranges) { check<zs::Host, RangesTable>(); }

}  // namespace
}  // namespace conformance
