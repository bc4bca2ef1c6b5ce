// Whatever is read lies within its shape, and survives being written and read again.
#include "../src/io/formats/matrix_market.hpp"
#include "check.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace fuzz;
  io::Graph graph;
  try {
    graph = files::read_matrix_market(as_text(data, size), {}, {});
  } catch (const io::FileError&) {
    return 0;
  }
  const std::string lines = checked_lines(graph, io::Format::matrix_market);
  const auto entries = static_cast<zipstride::Index>(graph.rows.size());
  const std::string file = files::matrix_market_header(graph, entries) + lines;
  require(checked_lines(files::read_matrix_market(file, {}, {}), io::Format::matrix_market) ==
          lines);
  return 0;
}
