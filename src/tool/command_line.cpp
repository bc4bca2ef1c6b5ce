#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <map>
#include <sstream>
#include <zipstride/version.hpp>

namespace zipstride::tool {
namespace {

constexpr const char* sort_examples = R"(Examples:
  zipstride sort graph.mtx -o sorted.mtx
  zipstride sort votes.txt.gz --to edges | head
  zipstride sort calls.csv --columns caller,callee,minutes --coalesce sum -o calls.npz
  zipstride sort names.tsv --renumber --map ids.txt --symmetrize --no-self-loops -o edges.npy)";

constexpr const char* info_examples = R"(Examples:
  zipstride info graph.mtx
  zipstride info edges.csv --json)";

constexpr const char* mpi_examples = R"(Examples:
  mpirun -n 4 zipstride-mpi sort graph.mtx -o sorted.mtx
  mpirun -n 4 zipstride-mpi sort edges.txt --coalesce sum --to csr -o matrix.npz)";

// An option that takes one of a few words.
template <class Target, class Value>
void add_choice(CLI::App& command, const std::string& name, Target& target,
                const std::vector<std::pair<std::string, Value>>& choices, const char* help) {
  std::vector<std::string> words;
  std::string list;
  for (const auto& choice : choices) {
    words.push_back(choice.first);
    list.append(list.empty() ? "" : "|").append(choice.first);
  }
  const auto choose = [&target, choices](const std::string& word) {
    for (const auto& [choice, value] : choices) {
      if (choice == word) target = value;
    }
  };
  command.add_option_function<std::string>(name, choose, help)
      ->check(CLI::IsMember(words).description(""))
      ->type_name(list);
}

void add_threads(CLI::App& command, Options& options) {
  command.add_option("--threads", options.reading.threads, "Host threads (default: all cores)")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
}

void add_backend(CLI::App& command, Options& options) {
  add_choice<Backend, Backend>(
      command, "--backend", options.backend,
      {{"auto", Backend::automatic}, {"cuda", Backend::cuda}, {"host", Backend::host}},
      "Where to sort (default: on the GPU if there is one)");
}

void add_input_options(CLI::App& command, Options& options) {
  command
      .add_option("IN", options.input, "Matrix Market, an edge list or .npy; - is standard input")
      ->required()
      ->type_name("FILE");
  command
      .add_option("--columns", options.reading.columns,
                  "Source, target and weight of an edge list, by header name or number from 1")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B[,W]");
  command.add_option("--skip-lines", options.reading.skip_lines, "Drop the first N lines")
      ->check(CLI::Range(Index{0}, Index{1} << 40).description(""))
      ->type_name("N");
  add_threads(command, options);
}

void add_sort_options(CLI::App& sort, Options& options, bool distributed) {
  sort.add_option("-o,--output", options.output,
                  distributed ? "The one file that all ranks write; may be IN"
                              : "Where to write (default: standard output); may be IN")
      ->required(distributed)
      ->type_name("OUT");
  add_choice<std::optional<io::Format>, io::Format>(
      sort, "--to", options.format,
      {{"mtx", io::Format::matrix_market},
       {"edges", io::Format::edges},
       {"npy", io::Format::npy},
       {"csr", io::Format::csr}},
      "Output format (default: by OUT's extension, else as IN)");
  add_choice<bool, bool>(sort, "--by", options.by_column, {{"row", false}, {"col", true}},
                         "Order by (row, col), the default, or by (col, row)");
  add_choice<std::optional<Merge>, Merge>(sort, "--coalesce", options.merge,
                                          {{"sum", Merge::sum},
                                           {"min", Merge::min},
                                           {"max", Merge::max},
                                           {"mean", Merge::mean},
                                           {"first", Merge::first},
                                           {"last", Merge::last}},
                                          "Merge duplicate entries");
  sort.add_flag("--symmetrize", options.symmetrize,
                "Add each edge's reverse, and merge duplicates (default: first)");
  sort.add_flag("--no-self-loops", options.no_self_loops, "Drop the entries on the diagonal");
  sort.add_flag("--transpose", options.transpose, "Exchange rows and columns");
  CLI::Option* const renumber = sort.add_flag("--renumber", options.renumber,
                                              "Number the ids or names that occur, without gaps");
  sort.add_option("--map", options.map, "Write 'new old' for each renumbered vertex")
      ->needs(renumber)
      ->type_name("FILE");
  add_backend(sort, options);
  sort.add_option_function<std::size_t>(
          "--memory-limit", [&options](std::size_t bytes) { options.memory_limit = bytes; },
          "Most working memory beyond the entries themselves, such as 512M")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->type_name("SIZE");
}

