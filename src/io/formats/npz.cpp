
#include <zlib.h>

#include <algorithm>

#include "../../../include/detail/base/error.hpp"
#include "../file/output_file.hpp"
#include "../file/strings.hpp"
#include "../text/chunks.hpp"
#include "npy.hpp"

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

  // `data` is this member's part.
  void add(const std::string& array, std::string_view type, const std::string& shape,
           std::string_view data) {
    const std::string name = array + ".npy";
    const std::string header = npy_header(type, shape, false);
    const std::vector<Index> sizes = out_.team().gather(static_cast<Index>(data.size()));
    const std::vector<Index> sums = out_.team().gather(static_cast<Index>(checksum(data)));
    std::uint64_t size = header.size();
    uLong sum = checksum(header);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      size += sizes[i];
      sum = crc32_combine(sum, sums[i], sizes[i]);
    }
    const std::string common = record({{version, 2},
                                       {0, 2},     // Flags.
                                       {0, 2},     // Stored as it is.
                                       {0, 2},     // A fixed time and date keep the
                                       {0x21, 2},  // output reproducible.
                                       {sum, 4},
                                       {in_zip64, 4},
                                       {in_zip64, 4},
                                       {name.size(), 2}});
    directory_ += record({{0x02014b50, 4}, {version, 2}}) + common +
                  record({{28, 2}, {0, 2}, {0, 2}, {0, 2}, {0, 4}, {in_zip64, 4}}) + name +
                  record({{1, 2}, {24, 2}, {size, 8}, {size, 8}, {written_, 8}});
    write(record({{0x04034b50, 4}}) + common + record({{20, 2}}) + name +
          record({{1, 2}, {16, 2}, {size, 8}, {size, 8}}) + header);
    out_.write(data);
    written_ += size - header.size();
    ++members_;
  }

  template <class Vector>
  void add(const std::string& array, std::string_view type, const Vector& vector) {
    const Index size = out_.team().sum(static_cast<Index>(vector.size()));
    add(array, type, concat("(", size, ",)"), bytes_of(vector));
  }

  // An array that every member has whole.
  void add_once(const std::string& array, std::string_view type, const std::string& shape,
                std::string_view data) {
    add(array, type, shape, out_.team().leads() ? data : std::string_view());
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

  static uLong checksum(std::string_view bytes) {
    return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }

  void write(std::string_view bytes) {
    out_.write_once(bytes);
    written_ += bytes.size();
  }

  OutputFile& out_;
  std::string directory_;
  std::uint64_t written_ = 0;
  std::uint64_t members_ = 0;
};

// Each member gives the offsets up to its last row that no earlier member gives.
io::Column<Index> row_offsets(const io::Graph& graph, const Team& team) {
  // One offset per row is the format, but one stray id must not fill the memory and the disk.
  const auto own = static_cast<Index>(graph.rows.size());
  const Index entries = team.sum(own);
  if (graph.num_rows > (Index{1} << 26) + 64 * entries) {
    fail<InvalidArgument>("io::write", "CSR needs an offset for each of ", graph.num_rows,
                          " rows, though there are only ", entries,
                          " entries; --renumber closes the gaps between ids");
  }
  if (!std::is_sorted(graph.rows.begin(), graph.rows.end())) {
    fail<InvalidArgument>("io::write", "CSR needs entries that are sorted by row");
  }
  const std::vector<Index> ends = team.gather(own == 0 ? 0 : graph.rows.back() + 1);
  const Index begin = team.leads() ? 0 : *std::max_element(ends.begin(), ends.begin() + team.rank);
  const Index end = team.rank + 1 == team.size ? graph.num_rows + 1 : ends[team.rank];
  const Index before = team.sum_before(own);
  io::Column<Index> offsets(std::max<Index>(end - begin, 0));
  for (Index row = begin, entry = 0; row < end; ++row) {
    while (entry < own && graph.rows[entry] < row) ++entry;
    offsets[row - begin] = before + entry;
  }
  return offsets;
}

}  // namespace

void write_csr_archive(const io::Graph& graph, OutputFile& out) {
  Archive archive(out);
  archive.add("indptr", "i8", row_offsets(graph, out.team()));
  archive.add("indices", "i8", graph.cols);
  constexpr const char* types[] = {"", "i8", "u8", "f8", "c16"};
  visit_values(graph.values, [&](const auto& values) {
    archive.add("data", types[graph.values.index()], values);
  });
  if (graph.values.index() == 0) {
    archive.add("data", "f8", io::Column<double>(graph.cols.size(), 1.0));
  }
  archive.add_once("shape", "i8", "(2,)", bytes_of(std::vector{graph.num_rows, graph.num_cols}));
  archive.add_once("format", "S3", "()", "csr");
  archive.finish();
}

}  // namespace zipstride::detail::files
