// Unwraps a file, and picks its parser.
#include <algorithm>

#include "../file/gzip.hpp"
#include "formats.hpp"

namespace zipstride::detail::files {
namespace {

using io::Format;
using namespace std::string_view_literals;

[[noreturn]] void refuse_spreadsheet(const std::string& name) {
  refuse("this is a spreadsheet; convert it with: libreoffice --headless --convert-to csv '", name,
         "'");
}

void refuse_foreign(std::string_view head, const std::string& name) {
  if (starts_with(head, "PAR1") && head.find_first_of("\0\x15"sv) != std::string_view::npos) {
    refuse("this is a Parquet file; convert it with: duckdb -c \"COPY (FROM read_parquet('", name,
           "')) TO 'edges.csv'\"");
  }
  if (starts_with(head, "\xD0\xCF\x11\xE0")) refuse_spreadsheet(name);
  if (head.size() > 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5) {
    refuse("this is a Python pickle, which may run code when it is loaded; save the graph with ",
           "numpy.save or scipy.sparse.save_npz");
  }
  const bool little =
      head.size() >= 4 && head[0] != 0 && head[1] == 0 && head[2] != 0 && head[3] == 0;
  const bool big = head.size() >= 4 && head[0] == 0 && head[1] != 0 && head[2] == 0 && head[3] != 0;
  if (starts_with(head, "\xFF\xFE") || starts_with(head, "\xFE\xFF") || little || big) {
    refuse_line(1, "this is UTF-16 text; convert it with: iconv -f UTF-16",
                little ? "LE"
                : big  ? "BE"
                       : "",
                " -t UTF-8 '", name, "'");
  }
}

std::optional<Packing> packing_of(std::string_view head) {
  const bool bzip2 = starts_with(head, "BZh") && head.size() >= 10 &&
                     (head.substr(4, 6) == "1AY&SY" || head[4] == 0x17);
  const bool zstd = starts_with(head, "\x28\xB5\x2F\xFD") ||
                    (head.size() >= 4 && head.substr(1, 3) == "\x2A\x4D\x18");
  if (bzip2 || zstd || starts_with(head, "\3757zXZ")) return Packing::compressed;
  if (starts_with(head, "PK\3\4") || starts_with(head, "PK\5\6")) return Packing::zip;
  if (head.size() >= 512 && head.substr(257, 5) == "ustar" && head.find('\0') < 512)
    return Packing::tar;
  return std::nullopt;
}

void refuse_loose_csr(const std::vector<std::string>& members) {
  const auto offsets = std::find_if(members.begin(), members.end(),
                                    [](const auto& name) { return ends_with(name, "indptr.npy"); });
  if (offsets == members.end()) return;
  refuse("the archive holds the arrays of a CSR matrix, such as ", excerpt(*offsets),
         ", but not under SciPy's names; build the matrix, and save it with scipy.sparse.save_npz");
}

Index choose_member(const std::vector<std::string>& members, const std::string& wanted,
                    const OptionNames& spelled) {
  if (members.size() == 1 && wanted.empty()) return 0;
  if (members.empty()) refuse("the archive holds no file");
  for (const bool whole : {true, false}) {
    const auto matches = [&](const std::string& name) {
      return (whole ? name : base_name(name)) == wanted;
    };
    if (std::count_if(members.begin(), members.end(), matches) == 1)
      return std::find_if(members.begin(), members.end(), matches) - members.begin();
  }
  constexpr std::size_t most = 30;
  std::string list;
  for (std::size_t i = 0; i < std::min(members.size(), most); ++i)
    list += "\n  " + printable_text(members[i]);
  refuse(wanted.empty() ? concat("the archive holds ", members.size(), " files")
                        : "no one file of the archive is named " + excerpt(wanted),
         "; choose with ", spelled.member, ":", list, members.size() > most ? "\n  ..." : "");
}

void refuse_text_options(const ReadRequest& request, const char* what) {
  const OptionNames& spelled = request.spelled;
  const char* const option = !request.columns.empty()          ? spelled.columns
                             : request.skip_lines != 0         ? spelled.skip_lines
                             : !request.separator.empty()      ? spelled.separator
                             : request.ids == io::IdKind::text ? spelled.text_ids
                             : !request.header                 ? nullptr
                             : *request.header                 ? spelled.header
                                                               : spelled.no_header;
  if (option != nullptr) refuse(option, " applies to edge lists, but this is a ", what);
}

std::string without_compression(std::string_view path) {
  std::string name = lower_case(path);
  for (const std::string_view extension : {".gz", ".bz2", ".xz", ".zst"}) {
    if (ends_with(name, extension)) return name.substr(0, name.size() - extension.size());
  }
  return name;
}

void parse(SourcePtr source, std::string_view head, const std::string& name, Collector& collector) {
  const ReadRequest& request = collector.request;
  const std::optional<Format> named = io::format_from_extension(name);
  if (starts_with(head, npy_magic) || named == Format::npy) {
    refuse_text_options(request, "NumPy array");
    return read_npy(source, collector);
  }
  if (request.team.size > 1) source = with_random_access(source, request.spool);
  const Index offset = starts_with(head, "\xEF\xBB\xBF") ? 3 : 0;  // A byte-order mark.
  // Without its banner, a matrix's size line would pass for an edge.
  if (named != Format::matrix_market && !has_matrix_banner(*source, offset))
    return read_edge_list(*source, offset, name, collector);
  refuse_text_options(request, "Matrix Market file");
  read_matrix_market(*source, offset, collector);
}

}  // namespace

void read_source(SourcePtr source, std::string name, Collector& collector) {
  const ReadRequest& request = collector.request;
  std::string wanted = request.member;
  for (int depth = 0; depth < 6; ++depth) {
    const std::string head = source->peek(512);
    const std::optional<Packing> packing = packing_of(head);
    if (starts_with(head, "\x1f\x8b")) {
      source = gunzip(source);
    } else if (packing == Packing::compressed) {
      source = open_member(source, *packing, 0);
    } else if (packing) {
      if (packing == Packing::zip) source = with_random_access(source, request.spool);
      const std::vector<std::string> members = list_members(source, *packing, request.spool.memory);
      const auto has = [&](const char* member) {
        return std::count(members.begin(), members.end(), member) != 0;
      };
      if (has("xl/workbook.xml") || (has("mimetype") && has("content.xml")))
        refuse_spreadsheet(name);
      if (wanted.empty() && packing == Packing::zip && is_sparse_archive(members)) {
        refuse_text_options(request, "sparse matrix");
        return read_npz(source, members, collector);
      }
      if (wanted.empty()) refuse_loose_csr(members);
      const Index index = choose_member(members, std::exchange(wanted, {}), request.spelled);
      source = open_member(source, *packing, index);
      name = printable_text(members[index]);
      collector.reading.in_archive = true;
    } else {
      if (!wanted.empty()) refuse(request.spelled.member, " applies to archives, but this is none");
      refuse_foreign(head, name);
      return parse(source, head, without_compression(name), collector);
    }
  }
  refuse("it is packed too many times over");
}

Reading read_graph(const std::string& path, const ReadRequest& request, Sink* sink) {
  try {
    if (path == "-" && request.team.size > 1) refuse("cannot be shared among ranks; name a file");
    Collector collector(request, sink);
    read_source(open_source(path, request.spool), path, collector);
    collector.reading.has_values = collector.reading.graph.values.index() != 0;
    return std::move(collector.reading);
  } catch (const io::FileError& error) {
    throw io::FileError(concat(path == "-" ? "standard input" : path, ": ", error.what()),
                        error.line());
  }
}

}  // namespace zipstride::detail::files

namespace zipstride::io {

Graph read(const std::string& path, const ReadOptions& options) {
  detail::files::ReadRequest request;
  static_cast<ReadOptions&>(request) = options;
  return detail::files::read_graph(path, request).graph;
}

std::optional<Format> format_from_extension(const std::string& path) {
  using detail::files::ends_with;
  std::string name = detail::files::lower_case(path);
  if (ends_with(name, ".gz")) name.resize(name.size() - 3);
  constexpr std::pair<std::string_view, Format> extensions[] = {
      {".mtx", Format::matrix_market}, {".mm", Format::matrix_market}, {".npy", Format::npy},
      {".npz", Format::csr},           {".txt", Format::edges},        {".csv", Format::csv},
      {".tsv", Format::tsv},           {".el", Format::edges},         {".edges", Format::edges},
      {".edgelist", Format::edges}};
  for (const auto& [extension, format] : extensions) {
    if (ends_with(name, extension)) return format;
  }
  return std::nullopt;
}

}  // namespace zipstride::io
