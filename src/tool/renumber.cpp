#include "renumber.hpp"

#include <utility>
#include <zipstride/renumber.hpp>
#include <zipstride/sort.hpp>

#include "../io/file/unite.hpp"
#include "../io/text/fields.hpp"
#include "../io/text/text_writer.hpp"
#include "console.hpp"
#include "staging.hpp"

namespace zipstride::tool {
namespace {

using detail::files::Team;

// Renumbers arrays that share one id space, and returns the old ids.
io::Column<Index> renumber_together(const Device& device, const Team& team,
                                    const std::vector<io::Column<Index>*>& arrays) {
  const Index size = length_of(*arrays[0]);
  io::Column<Index> old(size * arrays.size());
  device.run([&](const auto& exec) {
    Staging staging(exec);
    typename decltype(staging)::Views ids;
    for (io::Column<Index>* array : arrays) ids.push_back(staging.put(*array));
    const auto original = staging.put(old);
    const Index count = zipstride::renumber(exec, ids, ids, original);
    for (std::size_t i = 0; i < arrays.size(); ++i) staging.fetch(ids[i], *arrays[i], size);
    staging.fetch(original, old, count);
  });
  if (team.size > 1) {
    const std::vector<Index> places = detail::files::unite(old, team);
    for (io::Column<Index>* array : arrays) {
      for (Index& id : *array) id = places[id];
    }
  }
  return old;
}

}  // namespace

void renumber(const Device& device, const Team& team, io::Graph& graph, OldIds& old) {
  if (old.bipartite) {
    old.rows = renumber_together(device, team, {&graph.rows});
    old.cols = renumber_together(device, team, {&graph.cols});
  } else {
    old.rows = renumber_together(device, team, {&graph.rows, &graph.cols});
  }
  graph.num_rows = team.sum(static_cast<Index>(old.rows.size()));
  graph.num_cols = old.bipartite ? team.sum(static_cast<Index>(old.cols.size())) : graph.num_rows;
}

void VertexTable::add(const Device& device, const io::Graph& piece, bool bipartite) {
  old.bipartite = bipartite;
  const auto estimate = [&](const io::Column<Index>& ids, int side) {
    for (const Index id : ids)
      sample_->add(2 * static_cast<detail::Word>(id) + side,
                   2 * sizeof id);  // NOLINT(bugprone-unchecked-optional-access)
  };
  for (const int side : {0, 1}) {
    const io::Column<Index>& given = side == 0 ? piece.rows : piece.cols;
    if (!sample_) {
      io::Column<Index> ids = given;
      device.run([&](const auto& exec) {
        Staging staging(exec);
        const auto column = staging.put(ids);
        sort(exec, column);
        staging.fetch(column, ids, length_of(ids));
      });
      io::Column<Index>& table = bipartite && side == 1 ? old.cols : old.rows;
      const auto distinct = std::unique(ids.begin(), ids.end());
      io::Column<Index> both(table.size() + (distinct - ids.begin()));
      both.erase(std::set_union(table.begin(), table.end(), ids.begin(), distinct, both.begin()),
                 both.end());
      table.swap(both);
      if (bytes() <= most_bytes_) continue;
      sample_.emplace();
      estimate(std::exchange(old.rows, {}), 0);
      estimate(std::exchange(old.cols, {}), 1);
    }
    estimate(given, bipartite ? side : 0);
  }
}

void VertexTable::finish(io::Graph& outline) {
  if (sample_) throw files::TooManyVertices(sample_->bytes());
  outline.num_rows = length_of(old.rows);
  outline.num_cols = length_of(old.bipartite ? old.cols : old.rows);
}

void VertexTable::renumber(io::Graph& batch, int threads) const {
  // Many searches take each step together, so that their cache misses overlap.
  constexpr Index group = 32, task = 1 << 14;
  const Index size = length_of(batch.rows);
  files::parallel_for(2 * detail::ceil_div(size, task), threads, [&](Index t) {
    const io::Column<Index>& table = old.bipartite && t % 2 == 1 ? old.cols : old.rows;
    Index* const ids = (t % 2 == 0 ? batch.rows : batch.cols).data();
    for (Index first = t / 2 * task; first < std::min(size, (t / 2 + 1) * task); first += group) {
      const Index count = std::min(group, size - first);
      Index places[group] = {};
      for (Index left = length_of(table); left > 1; left -= left / 2) {
        for (Index i = 0; i < count; ++i)
          places[i] += table[places[i] + left / 2] <= ids[first + i] ? left / 2 : 0;
      }
      std::copy_n(places, count, ids + first);
    }
  });
}

void write_map(const OldIds& old, const files::Reading& reading, int first_id,
               const Options& options, files::OutputFile& out) {
  const Team& team = out.team();
  const io::Format format = io::format_from_extension(options.map).value_or(io::Format::edges);
  files::WriteRequest request;
  request.formulas = options.formulas;
  request.spelled = options.reading.spelled;
  std::string lines;
  const auto add_line = [&](std::string_view id, std::string_view vertex, std::string_view side) {
    files::Fields cells{{id}, {vertex}, {side}};
    if (!old.bipartite) cells.pop_back();
    if (files::is_table(format)) return files::append_row(cells, format, request, lines);
    const std::size_t start = lines.size();
    for (const files::Field& cell : cells) {
      files::append_field(cell, lines);
      lines += &cell == &cells.back() ? '\n' : ' ';
    }
    std::replace(lines.begin() + static_cast<Index>(start), lines.end(), '\0', '\n');
  };
  if (files::is_table(format) && team.leads()) add_line("new", "old", "side");
  const auto write = [&](const auto& vertices, const char* side, const auto& spell) {
    Index id = team.sum_before(length_of(vertices)) + first_id;
    for (const auto& vertex : vertices) {
      add_line(std::to_string(id++), spell(vertex), side);
      if (team.size == 1 && lines.size() > 1 << 16) out.write(std::exchange(lines, {}));
    }
    out.write(std::exchange(lines, {}));
  };
  const auto name = [](std::string_view text) { return text; };
  const auto number = [&](Index id) { return std::to_string(id + old.base); };
  write(reading.graph.names, "row", name);
  write(reading.col_names, "col", name);
  write(old.rows, "row", number);
  write(old.cols, "col", number);
}

}  // namespace zipstride::tool
