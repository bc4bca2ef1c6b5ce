// The last byte picks the options. The window's size does not matter, and a table that is written
// has as many edges.
#include "check.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace fuzz;
  if (size == 0) return 0;
  const unsigned choice = data[size - 1];
  files::ReadRequest request;
  request.parse_weights = (choice & 1) != 0;
  request.allow_names = (choice & 2) != 0;
  request.skip_lines = choice >> 2 & 1;
  request.keep_names = (choice & 8) != 0;
  if ((choice >> 4 & 3) == 1) request.columns = {"3", "1", "2"};
  if ((choice >> 4 & 3) == 2) request.columns = {"a", "b"};
  if ((choice >> 4 & 3) == 3) request.header = choice >> 7 != 0;
  const bool table = (choice & 64) != 0;
  if (table) request.cells = files::ReadRequest::Cells::to_table;
  const auto reading = read(as_text(data, size - 1), "in", request);
  request.window_bytes = 20;
  const auto in_windows = read(as_text(data, size - 1), "in", request);
  require(reading.has_value() == in_windows.has_value());
  if (!reading || !in_windows || !reading->dialect) return 0;

  const io::Format format = table ? io::Format::csv : io::Format::edges;
  const std::string text = written(*reading, format);
  require(text == written(*in_windows, format));
  const Index entries = files::length_of(reading->graph.rows);
  if (!table) require(std::count(text.begin(), text.end(), '\n') == entries);
  if (!table || reading->graph.headings[0].place > 0 || reading->graph.headings[1].place != 1)
    return 0;

  files::ReadRequest again;
  again.cells = request.cells;
  again.parse_weights = false;
  again.separator = ",";
  again.header = false;
  again.ids = io::IdKind::text;
  again.columns = {"1", "2"};
  const std::size_t header = text.find('\n');
  if (text.find('"') < header) return 0;
  const auto copy = read("a,b" + text.substr(header), "in", again);
  require(copy && files::length_of(copy->graph.rows) == entries + 1);
  return 0;
}
