// NumPy's array format, versions 1 to 3, and its archives.
#pragma once

#include <string>
#include <string_view>
#include <zipstride/io.hpp>

#include "../file/team.hpp"

namespace zipstride::detail::files {

class OutputFile;

inline constexpr char native_byte_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

io::Graph read_npy(std::string_view bytes, const io::ReadOptions& options, const Team& team);

// All that precedes the data. `type` is such as "i8", and `shape` a Python tuple.
std::string npy_header(std::string_view type, const std::string& shape, bool fortran_order);

void write_npy(const io::Graph& graph, OutputFile& out);

// Writes CSR as scipy.sparse.save_npz does. The ids must lie within the shape.
void write_csr_archive(const io::Graph& graph, OutputFile& out);

template <class Vector>
std::string_view bytes_of(const Vector& vector) {
  return {reinterpret_cast<const char*>(vector.data()), vector.size() * sizeof(vector[0])};
}

}  // namespace zipstride::detail::files
