// Completes a symmetric matrix or an undirected graph.
#pragma once

#include <zipstride/io.hpp>

#include "../../../include/detail/base/bits.hpp"

namespace zipstride::detail::files {

enum class Symmetry { general, symmetric, skew, hermitian };

// The entries that lay on each side of the diagonal.
struct Triangles {
  Index above = 0, below = 0;
  Word imbalance = 0;  // A hash of the entries, less that of their images.

  bool were_already_mirrored() const { return above > 0 && above == below && imbalance == 0; }
};

// Follows every entry that is off the diagonal with its mirror image. So (i, j) and (j, i) get the
// same values in the same order, however the file is split.
Triangles mirror_entries(Symmetry symmetry, io::Graph& graph);

}  // namespace zipstride::detail::files
