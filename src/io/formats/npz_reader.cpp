// Reads what scipy.sparse.save_npz writes.
#include <algorithm>

#include "formats.hpp"
#include "npy_array.hpp"

namespace zipstride::detail::files {
namespace {

// The row of each entry of a compressed matrix, entry after entry.
class RowWalk {
 public:
  RowWalk(NpyArray offsets, Index rows, Index entries)
      : offsets_(std::move(offsets)), rows_(rows), entries_(entries) {
    offsets_.require_elements(rows == INT64_MAX ? -1 : rows + 1);
    advance();
    if (end_ != 0) refuse("indptr starts with ", end_, ", not with 0");
  }

  Index row_of(Index entry) {
    while (end_ <= entry) advance();
    return next_ - 2;
  }

  void finish() {
    while (next_ <= rows_) advance();
    if (end_ != entries_)
      refuse("indptr ends with ", end_, ", but there are ", entries_, " entries");
  }

 private:
  void advance() {
    constexpr Index block = 1 << 13;
    if (next_ > rows_) refuse("indptr ends with ", end_, ", but there are ", entries_, " entries");
    if (next_ % block == 0) {
      block_.resize(std::min(block, rows_ + 1 - next_));
      offsets_.read_ids(next_, length_of(block_), block_.data());
    }
    if (block_[next_ % block] < end_) refuse("indptr falls at row ", next_);
    end_ = block_[next_++ % block];
  }

  NpyArray offsets_;
  Index rows_, entries_;
  Index next_ = 0, end_ = 0;
  std::vector<Index> block_;
};

}  // namespace

bool is_sparse_archive(const std::vector<std::string>& members) {
  return std::count(members.begin(), members.end(), "format.npy") != 0 &&
         std::count(members.begin(), members.end(), "shape.npy") != 0;
}

void read_npz(const SourcePtr& source, const std::vector<std::string>& members,
              Collector& collector) {
  const ReadRequest& request = collector.request;
  const auto array = [&](const std::string& name) {
    const auto found = std::find(members.begin(), members.end(), name + ".npy");
    if (found == members.end()) refuse("the sparse matrix has no array ", excerpt(name));
    return NpyArray(open_member(source, Packing::zip, found - members.begin()), request.threads);
  };
  const std::string layout = array("format").text();
  if (layout != "csr" && layout != "csc" && layout != "coo") {
    refuse("the sparse matrix is in the format ", excerpt(layout),
           "; save its tocsr(), tocsc() or tocoo()");
  }
  Index shape[2] = {};
  NpyArray extents = array("shape");
  if (extents.shape != std::vector<Index>{2})
    refuse("the sparse array is no matrix: it does not have two axes");
  extents.require_elements(2);
  extents.read_ids(0, 2, shape);
  if (shape[0] < 0 || shape[1] < 0) refuse("the sparse matrix has a negative extent");

  // Asking a member for its size reads it to its end, where its checksum is.
  NpyArray data = array("data"), minor = array(layout == "coo" ? "col" : "indices");
  const Index entries = data.shape.size() == 1 ? data.shape[0] : -1;
  data.require_elements(entries);
  minor.require_elements(entries);
  std::optional<NpyArray> major;
  std::optional<RowWalk> walk;
  if (layout == "coo") {
    major.emplace(array("row")).require_elements(entries);
  } else {
    walk.emplace(array("indptr"), shape[layout == "csc" ? 1 : 0], entries);
  }

  collector.restart(data.value_kind());
  io::Graph& graph = collector.reading.graph;
  graph.format = io::Format::csr;
  graph.num_rows = shape[0];
  graph.num_cols = shape[1];
  const Index begin = request.team.share_begin(entries, request.team.rank),
              end = request.team.share_begin(entries, request.team.rank + 1);
  for (Index first = begin, count = 0; first < end; first += count) {
    count = std::min(request.window_bytes / 32 + 1, end - first);
    const Index slot = collector.grow(
        count, 0, static_cast<double>(first + count - begin) / static_cast<double>(end - begin));
    Index *const rows = &graph.rows[slot], *const cols = &graph.cols[slot];
    data.read_values(first, count, graph.values, slot);
    minor.read_ids(first, count, layout == "csc" ? rows : cols);
    if (major) major->read_ids(first, count, rows);
    for (Index i = 0; i < count; ++i) {
      if (walk) (layout == "csc" ? cols : rows)[i] = walk->row_of(first + i);
      if (rows[i] >= 0 && rows[i] < shape[0] && cols[i] >= 0 && cols[i] < shape[1]) continue;
      refuse("entry ", first + i, " is (", rows[i], ", ", cols[i], "), outside the shape ",
             shape[0], " x ", shape[1]);
    }
  }
  if (walk) walk->finish();
}

}  // namespace zipstride::detail::files
