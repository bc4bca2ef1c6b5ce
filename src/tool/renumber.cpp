#include "renumber.hpp"
#include "../../include/detail/data/describe.hpp"

#include <utility>

#include "../io/file/output_file.hpp"
#include "../io/file/unite.hpp"
#include "../io/text/fields.hpp"
#include "entries.hpp"

namespace zipstride::tool {
namespace {

using detail::files::Team;

// Renumbers arrays of `size` ids that share one id space, and returns the old ids.
io::Column<Index> renumber_together(const Device& device, const Team& team,
                                    const std::vector<io::Column<Index>*>& arrays, Index size) {
  const bool probes = device.context().dry_run != nullptr;
  const Index most = size * static_cast<Index>(arrays.size());
  Staging staging(device);
  std::vector<detail::Key> keys;
  std::vector<detail::Ids> new_ids;
  for (io::Column<Index>* array : arrays) {
    keys.push_back(id_key(staging.put(*array, size)));
    new_ids.push_back(detail::ids_of(keys.back()));
  }
  io::Column<Index> old(probes ? 0 : most);
  detail::Key original = id_key(staging.put(old, most));
  original.column.size = most;
  const Index count = device.run(detail::RenumberJob{detail::key_set(keys, size, Order::ascending),
                                                     detail::span_of(std::as_const(new_ids)),
                                                     detail::ids_of(original)});
  if (probes) return old;
  for (std::size_t i = 0; i < arrays.size(); ++i) staging.fetch(keys[i].column, *arrays[i], size);
  staging.fetch(original.column, old, count);
  if (team.size > 1) {
    const std::vector<Index> places = detail::files::unite(old, team);
    for (io::Column<Index>* array : arrays) {
      for (Index& id : *array) id = places[id];
    }
  }
  return old;
}

}  // namespace

OldIds renumber(const Device& device, const Team& team, io::Graph& graph, Index size) {
  OldIds old;
  if (team.any(!graph.names.empty())) return old;
  old.bipartite = graph.num_rows != graph.num_cols;
  if (old.bipartite) {
    old.rows = renumber_together(device, team, {&graph.rows}, size);
    old.cols = renumber_together(device, team, {&graph.cols}, size);
  } else {
    old.rows = renumber_together(device, team, {&graph.rows, &graph.cols}, size);
  }
  graph.num_rows = team.sum(static_cast<Index>(old.rows.size()));
  graph.num_cols = old.bipartite ? team.sum(static_cast<Index>(old.cols.size())) : graph.num_rows;
  old.base = std::exchange(graph.id_base, 0);
  return old;
}

void write_map(const OldIds& old, const io::Graph& graph, io::Format format,
               const std::string& path, const Team& team) {
  detail::files::OutputFile out(path, team);
  const auto write = [&](const auto& vertices, const char* ending, const auto& spell) {
    Index id = team.sum_before(static_cast<Index>(vertices.size())) +
               (format == io::Format::matrix_market ? 1 : 0);
    std::string lines;
    for (const auto& vertex : vertices) {
      lines.append(std::to_string(id++)).append(" ");
      detail::files::append_field({spell(vertex)}, lines);
      lines += ending;
      if (team.size == 1 && lines.size() > 1 << 16) out.write(std::exchange(lines, {}));
    }
    out.write(lines);
  };
  const auto number = [&](Index id) { return std::to_string(id + old.base); };
  write(graph.names, "\n", [](std::string_view name) { return name; });
  write(old.rows, old.bipartite ? " row\n" : "\n", number);
  write(old.cols, " col\n", number);
  out.commit();
}

}  // namespace zipstride::tool
