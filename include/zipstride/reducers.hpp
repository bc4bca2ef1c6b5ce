/// @file
/// The built-in ways to combine several values into one.
///
/// All but `First` and `Last` need integers or floats, and work in the type of the result, or for
/// 16-bit floats in `float`. Integer sums and products wrap around. `First` and `Last` are for the
/// graph operations; `ArgMin`, `ArgMax` and `IfEmpty` are for `reduce` and its segmented forms.
#pragma once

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

/// The result for no values at all. It is never combined with a value.
template <class T>
struct IfEmpty {
  T value;
};
template <class T>
IfEmpty(T) -> IfEmpty<T>;

}  // namespace zipstride
