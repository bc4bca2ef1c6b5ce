#include "npz.hpp"

#include <zlib.h>

#include <algorithm>
#include <numeric>

#include "../../include/detail/fail.hpp"
#include "chunks.hpp"
#include "errors.hpp"
#include "npy.hpp"
#include "output_file.hpp"

namespace zipstride::detail::files {
namespace {

// Little-endian fields, each given as {value, bytes}.
std::string record(std::initializer_list<std::pair<std::uint64_t, int>> fields) {
  std::string bytes;
  for (const auto& [value, width] : fields) {
    for (int i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i) & 255);
  }
  return bytes;
}

// Uncompressed members, always with Zip64 sizes, so that large archives take no other path.
class Archive {
 public:
  explicit Archive(OutputFile& out) : out_(out) {}

  void add(const std::string& array, std::string_view type, const std::string& shape,
           std::string_view data) {
    const std::string name = array + ".npy";
    const std::string header = npy_header(type, shape, false);
    const std::uint64_t size = header.size() + data.size();
    const std::string common = record({{version, 2},
                                       {0, 2},     // Flags.
                                       {0, 2},     // Stored as it is.
                                       {0, 2},     // A fixed time and date keep the
                                       {0x21, 2},  // output reproducible.
                                       {checksum(checksum(0, header), data), 4},
                                       {in_zip64, 4},
                                       {in_zip64, 4},
                                       {name.size(), 2}});
    directory_ += record({{0x02014b50, 4}, {version, 2}}) + common +
                  record({{28, 2}, {0, 2}, {0, 2}, {0, 2}, {0, 4}, {in_zip64, 4}}) + name +
                  record({{1, 2}, {24, 2}, {size, 8}, {size, 8}, {written_, 8}});
    write(record({{0x04034b50, 4}}) + common + record({{20, 2}}) + name +
          record({{1, 2}, {16, 2}, {size, 8}, {size, 8}}) + header);
    write(data);
    ++members_;
  }

  template <class Vector>
  void add(const std::string& array, std::string_view type, const Vector& vector) {
    add(array, type, concat("(", vector.size(), ",)"), bytes_of(vector));
  }

  void finish() {
    const std::uint64_t start = written_;
    const std::uint64_t size = directory_.size();
    write(directory_);
    write(record({{0x06064b50, 4}, {44, 8}, {version, 2}, {version, 2}, {0, 8}}) +
          record({{members_, 8}, {members_, 8}, {size, 8}, {start, 8}}) +
          record({{0x07064b50, 4}, {0, 4}, {start + size, 8}, {1, 4}}) +
          record({{0x06054b50, 4}, {0, 4}, {members_, 2}, {members_, 2}}) +
          record({{size, 4}, {std::min(start, in_zip64), 4}, {0, 2}}));
  }

 private:
  static constexpr std::uint64_t version = 45;
  static constexpr std::uint64_t in_zip64 = 0xffffffff;

  static uLong checksum(uLong so_far, std::string_view bytes) {
    if (bytes.empty()) return so_far;  // zlib would start again on a null pointer.
    return crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }

  void write(std::string_view bytes) {
    out_.write(bytes);
    written_ += bytes.size();
  }

  OutputFile& out_;
  std::string directory_;
  std::uint64_t written_ = 0;
  std::uint64_t members_ = 0;
};

io::Column<Index> row_offsets(const io::Graph& graph) {
  // One offset per row is the format, but one stray id must not fill the memory and the disk.
  const auto entries = static_cast<Index>(graph.rows.size());
  if (graph.num_rows > (Index{1} << 26) + 64 * entries) {
    fail<InvalidArgument>("io::write", "CSR needs an offset for each of ", graph.num_rows,
                          " rows, though there are only ", entries,
                          " entries; --renumber closes the gaps between ids");
  }
  if (!std::is_sorted(graph.rows.begin(), graph.rows.end())) {
    fail<InvalidArgument>("io::write", "CSR needs entries that are sorted by row");
  }
  io::Column<Index> offsets(graph.num_rows + 1, 0);
  for (const Index row : graph.rows) ++offsets[row + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

}  // namespace

void write_csr_archive(const io::Graph& graph, OutputFile& out) {
  Archive archive(out);
  archive.add("indptr", "i8", row_offsets(graph));
  archive.add("indices", "i8", graph.cols);
  constexpr const char* types[] = {"", "i8", "u8", "f8", "c16"};
  visit_values(graph.values, [&](const auto& values) {
    archive.add("data", types[graph.values.index()], values);
  });
  if (graph.values.index() == 0) {
    archive.add("data", "f8", io::Column<double>(graph.cols.size(), 1.0));
  }
  archive.add("shape", "i8", std::vector<Index>{graph.num_rows, graph.num_cols});
  archive.add("format", "S3", "()", "csr");
  archive.finish();
}

}  // namespace zipstride::detail::files
