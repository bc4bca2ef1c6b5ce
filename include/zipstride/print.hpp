/// @file
/// Prints arrays and views as NumPy does: nested brackets, aligned columns, and above 1000
/// elements only the first and last three of each axis. The stream's number format applies.
#pragma once

#include <ostream>
#include <sstream>
#include <string>

#include "../detail/interop/print.hpp"
#include "executor.hpp"
#include "fixed_array.hpp"
#include "fortran_view.hpp"
#include "ndarray.hpp"
#include "view.hpp"

namespace zipstride {
inline namespace ZIPSTRIDE_ABI {

/// The text of a view. Of a device view it fetches only the elements shown, on the stream of
/// `exec`, and waits for them.
template <class Exec, class T, int Rank, class Space, detail::IfExecutor<Exec> = 0>
std::string to_string(const Exec& exec, const View<T, Rank, Space>& view) {
  detail::require_space<Exec, View<T, Rank, Space>>();
  std::ostringstream text;
  detail::print(text, detail::context_of(exec, "to_string"), view);
  return text.str();
}

/// A device view is read on the default stream; `to_string` takes another.
template <class T, int Rank, class Space>
std::ostream& operator<<(std::ostream& out, const View<T, Rank, Space>& view) {
  return detail::print(out, detail::context_of(Cuda{}, "print"), view);
}

template <class T, int Rank, class Space>
std::ostream& operator<<(std::ostream& out, const FortranView<T, Rank, Space>& view) {
  return out << view.view();
}

/// A device array is read on the stream it was made on.
template <class T, int Rank, class Memory, Style style>
std::ostream& operator<<(std::ostream& out, const NdArray<T, Rank, Memory, style>& array) {
  if (array.empty()) return out << "[]";
  const View<const T, Rank, typename NdArray<T, Rank, Memory, style>::space> view(
      array.data(), array.extents(), array.strides());
  return detail::print(out, detail::context_of(Cuda{array.stream()}, "print"), view);
}

template <class T, bool ColumnMajor, class... Axes>
std::ostream& operator<<(std::ostream& out,
                         const detail::FixedStorage<T, ColumnMajor, Axes...>& array) {
  return out << array.view();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
