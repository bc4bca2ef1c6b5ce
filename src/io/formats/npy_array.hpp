// NumPy's array format, versions 1 to 3.
#pragma once

#include <string>
#include <vector>

#include "../file/reading.hpp"

namespace zipstride::detail::files {

inline constexpr char native_byte_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

class NpyArray {
 public:
  NpyArray(SourcePtr source, int threads);

  // Refuses an array whose data is not `count` elements.
  void require_elements(Index count) const;
  // Reads elements from `first` on as ids. With `second`, they alternate between the two.
  void read_ids(Index first, Index count, Index* to, Index* second = nullptr);
  ValueKind value_kind() const;
  void read_values(Index first, Index count, io::Values& to, Index slot);
  std::string text();  // Of an array that is one string.

  std::string type;  // Such as "i8".
  bool fortran_order = false;
  std::vector<Index> shape;
  std::string shape_text;
  Index width = 0;

 private:
  template <class F>
  void for_elements(Index first, Index count, const F& f);

  SourcePtr source_;
  int threads_;
  bool swapped_ = false;
  Index start_ = 0;
  io::Column<char> raw_;
};

// All that precedes the data. `type` is such as "i8", and `shape` a Python tuple.
std::string npy_header(std::string_view type, const std::string& shape, bool fortran_order);

}  // namespace zipstride::detail::files
