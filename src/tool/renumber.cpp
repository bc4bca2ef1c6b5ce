#include "renumber.hpp"

#include <utility>

#include "../io/fields.hpp"
#include "../io/output_file.hpp"
#include "entries.hpp"

namespace zipstride::tool {
namespace {

// Renumbers arrays that share one id space, and returns the old ids.
io::Column<Index> renumber_together(const Device& device,
                                    const std::vector<io::Column<Index>*>& arrays) {
  const auto size = static_cast<Index>(arrays[0]->size());
  Staging staging(device);
  std::vector<detail::Key> keys;
  std::vector<detail::Ids> new_ids;
  for (io::Column<Index>* array : arrays) {
    keys.push_back(id_key(staging.put(*array)));
    new_ids.push_back(detail::ids_of(keys.back()));
  }
  io::Column<Index> old(size * arrays.size());
  const detail::Key original = id_key(staging.put(old));
  const Index count = device.run(detail::RenumberJob{
      detail::key_set(keys, size, Order::ascending), detail::span_of(std::as_const(new_ids)),
      detail::ids_of(original), static_cast<Index>(old.size())});
  for (std::size_t i = 0; i < arrays.size(); ++i) staging.fetch(keys[i].column, *arrays[i], size);
  staging.fetch(original.column, old, count);
  return old;
}

}  // namespace

OldIds renumber(const Device& device, io::Graph& graph) {
  OldIds old;
  if (!graph.names.empty()) return old;
  if (graph.num_rows == graph.num_cols) {
    old.rows = renumber_together(device, {&graph.rows, &graph.cols});
  } else {
    old.rows = renumber_together(device, {&graph.rows});
    old.cols = renumber_together(device, {&graph.cols});
  }
  graph.num_rows = static_cast<Index>(old.rows.size());
  graph.num_cols = old.cols.empty() ? graph.num_rows : static_cast<Index>(old.cols.size());
  old.base = std::exchange(graph.id_base, 0);
  return old;
}

void write_map(const OldIds& old, const io::Graph& graph, io::Format format,
               const std::string& path) {
  detail::files::OutputFile out(path);
  const std::size_t base = format == io::Format::matrix_market ? 1 : 0;
  std::string lines;
  const auto add = [&](std::size_t id, std::string_view was, const char* ending) {
    lines.append(std::to_string(id + base)).append(" ");
    detail::files::append_field({was}, lines);
    lines += ending;
    if (lines.size() > 1 << 16) out.write(std::exchange(lines, {}));
  };
  for (std::size_t id = 0; id < graph.names.size(); ++id) add(id, graph.names[id], "\n");
  for (std::size_t id = 0; id < old.rows.size(); ++id) {
    add(id, std::to_string(old.rows[id] + old.base), old.cols.empty() ? "\n" : " row\n");
  }
  for (std::size_t id = 0; id < old.cols.size(); ++id) {
    add(id, std::to_string(old.cols[id] + old.base), " col\n");
  }
  out.write(lines);
  out.commit();
}

}  // namespace zipstride::tool
