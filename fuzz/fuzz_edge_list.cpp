// The last byte picks the options. Whatever is read gives one output line per edge.
#include "../src/io/formats/edge_list.hpp"
#include "check.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace fuzz;
  if (size == 0) return 0;
  const unsigned choice = data[size - 1];
  io::ReadOptions options;
  options.parse_weights = (choice & 1) != 0;
  options.allow_names = (choice & 2) != 0;
  options.skip_lines = choice >> 2 & 1;
  if ((choice >> 4 & 3) == 1) options.columns = {"3", "1", "2"};
  if ((choice >> 4 & 3) == 2) options.columns = {"a", "b"};
  try {
    const io::Graph graph = files::read_edge_list(as_text(data, size - 1), options, {});
    checked_lines(graph, io::Format::edges);
    require(graph.names.empty() || static_cast<std::size_t>(graph.num_rows) == graph.names.size());
  } catch (const io::FileError&) {
    return 0;
  }
  return 0;
}
