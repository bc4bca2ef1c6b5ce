
// Writes what scipy.sparse.load_npz reads.
#include <algorithm>

#include "../file/gzip.hpp"
#include "formats.hpp"
#include "npy_array.hpp"

namespace zipstride::detail::files {
namespace {

// Hands this member's part of an array to `put`, in as many calls as it likes.
using Put = std::function<void(std::string_view)>;
using Produce = std::function<void(const Put& put)>;

// Uncompressed members, always with Zip64 sizes, so that large archives take no other path.
class Archive {
 public:
  explicit Archive(OutputFile& out) : out_(out) {}

  // The checksum precedes the data, so that is produced twice.
  void add(const std::string& array, std::string_view type, const std::string& shape,
           const Produce& produce) {
    const std::string name = array + ".npy";
    const std::string header = npy_header(type, shape, false);
    Index own_size = 0;
    std::uint32_t own_sum = 0;
    produce([&](std::string_view bytes) {
      own_sum = join_checksums(own_sum, checksum(bytes), length_of(bytes));
      own_size += length_of(bytes);
    });
    const std::vector<Index> sizes = out_.team().gather(own_size),
                             sums = out_.team().gather(own_sum);
    std::uint64_t size = header.size();
    std::uint32_t sum = checksum(header);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      size += sizes[i];
      sum = join_checksums(sum, sums[i], sizes[i]);
    }
    const std::string common = little_endian({{version, 2},
                                              {0, 2},     // Flags.
                                              {0, 2},     // Stored as it is.
                                              {0, 2},     // A fixed time and date keep the
                                              {0x21, 2},  // output reproducible.
                                              {sum, 4},
                                              {in_zip64, 4},
                                              {in_zip64, 4},
                                              {name.size(), 2}});
    directory_ += little_endian({{0x02014b50, 4}, {version, 2}}) + common +
                  little_endian({{28, 2}, {0, 2}, {0, 2}, {0, 2}, {0, 4}, {in_zip64, 4}}) + name +
                  little_endian({{1, 2}, {24, 2}, {size, 8}, {size, 8}, {written_, 8}});
    write(little_endian({{0x04034b50, 4}}) + common + little_endian({{20, 2}}) + name +
          little_endian({{1, 2}, {16, 2}, {size, 8}, {size, 8}}) + header);
    produce([&](std::string_view bytes) { out_.write(bytes); });
    written_ += size - header.size();
    ++members_;
  }

  // An array that every member has whole.
  void add_once(const std::string& array, std::string_view type, const std::string& shape,
                std::string_view data) {
    add(array, type, shape, [&](const Put& put) { put(out_.team().leads() ? data : ""); });
  }

  void finish() {
    const std::uint64_t start = written_;
    const std::uint64_t size = directory_.size();
    write(directory_);
    write(little_endian({{0x06064b50, 4}, {44, 8}, {version, 2}, {version, 2}, {0, 8}}) +
          little_endian({{members_, 8}, {members_, 8}, {size, 8}, {start, 8}}) +
          little_endian({{0x07064b50, 4}, {0, 4}, {start + size, 8}, {1, 4}}) +
          little_endian({{0x06054b50, 4}, {0, 4}, {members_, 2}, {members_, 2}}) +
          little_endian({{size, 4}, {std::min(start, in_zip64), 4}, {0, 2}}));
  }

 private:
  static constexpr std::uint64_t version = 45;
  static constexpr std::uint64_t in_zip64 = 0xffffffff;

  void write(std::string_view bytes) {
    out_.write_once(bytes);
    written_ += bytes.size();
  }

  OutputFile& out_;
  std::string directory_;
  std::uint64_t written_ = 0;
  std::uint64_t members_ = 0;
};

// Puts the offsets, block by block. Each member gives those up to its last row that no earlier one
// gives, in one block, since the members write together.
void put_offsets(const Batches& batches, const Team& team, const Put& put) {
  io::Column<Index> block;
  Index row = 0, before = 0;
  const auto up_to = [&](Index end, Index offset) {
    for (; row < end; ++row) {
      block.push_back(offset);
      if (team.size > 1 || block.size() < 1 << 16) continue;
      put(bytes_of(block));
      block.clear();
    }
  };
  batches.each([&](const io::Graph& batch) {
    const Index size = length_of(batch.rows);
    const std::vector<Index> ends = team.gather(size == 0 ? 0 : batch.rows.back() + 1);
    if (!team.leads()) row = *std::max_element(ends.begin(), ends.begin() + team.rank);
    before += team.sum_before(size);
    for (Index i = 0; i < size; ++i) {
      if (batch.rows[i] + 1 < row)
        fail<InvalidArgument>("io::write", "CSR needs entries that are sorted by row");
      up_to(batch.rows[i] + 1, before + i);
    }
    before += size;
  });
  if (team.rank + 1 == team.size) up_to(batches.outline.num_rows + 1, before);
  put(bytes_of(block));
}

}  // namespace

void write_csr_archive(const Batches& batches, const WriteRequest& request, OutputFile& out) {
  const io::Graph& graph = batches.outline;
  // One offset per row is the format, but one stray id must not fill the disk.
  if (graph.num_rows > (Index{1} << 26) + 64 * batches.entries) {
    fail<InvalidArgument>("io::write", "CSR needs an offset for each of ", graph.num_rows,
                          " rows, though there are only ", batches.entries, " entries; ",
                          request.spelled.renumber, " closes the gaps between ids");
  }
  Archive archive(out);
  const std::string length = concat("(", batches.entries, ",)");
  archive.add("indptr", "i8", concat("(", graph.num_rows + 1, ",)"),
              [&](const Put& put) { put_offsets(batches, out.team(), put); });
  archive.add("indices", "i8", length, [&](const Put& put) {
    batches.each([&](const io::Graph& batch) { put(bytes_of(batch.cols)); });
  });
  constexpr const char* types[] = {"f8", "i8", "u8", "f8", "c16"};
  archive.add("data", types[graph.values.index()], length, [&](const Put& put) {
    batches.each([&](const io::Graph& batch) {
      visit_values(batch.values, [&](const auto& values) { put(bytes_of(values)); });
      if (batch.values.index() == 0) put(bytes_of(io::Column<double>(batch.cols.size(), 1.0)));
    });
  });
  archive.add_once("shape", "i8", "(2,)", bytes_of(std::vector{graph.num_rows, graph.num_cols}));
  archive.add_once("format", "S3", "()", "csr");
  archive.finish();
}

}  // namespace zipstride::detail::files
