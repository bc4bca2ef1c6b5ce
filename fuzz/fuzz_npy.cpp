// NumPy's arrays, and SciPy's archives of them. Whatever is read can be written.
#include "check.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace fuzz;
  const auto reading = read(as_text(data, size), "in.npy");
  if (!reading) return 0;
  const auto copy = read(written(*reading, io::Format::npy), "in.npy");
  require(reading->graph.rows.size() > 60'000 || (copy && copy->graph.rows == reading->graph.rows));
  return 0;
}
