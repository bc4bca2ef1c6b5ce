// Whatever is read lies within its shape, and survives being written and read again.
#include "check.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace fuzz;
  const auto reading = read(as_text(data, size), "in.mtx");
  if (!reading || reading->graph.format != io::Format::matrix_market) return 0;
  const std::string file = written(*reading, io::Format::matrix_market);
  const auto copy = read(file, "in.mtx");
  require(copy && written(*copy, io::Format::matrix_market) == file);
  return 0;
}
