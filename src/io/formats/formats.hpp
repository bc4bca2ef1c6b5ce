// The readers and writers of each format, and the two that choose among them.
#pragma once

#include <functional>
#include <string>

#include "../file/archive.hpp"
#include "../file/mirror.hpp"
#include "../file/output_file.hpp"
#include "../file/reading.hpp"

namespace zipstride::detail::files {

// `io::read`. The members' entries, joined in rank order, are the file's, and so are their names.
Reading read_graph(const std::string& path, const ReadRequest& request, Sink* sink = nullptr);
// The same for bytes that are at hand. `name` stands for their path.
void read_source(SourcePtr source, std::string name, Collector& collector);

// The text starts at `offset`, after any byte-order mark.
void read_edge_list(Source& source, Index offset, std::string_view file_name, Collector& collector);
// Whether a banner stands among the comments and blank lines that the text starts with.
bool has_matrix_banner(Source& source, Index offset);
void read_matrix_market(Source& source, Index offset, Collector& collector);
void read_npy(const SourcePtr& source, Collector& collector);
// SciPy's matrices. `members` are those of the zip archive.
bool is_sparse_archive(const std::vector<std::string>& members);
void read_npz(const SourcePtr& source, const std::vector<std::string>& members,
              Collector& collector);

// A graph's entries, in one batch or in several. In a team each member has one.
struct Batches {
  using Visit = std::function<void(const io::Graph&)>;

  const io::Graph& outline;  // Its own entries do not count.
  Index entries;             // Of all members. It matters only where `counts_entries`.
  std::function<void(const Visit&)> each;
  bool repeatable = true;  // Otherwise `each` runs once, and the ids are known to suit the format.
};

// What writing `outline` as `format` needs of the batches.
inline bool counts_entries(io::Format format) {
  return format == io::Format::matrix_market || format == io::Format::npy ||
         format == io::Format::csr;
}
bool repeats_batches(const io::Graph& outline, io::Format format);

// `io::write`, without the commit.
void write_graph(const Batches& batches, io::Format format, const WriteRequest& request,
                 OutputFile& out);
// Refuses a name that promises a format which is not written.
void require_writable_name(const std::string& path);

void write_npy(const Batches& batches, OutputFile& out);
// Writes CSR as scipy.sparse.save_npz does. The ids must lie within the shape.
void write_csr_archive(const Batches& batches, const WriteRequest& request, OutputFile& out);

}  // namespace zipstride::detail::files
