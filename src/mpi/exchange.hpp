// Moves each entry to the rank and the piece that it belongs to.
#pragma once

#include "routes.hpp"

namespace zipstride::detail::ranks {

// Fills `to` piece by piece. Within a piece the entries keep their order: by rank, then as in
// `from`. A stable sort of each piece is then all that is left to do.
void exchange(Group& group, Worker& worker, const Router& router, const Routes& routes,
              Span<const Column> from, Span<const Column> to);

}  // namespace zipstride::detail::ranks
