// Scans of whole lanes on the host.
#pragma once

#include <algorithm>

#include "fold.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// Lanes that are neighbours in memory are scanned together, a row at a time.
inline constexpr Index scan_width = 1024;

// The longest lanes that `scan_lanes` should be given. Cutting them costs a second reading, which
// pays only if there is too little else for threads to share.
inline Index scan_piece(const HostBackend& /*backend*/, const Axes& kept, const Axis& along) {
  const Index together = stride_order(kept[0].source) < stride_order(along.source)
                             ? min_of(kept[0].extent, scan_width)
                             : 1;
  return kept.size() >= 8 * together ? along.extent : ceil_div(1 << 16, together);
}

// Scans a dense block in place, and updates the lanes' totals. With `along`, lanes are contiguous.
// Unless `carried`, the first values are the first totals.
template <class P, class Operator>
void scan_block(const Operator& op, P* __restrict__ values, Index rows, Index columns, bool along,
                bool carried, bool exclusive, P* __restrict__ totals) {
  const auto step = [&](P& total, P& value) {
    const P next = op(total, value);
    value = exclusive ? total : next;
    total = next;
  };
  if (along) {
    for (Index j = 0; j < columns; ++j, values += rows) {
      P total = carried ? totals[j] : values[0];
      for (Index i = carried ? 0 : 1; i < rows; ++i) step(total, values[i]);
      totals[j] = total;
    }
    return;
  }
  if (!carried) std::copy_n(values, columns, totals);
  for (Index i = carried ? 0 : 1; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) step(totals[j], values[i * columns + j]);
  }
}

template <class Rule, class P>
void scan_lanes(const HostBackend& backend, const RuleStage<Rule>& pass, const ScanPlan<P>& plan,
                Arena& arena) {
  const Lanes& lanes = plan.lanes;
  const Axis rows = lanes.along;
  const int axis = ColumnTiles::best_axis(lanes.across.data(), lanes.count, rows.extent);
  const Axis across = lanes.across[axis];
  const bool along = across.extent == 1 || stride_order(rows.source) < stride_order(across.source);
  const Index width =
      min_of(across.extent, along ? max_of<Index>(block_values / rows.extent, 1) : scan_width);
  const Index height = min_of(rows.extent, block_values / width);

  Array<Axis, Axes::capacity> own = lanes.across;
  for (int i = 0; i < lanes.count; ++i) own[i] = {own[i].extent, lanes.own[i], 0};
  const ColumnTiles tiles(lanes.across.data(), lanes.count, axis, width);
  const ColumnTiles own_tiles(own.data(), lanes.count, axis, width);
  const Workspaces<P> spaces(backend, arena, tiles.size(), tiles.size() * width * rows.extent,
                             (height + 1) * width);
  if (arena.measures()) return;
  const bool streaming =
      plan.from != plan.to && tiles.size() * width * rows.extent * Index{sizeof(P)} >= cached_bytes;

  spaces.run([&](Index first, Index last, P* totals) {
    P* const block = totals + width;
    for (Index tile = first; tile < last; ++tile) {
      const OffsetPair at = tiles.start(tile);
      const Axis columns{tiles.columns(tile), across.source, across.target};
      if (plan.carries != nullptr) {
        read_matrix(pass.from_partials(), plan.carries + own_tiles.start(tile).source, 0,
                    {columns.extent, own[axis].source, 0}, {}, totals);
      } else if (plan.initial != nullptr) {
        std::fill_n(totals, columns.extent, *plan.initial);
      }
      for (Index top = 0; top < rows.extent; top += height) {
        const Axis band{min_of(height, rows.extent - top), rows.source, rows.target};
        Axis inner = along ? band : columns, outer = along ? columns : band;
        read_matrix(pass, plan.from + at.source + top * rows.source, 0, inner, outer, block);
        const bool carried = top > 0 || plan.carries != nullptr || plan.initial != nullptr;
        pass.rule.with_operator([&](const auto& op) {
          scan_block(op, block, band.extent, columns.extent, along, carried, plan.exclusive,
                     totals);
        });
        if (outer.target == inner.extent * inner.target) {
          inner.extent *= outer.extent;
          outer.extent = 1;
        }
        for (Index i = 0; i < outer.extent; ++i) {
          write_line(pass, block + i * inner.extent, inner.extent, 1,
                     plan.to + at.target + top * rows.target + i * outer.target, inner.target,
                     streaming);
        }
      }
    }
    end_streaming();
  });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
