#include "npy_array.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "../../../include/detail/data/dtype.hpp"
#include "../text/cursor.hpp"
#include "../text/numbers.hpp"

namespace zipstride::detail::files {
namespace {

// What follows the key in the header, which is a Python dictionary.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) refuse("the .npy header has no '", key, "'");
  return trim(header.substr(colon + 1));
}

std::vector<Index> parse_shape(std::string_view text) {
  const std::size_t close = text.find(')');
  if (!starts_with(text, "(") || close == std::string_view::npos) {
    refuse("the .npy header's shape is not a tuple: ", excerpt(text));
  }
  std::vector<Index> shape;
  for (std::string_view rest = trim(text.substr(1, close - 1)); !rest.empty();) {
    const std::size_t comma = std::min(rest.find(','), rest.size());
    std::string_view extent = trim(rest.substr(0, comma));
    if (ends_with(extent, "L")) extent.remove_suffix(1);  // Python 2.
    shape.push_back(parse_int64(extent).value_or(-1));
    if (shape.back() < 0) refuse("the .npy header's shape has the extent ", excerpt(extent));
    rest = trim(rest.substr(std::min(comma + 1, rest.size())));
  }
  return shape;
}

DType number_type(std::string_view type, Index width) {
  using Kind = DType::Kind;
  const char letter = type[0];
  const Kind kind = letter == 'i'                    ? Kind::signed_integer
                    : letter == 'u' || letter == 'b' ? Kind::unsigned_integer
                    : letter == 'f' || letter == 'c' ? Kind::real
                                                     : Kind::opaque;
  return {kind, static_cast<int>(std::min<Index>(letter == 'c' ? width / 2 : width, 16))};
}

template <class T>
Index as_id(T value, Index element) {
  if constexpr (std::is_floating_point_v<T>) {
    // np.loadtxt gives floats. From 2^digits on they skip integers, so ids may have been rounded.
    constexpr auto exact = static_cast<T>(Index{1} << std::numeric_limits<T>::digits);
    if (!(std::abs(value) < exact) || value != std::trunc(value)) {
      refuse("element ", element, " is the id ", value, ", which is not an exact integer");
    }
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    if (value > INT64_MAX)
      refuse("element ", element, " is the id ", value,
             ", which does not fit a signed 64-bit integer");
  }
  return static_cast<Index>(value);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number.
}

}  // namespace

NpyArray::NpyArray(SourcePtr source, int threads) : source_(std::move(source)), threads_(threads) {
  const std::string bytes = source_->peek(12);
  if (!starts_with(bytes, npy_magic)) refuse("not a NumPy array: the .npy signature is missing");
  if (bytes.size() < 12) refuse("the file ends inside the .npy header");
  const auto byte = [&](std::size_t i) -> std::size_t {
    return static_cast<std::uint8_t>(bytes[i]);
  };
  if (byte(6) < 1 || byte(6) > 3) refuse(".npy version ", byte(6), " is not one of 1, 2 and 3");
  const std::size_t start = byte(6) == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t i = start; i-- > 8;) length = length << 8 | byte(i);
  const std::string header = source_->peek(std::min<Index>(length, max_line_bytes), start);
  if (header.size() != length) refuse("the file ends inside the .npy header");
  start_ = static_cast<Index>(start + length);

  const std::string_view descr = value_of(header, "descr");
  const std::size_t close = descr.empty() ? std::string_view::npos : descr.find(descr[0], 1);
  if (close == std::string_view::npos || close < 3 || (descr[0] != '\'' && descr[0] != '"') ||
      std::string_view("<>|=").find(descr[1]) == std::string_view::npos) {
    refuse("the array's type is ", excerpt(descr), ", but ids need a plain integer type");
  }
  type = descr.substr(2, close - 2);
  swapped_ = (descr[1] == '<' || descr[1] == '>') && descr[1] != native_byte_order;

  const std::string_view order = value_of(header, "fortran_order");
  fortran_order = starts_with(order, "True");
  if (!fortran_order && !starts_with(order, "False")) {
    refuse("the .npy header's fortran_order is neither True nor False");
  }
  const std::string_view tuple = value_of(header, "shape");
  shape = parse_shape(tuple);
  shape_text = tuple.substr(0, tuple.find(')') + 1);
  width = parse_int64(std::string_view(type).substr(1)).value_or(0);
  const DType number = number_type(type, width);
  if (type[0] != 'S' && type[0] != 'U' &&
      (!number.is_known() || (number.is_real() && number.width < 4) ||
       (type[0] == 'c' && width % 2 != 0))) {
    refuse("the array's type is ", excerpt(type),
           ", but ids need a plain integer type, and values a plain number type");
  }
}

