// Sorts on the host.
#include <zipstride/zipstride.hpp>

#include "edges.hpp"

namespace zs = zipstride;

int main() try {
  Edges edges;
  const auto ids = zs::host_view(edges.ids, 2, Edges::size);
  zs::sort_coo(zs::Host{},
               zs::coo(ids.select(0, 0), ids.select(0, 1), {Edges::vertices, Edges::vertices}));
  return edges.are_sorted() ? 0 : 1;
} catch (const std::exception&) {
  return 2;
}
