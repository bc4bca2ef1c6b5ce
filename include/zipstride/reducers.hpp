/// @file
/// The built-in ways to combine several values into one.
///
/// All but `First` and `Last` need integers or floats, and work in the type of the result, or for
/// 16-bit floats in `float`. Integer sums and products wrap around. `First` and `Last` are for the
/// graph operations; `ArgMin`, `ArgMax` and `IfEmpty` are for `reduce` and its segmented forms.
#pragma once

#include <type_traits>

namespace zipstride {

/// The sum.
struct Sum {};

/// The product.
struct Product {};

/// The least value, or NaN if any value is NaN.
struct Min {};

/// The greatest value, or NaN if any value is NaN.
struct Max {};

/// The sum divided by the count. Integer means are rounded toward zero.
struct Mean {};

/// The value that comes first in the input.
struct First {};

/// The value that comes last in the input.
struct Last {};

/// The position of the first least value, or of the first NaN if there is one.
struct ArgMin {};

/// The position of the first greatest value, or of the first NaN if there is one.
struct ArgMax {};

namespace detail {

// The first five are arithmetic.
enum class Op { sum, product, min, max, mean, first, last, argmin, argmax, user };

template <class Reducer>
inline constexpr Op op_of = std::is_same_v<Reducer, Sum>       ? Op::sum
                            : std::is_same_v<Reducer, Product> ? Op::product
                            : std::is_same_v<Reducer, Min>     ? Op::min
                            : std::is_same_v<Reducer, Max>     ? Op::max
                            : std::is_same_v<Reducer, Mean>    ? Op::mean
                            : std::is_same_v<Reducer, First>   ? Op::first
                            : std::is_same_v<Reducer, Last>    ? Op::last
                            : std::is_same_v<Reducer, ArgMin>  ? Op::argmin
                            : std::is_same_v<Reducer, ArgMax>  ? Op::argmax
                                                               : Op::user;

struct Reduction;

// What an AnyReducer holds. Only language bindings set more than the operator.
struct ReducerChoice {
  Op op;
  bool exact = false;               // A sum or product of narrow integers throws rather than wraps.
  Reduction (*make)(Op) = nullptr;  // For a kind of number that the library lacks.
};

}  // namespace detail

/// One of the reducers above, chosen at run time. A `std::vector` of these has one for each
/// payload.
class AnyReducer {
 public:
  template <class Reducer, std::enable_if_t<detail::op_of<Reducer> != detail::Op::user, int> = 0>
  AnyReducer(Reducer /*reducer*/) : choice_{detail::op_of<Reducer>} {}

  /// @cond
  explicit AnyReducer(const detail::ReducerChoice& choice) : choice_(choice) {}
  friend detail::ReducerChoice choice_of(const AnyReducer& reducer) { return reducer.choice_; }
  /// @endcond

 private:
  detail::ReducerChoice choice_;
};

/// The result for no values at all. It is never combined with a value.
template <class T>
struct IfEmpty {
  T value;
};
template <class T>
IfEmpty(T) -> IfEmpty<T>;

}  // namespace zipstride
