/// @file
/// Reads and writes graph files. Link `zipstride::io`. docs/formats.md describes the formats.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "../detail/interop/bulk_allocator.hpp"
#include "types.hpp"

namespace zipstride::io {

/// A file cannot be read or written, or its contents are malformed.
class FileError : public std::runtime_error {
 public:
  explicit FileError(const std::string& message, Index line = 0)
      : std::runtime_error(message), line_(line) {}

  /// The line at fault, from 1, or 0 if the fault lies in no one line.
  Index line() const noexcept { return line_; }

 private:
  Index line_;
};

/// The file formats.
enum class Format {
  matrix_market,  ///< Matrix Market, coordinate form.
  edges,          ///< Text, one edge per line.
  npy,            ///< A 2 x E or E x 2 NumPy array of ids.
  csr,            ///< An `.npz` archive for `scipy.sparse.load_npz`. Written, not read.
};

/// A `std::vector` whose `resize` leaves new numbers uninitialised.
template <class T>
using Column = std::vector<T, detail::BulkAllocator<T>>;

/// One number per entry, or none at all.
using Values = std::variant<std::monostate, Column<std::int64_t>, Column<std::uint64_t>,
                            Column<double>, Column<std::complex<double>>>;

/// The entries of a file, in the file's order. In a symmetric matrix, each is followed by its
/// mirror image.
struct Graph {
  Column<std::int64_t> rows;  ///< Row or source ids. Matrix Market's are lowered to start at 0.
  Column<std::int64_t> cols;  ///< Column or target ids.
  Values values;              ///< Matrix values, or edge weights.

  /// An edge list's further columns, if it has any: entry `i` owns the characters from
  /// `text[text_offsets[i]]` to the next newline. Move `text_offsets` as a payload.
  Column<Index> text_offsets;
  Column<char> text;

  /// As a Matrix Market file declares. Otherwise both are one more than the largest id, and the
  /// shape holds every entry only if no id is negative or `INT64_MAX`.
  Index num_rows = 0;
  Index num_cols = 0;

  std::vector<std::string> names;     ///< If the vertices have text names: the name of each id.
  int id_base = 0;                    ///< What `Format::edges` adds to ids: 1 after Matrix Market.
  Format format = Format::edges;      ///< The format that was read.
  bool npy_row_per_edge = false;      ///< Whether `Format::npy` is E x 2 rather than 2 x E.
  std::vector<std::string> warnings;  ///< What the user should know about how the file was read.
};

/// Told the fraction of the work that is done, on the calling thread.
using Progress = std::function<void(double)>;

/// How to read. All but `threads` and `progress` concern edge lists only.
struct ReadOptions {
  /// The columns to keep, by header name or by number from 1: source, target, then any others.
  std::vector<std::string> columns;
  Index skip_lines = 0;       ///< Lines to drop from the start, comments included.
  bool parse_weights = true;  ///< Put the first further column in `values`, not in `text`.
  bool allow_names = false;   ///< Accept text vertex names, and number them in sorted order.
  int threads = 0;            ///< 0 is OpenMP's default.
  Progress progress;
};

/// How to write.
struct WriteOptions {
  int threads = 0;  ///< 0 is OpenMP's default.
  Progress progress;
};

/// Reads a file, plain or gzipped, or standard input for "-". The contents decide the format.
///
/// @throws FileError with the path, the line and the cause.
/// @throws InvalidArgument if the options are malformed.
Graph read(const std::string& path, const ReadOptions& options = {});

/// Writes `graph` to `path`, gzipped if it ends in `.gz`, or to standard output for "-".
/// A file appears whole or not at all. Only `Format::edges` holds `text`, `Format::npy` holds no
/// `values`, and no format holds `names`.
///
/// @throws FileError if writing fails; an earlier file at `path` is unchanged.
/// @throws InvalidArgument if the columns differ in length, or the format cannot express the ids.
///   `Format::csr` needs entries that are sorted by row.
void write(const Graph& graph, const std::string& path, Format format,
           const WriteOptions& options = {});

/// The format that the extension of `path` stands for, ignoring case and a final `.gz`.
std::optional<Format> format_from_extension(const std::string& path);

}  // namespace zipstride::io