void NpyArray::require_elements(Index count) const {
  if (type[0] == 'S' || type[0] == 'U')
    refuse("the array holds text, but ids need a plain integer type");
  const Index bytes = source_->size() - start_;
  if (bytes % width != 0 || bytes / width != count) {
    refuse("the .npy header declares the shape ", excerpt(shape_text), " of ", width,
           "-byte elements, but ", bytes, " bytes follow it");
  }
}

// Calls f(i, number) for each number; a complex element is two.
template <class F>
void NpyArray::for_elements(Index first, Index count, const F& f) {
  raw_.resize(count * width);
  if (source_->read_with(threads_, start_ + first * width, raw_.data(), count * width) !=
      count * width)
    refuse("the array is cut short");
  const DType number = number_type(type, width);
  const Index numbers = count * width / number.width;
  constexpr Index block = 1 << 15;
  parallel_for(ceil_div(numbers, block), threads_, [&](Index b) {
    const Index begin = b * block, end = std::min(numbers, begin + block);
    char* const raw = raw_.data();
    for (Index i = begin; i < end && swapped_; ++i)
      std::reverse(raw + i * number.width, raw + (i + 1) * number.width);
    visit(number, [&](auto tag) {
      using T = typename decltype(tag)::type;
      if constexpr (std::is_arithmetic_v<T>) {
        for (Index i = begin; i < end; ++i) f(i, load_as<T>(raw + i * sizeof(T)));
      }
    });
  });
}

void NpyArray::read_ids(Index first, Index count, Index* to, Index* second) {
  if (type[0] == 'c' || type[0] == 'b')
    refuse("the array's type is ", excerpt(type), ", but ids need a plain integer type");
  if (second == nullptr)
    return for_elements(first, count, [=](Index i, auto id) { to[i] = as_id(id, first + i); });
  for_elements(first, count,
               [=](Index i, auto id) { (i % 2 == 0 ? to : second)[i / 2] = as_id(id, first + i); });
}

ValueKind NpyArray::value_kind() const {
  return type[0] == 'c'   ? ValueKind::complex
         : type[0] == 'f' ? ValueKind::real
         : type == "u8"   ? ValueKind::uint64
                          : ValueKind::int64;
}

void NpyArray::read_values(Index first, Index count, io::Values& to, Index slot) {
  visit_values(to, [&](auto& values) {
    using Value = typename std::decay_t<decltype(values)>::value_type;
    using Number = std::conditional_t<std::is_integral_v<Value>, Value, double>;
    auto* const numbers = reinterpret_cast<Number*>(values.data() + slot);
    for_elements(first, count, [=](Index i, auto number) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8_t is a number.
      numbers[i] = static_cast<Number>(number);
    });
  });
}

std::string NpyArray::text() {
  std::string letters = source_->peek(64, start_);
  letters.erase(std::remove(letters.begin(), letters.end(), '\0'), letters.end());
  return letters;
}

std::string npy_header(std::string_view type, const std::string& shape, bool fortran_order) {
  std::string text =
      concat("{'descr': '", native_byte_order, type,
             "', 'fortran_order': ", fortran_order ? "True" : "False", ", 'shape': ", shape, ", }");
  constexpr std::size_t prefix = 10;  // The data starts at a multiple of 64 bytes.
  text.resize((prefix + text.size() + 64) / 64 * 64 - prefix - 1, ' ');
  text += '\n';
  return concat(npy_magic, '\1', '\0', static_cast<char>(text.size() & 255),
                static_cast<char>(text.size() >> 8), text);
}

}  // namespace zipstride::detail::files
