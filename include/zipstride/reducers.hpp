/// @file
/// The built-in ways to combine several values into one.
///
/// All but `First` and `Last` need an integer, `float` or `double` type, and work in that type.
/// Integer sums and products wrap around.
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

}  // namespace zipstride
