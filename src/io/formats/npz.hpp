// Writes a CSR matrix as scipy.sparse.save_npz does: a zip archive of NumPy arrays.
#pragma once

#include <zipstride/io.hpp>

namespace zipstride::detail::files {

class OutputFile;

// The ids must lie within the shape.
void write_csr_archive(const io::Graph& graph, OutputFile& out);

}  // namespace zipstride::detail::files
