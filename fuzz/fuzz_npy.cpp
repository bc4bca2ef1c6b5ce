// Whatever is read has no more ids than the file has bytes.
#include "../src/io/formats/npy.hpp"
#include "check.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace fuzz;
  try {
    const io::Graph graph = files::read_npy(as_text(data, size), {}, {});
    checked_lines(graph, io::Format::edges);
    require(2 * graph.rows.size() <= size);
  } catch (const io::FileError&) {
    return 0;
  }
  return 0;
}
