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
  csr,            ///< SciPy's `.npz`. CSR is written; CSR, CSC and COO are read.
  csv,            ///< An RFC 4180 table. A table that is read has the format `edges`.
  tsv,            ///< The same with tabs.
};

/// A `std::vector` whose `resize` leaves new numbers uninitialised.
template <class T>
using Column = std::vector<T, detail::BulkAllocator<T>>;

/// One number per entry, or none at all.
using Values = std::variant<std::monostate, Column<std::int64_t>, Column<std::uint64_t>,
                            Column<double>, Column<std::complex<double>>>;

/// A column of a table.
struct Heading {
  std::string name;
  Index place = 0;  ///< The columns are written in ascending order of this.
};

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
  std::vector<std::string> warnings;  ///< Empty: a file is read with certainty, or refused.
  /// The file says that each edge stands for both directions. The entries are as it stores them.
  bool undirected = false;

  /// For `Format::csv` and `tsv`: the source, the target, the values, then the further columns.
  /// Those that are missing get names such as `source` and `weight`, and follow in order.
  std::vector<Heading> headings;
  bool with_header = true;  ///< Whether they are written. Not after a table that had none.
};

/// Told the fraction of the work that is done, on the calling thread.
using Progress = std::function<void(double)>;

/// What an edge list's ids are.
enum class IdKind {
  automatic,  ///< Integers, or with `ReadOptions::allow_names` names if any is not a plain integer.
  integer,    ///< Integers, however they are spelled: `007` is 7.
  text,       ///< Names, even if they are digits.
};

/// How to read. All but `threads`, `progress` and `member` concern edge lists only.
struct ReadOptions {
  /// The columns to keep, by header name or by number from 1: source, target, then any others.
  std::vector<std::string> columns;
  Index skip_lines = 0;       ///< Lines to drop from the start, comments included.
  bool parse_weights = true;  ///< Put the first further column in `values`, not in `text`.
  bool allow_names = false;   ///< Accept text vertex names, and number them in sorted order.
  int threads = 0;            ///< 0 is OpenMP's default.
  Progress progress;

  std::string separator;       ///< " " is any run of blanks. If empty, the first lines decide.
  std::optional<bool> header;  ///< Whether a row of names precedes the edges; likewise.
  IdKind ids = IdKind::automatic;
  std::string member;  ///< The file to read, of several in an archive.
  /// Whether a line that starts with `#` or `%` is a comment, even if it could be an edge.
  std::optional<bool> comments;
};

/// What becomes of a table's cell that a spreadsheet would run, such as `=1+1`.
enum class Formulas {
  refuse,  ///< Writing fails.
  escape,  ///< It gets a leading apostrophe.
  keep,    ///< It is written as it is.
};

/// How to write.
struct WriteOptions {
  int threads = 0;  ///< 0 is OpenMP's default.
  Progress progress;
  Formulas formulas = Formulas::refuse;
};

/// Reads a file, plain, compressed or archived, or standard input for "-". The contents decide the
/// format.
///
/// @throws FileError with the path, the line and the cause.
/// @throws InvalidArgument if the options are malformed.
Graph read(const std::string& path, const ReadOptions& options = {});

/// Writes `graph` to `path`, gzipped if it ends in `.gz`, or to standard output for "-".
/// A file appears whole or not at all. Only `edges`, `csv` and `tsv` hold `text`, `Format::npy`
/// holds no `values`, and no format holds `names`.
///
/// @throws FileError if writing fails; an earlier file at `path` is unchanged.
/// @throws InvalidArgument if the columns differ in length, or the format cannot express the ids.
///   `Format::csr` needs entries that are sorted by row.
void write(const Graph& graph, const std::string& path, Format format,
           const WriteOptions& options = {});

/// The format that the extension of `path` stands for, ignoring case and a final `.gz`.
std::optional<Format> format_from_extension(const std::string& path);

}  // namespace zipstride::io