bool same_path(const std::string& a, const std::string& b) {
  const auto resolved = [](const std::string& path) {
    std::error_code unreadable;  // Reported when the file is opened.
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unreadable),
                                             unreadable);
  };
  return a == b || resolved(a) == resolved(b);
}

// Fills in what follows from the options given, and refuses those that conflict.
void complete(Options& options) {
  options.reading.allow_names = options.renumber;
  if (!options.format) options.format = io::format_from_extension(options.output);
  if (options.symmetrize && !options.merge) options.merge = Merge::first;
  // Further columns stay text, and so unchanged, unless they are needed as numbers.
  options.reading.parse_weights =
      options.format == io::Format::matrix_market || options.format == io::Format::csr ||
      (options.merge && options.merge != Merge::first && options.merge != Merge::last);

  if (options.format == io::Format::csr && options.by_column) {
    throw CLI::ValidationError(
        "CSR is ordered by row; for CSC arrays use --transpose, not --by col");
  }
  if (!options.map.empty() && (same_path(options.map, options.output) ||
                               (options.input != "-" && same_path(options.map, options.input)))) {
    throw CLI::ValidationError("--map needs a file of its own, other than IN and OUT");
  }
}

}  // namespace

CommandLine parse_command_line(int argc, const char* const* argv, bool distributed) {
  Options options;
  CLI::App app("Sorts, merges and converts graph files.",
               distributed ? "zipstride-mpi" : "zipstride");
  app.require_subcommand(1);
  app.set_version_flag("--version", std::to_string(ZIPSTRIDE_VERSION_MAJOR) + "." +
                                        std::to_string(ZIPSTRIDE_VERSION_MINOR) + "." +
                                        std::to_string(ZIPSTRIDE_VERSION_PATCH));
  app.footer(distributed
                 ? mpi_examples
                 : std::string(sort_examples) + "\n  zipstride info graph.mtx\n  zipstride bench");
  app.get_formatter()->column_width(32);

  CLI::App& sort = *app.add_subcommand("sort", "Sort the entries of a graph or sparse matrix");
  add_input_options(sort, options);
  add_sort_options(sort, options, distributed);
  sort.footer(distributed ? mpi_examples : sort_examples);
  if (!distributed) {
    CLI::App& info = *app.add_subcommand("info", "Describe a graph or sparse matrix");
    add_input_options(info, options);
    info.add_flag("--renumber", options.renumber, "Accept names, and close the gaps between ids");
    info.add_flag("--json", options.json, "Print JSON");
    info.footer(info_examples);
    info.callback([&options] { options.command = Command::info; });

    CLI::App& bench = *app.add_subcommand("bench", "Check and time the sort on this machine");
    add_backend(bench, options);
    add_threads(bench, options);
    bench.add_flag("--quick", options.quick, "Fewer and smaller graphs");
    bench.add_flag("--json", options.json, "Print JSON");
    bench.footer("Examples:\n  zipstride bench\n  zipstride bench --quick --json");
    bench.callback([&options] { options.command = Command::bench; });
  }

  try {
    app.parse(argc, argv);
    complete(options);
    return {options, "", 0};
  } catch (const CLI::ParseError& error) {
    if (argc == 1) return {std::nullopt, app.help(), 2};
    std::ostringstream text;
    const bool failed = app.exit(error, text, text) != 0;
    return {std::nullopt, failed ? app.get_name() + ": " + text.str() : text.str(), failed ? 2 : 0};
  }
}

}  // namespace zipstride::tool
