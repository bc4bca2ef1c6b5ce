// Reductions on the host.
#pragma once

#include <algorithm>

#include "fold.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// A task takes a tile of results. If those are few, it takes only a chunk of their values; chunks
// depend on the shape alone, so that every thread count gives the same bits.
template <class Rule>
void reduce_planned(const HostBackend& backend, const RuleStage<Rule>& pass, const ReducePlan& plan,
                    Arena& arena) {
  using P = typename Rule::Partial;
  constexpr Index enough_tasks = 128, least_task = 1 << 16;
  const Index rows = plan.reduced.size(), items = rows * plan.kept.size();
  const int axis =
      ColumnTiles::best_axis(plan.kept.begin(), plan.kept.count(), plan.reduced[0].extent);
  const Blocking blocking(plan.reduced[0], plan.kept[axis]);
  const ColumnTiles tiles(plan.kept.begin(), plan.kept.count(), axis, blocking.width);
  const Index wanted = ceil_div(min_of(enough_tasks, ceil_div(items, least_task)), tiles.size());
  // A BandSearch reads one band of each chunk again, so its chunks are long.
  const Index unit = pass.has_positions ? max_of<Index>(blocking.height, 2048) : blocking.height;
  const Index chunk = ceil_div(rows, wanted * unit) * unit;
  const Index chunks = ceil_div(rows, chunk), tasks = chunks * tiles.size();

  P* const partials = arena.take<P>(chunks == 1 ? 0 : tasks * blocking.width);
  const Workspaces<P> spaces(backend, arena, tasks, items, blocking.space(rows));
  if (arena.measures()) return;
  const auto write = [&](const P* results, Index tile) {
    write_line(pass, results, tiles.columns(tile), plan.count, plan.to + tiles.start(tile).target,
               plan.kept[axis].target, plan.kept.size() * Index{sizeof(P)} >= cached_bytes);
  };
  spaces.run([&](Index first, Index last, P* space) {
    const MatrixFolder<Rule> folder(pass, blocking, rows, space);
    for (Index task = first; task < last; ++task) {
      const Index tile = task % tiles.size(), top = task / tiles.size() * chunk;
      const Index columns = tiles.columns(tile);
      folder.fold(plan.from + tiles.start(tile).source, plan.position, plan.reduced, top,
                  min_of(top + chunk, rows), columns, folder.top());
      if (chunks == 1) {
        write(folder.top(), tile);
      } else {
        std::copy_n(folder.top(), columns, partials + task * blocking.width);
      }
    }
    end_streaming();
  });

  const Index pitch = tiles.size() * blocking.width;
  for (Index tile = 0; chunks > 1 && tile < tiles.size(); ++tile) {
    P* const results = partials + tile * blocking.width;
    for (Index half = 1; half < chunks; half *= 2) {
      for (Index i = 0; i + half < chunks; i += 2 * half) {
        combine_lines(pass, results + i * pitch, results + (i + half) * pitch, tiles.columns(tile));
      }
    }
    write(results, tile);
  }
  end_streaming();
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
