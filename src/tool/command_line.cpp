#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <map>
#include <sstream>
#include <zipstride/version.hpp>

#include "../io/file/strings.hpp"
#include "../io/text/numbers.hpp"
#include "budget.hpp"

namespace zipstride::tool {
namespace {

constexpr const char* sort_examples = R"(Examples:
  zipstride sort graph.mtx -o sorted.mtx
  zipstride sort votes.txt.gz --to edges | head
  zipstride sort calls.csv --columns caller,callee,minutes --coalesce sum -o calls.npz
  zipstride sort payments.csv --coalesce amount:sum,time:max -o totals.csv
  zipstride sort huge.txt.zst --max-memory 2G --temp-dir /scratch -o sorted.txt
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

void add_dialect_options(CLI::App& command, files::ReadRequest& reading) {
  const auto separate = [&reading](const std::string& word) {
    reading.separator = word == "tab" || word == "\\t" ? "\t"
                        : word == "space"              ? " "
                        : word == "comma"              ? ","
                                                       : word;
    if (word.empty()) throw CLI::ValidationError("--separator is empty; for blanks, write 'space'");
  };
  command
      .add_option_function<std::string>("--separator", separate,
                                        "Between fields, such as ';', tab or space")
      ->type_name("TEXT");
  command
      .add_flag_callback(
          "--header", [&reading] { reading.header = true; }, "A row of names precedes the edges")
      ->excludes(command.add_flag_callback(
          "--no-header", [&reading] { reading.header = false; }, "The first row is an edge"));
  command
      .add_flag_callback(
          "--comments", [&reading] { reading.comments = true; },
          "Every line that starts with # or % is a comment")
      ->excludes(command.add_flag_callback(
          "--no-comments", [&reading] { reading.comments = false; }, "Such lines are edges"));
  add_choice<io::IdKind, io::IdKind>(command, "--ids", reading.ids,
                                     {{"integer", io::IdKind::integer}, {"text", io::IdKind::text}},
                                     "Whether 007 is the number 7, or a name");
}

std::pair<Index, Index> parse_shape(const std::string& text) {
  const std::size_t comma = text.find(',');
  const auto rows = files::parse_int64(text.substr(0, comma)),
             cols = files::parse_int64(text.substr(comma + 1));
  if (!rows || !cols || *rows < 0 || *cols < 0)
    throw CLI::ValidationError("--shape takes N or R,C, not " + files::excerpt(text));
  return {*rows, *cols};
}

void add_memory_options(CLI::App& command, Options& options, bool distributed) {
  const auto bound = [&options](Index bytes) {
    if (bytes < least_max_memory) throw CLI::ValidationError("--max-memory must be 64M or more");
    options.max_memory = bytes;
  };
  CLI::Option* const memory =
      command
          .add_option_function<Index>(
              "--max-memory", bound,
              "Most resident memory; the rest spills (default: 80% of what is available)")
          ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
          ->type_name("SIZE");
  CLI::Option* const folder =
      command
          .add_option("--temp-dir", options.temp_dir, "Where to spill (default: TMPDIR, or /tmp)")
          ->type_name("DIR");
  for (CLI::Option* option : {memory, folder}) {
    if (distributed)
      option->description("Not for ranks")->check([](const std::string&) {
        return "ranks do not spill; add ranks, or use zipstride";
      });
  }
}

void add_input_options(CLI::App& command, Options& options, bool distributed) {
  command
      .add_option("IN", options.input,
                  "Matrix Market, a table of edges, DIMACS, .npy or .npz; - is standard input")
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
  add_dialect_options(command, options.reading);
  command.add_option("--member", options.reading.member, "The file to read from an archive")
      ->type_name("NAME");
  command.add_flag("--bipartite", options.reading.bipartite,
                   "Sources and targets are different vertices");
  add_choice<std::optional<int>, int>(command, "--first-id", options.first_id, {{"0", 0}, {"1", 1}},
                                      "The first vertex's id in edge lists");
  command
      .add_option_function<std::string>(
          "--shape", [&options](const std::string& text) { options.shape = parse_shape(text); },
          "The number of vertices, or of rows and columns")
      ->type_name("N|R,C");
  add_memory_options(command, options, distributed);
  add_threads(command, options);
}

void parse_reducers(const std::string& list, Options& options) {
  constexpr std::string_view words[] = {"sum", "min", "max", "mean", "first", "last", "count"};
  std::istringstream items(list + ',');
  for (std::string item; std::getline(items, item, ',');) {
    const std::size_t colon = item.rfind(':');
    const auto* const word = std::find(std::begin(words), std::end(words), item.substr(colon + 1));
    if (word == std::end(words) || colon == 0) {
      throw CLI::ValidationError(
          "--coalesce takes sum, min, max, mean, first, last or count, each alone or after a "
          "column and a colon, not " +
          files::excerpt(item));
    }
    const auto reducer = static_cast<Reducer>(word - words);
    if (colon != std::string::npos) {
      options.reducers.push_back({item.substr(0, colon), reducer});
    } else if (std::exchange(options.coalesce, reducer)) {
      throw CLI::ValidationError("--coalesce takes one reducer without a column, for the weight");
    }
  }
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
       {"csv", io::Format::csv},
       {"tsv", io::Format::tsv},
       {"npy", io::Format::npy},
       {"csr", io::Format::csr}},
      "Output format (default: by OUT's extension, else as IN)");
  add_choice<bool, bool>(sort, "--by", options.by_column, {{"row", false}, {"col", true}},
                         "Order by (row, col), the default, or by (col, row)");
  sort.add_option_function<std::string>(
          "--coalesce", [&options](const std::string& list) { parse_reducers(list, options); },
          "Merge duplicates by sum, min, max, mean, first, last or count, or column by column")
      ->type_name("[COLUMN:]HOW,...");
  sort.add_flag_callback(
          "--escape-formulas", [&options] { options.formulas = io::Formulas::escape; },
          "In a table, put ' before a cell that a spreadsheet would run")
      ->excludes(sort.add_flag_callback(
          "--keep-formulas", [&options] { options.formulas = io::Formulas::keep; },
          "Write such a cell as it is"));
  sort.add_flag("--symmetrize", options.symmetrize,
                "Add each edge's reverse; duplicates that differ need --coalesce");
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

// Fills in what follows from the options given.
void complete(Options& options) {
  files::ReadRequest& reading = options.reading;
  reading.allow_names = options.renumber;
  reading.keep_names = true;
  reading.spelled = {"--columns",   "--skip-lines", "--separator",       "--header",
                     "--no-header", "--comments",   "--no-comments",     "--ids integer",
                     "--ids text",  "--renumber",   "--member",          "--renumber",
                     "--bipartite", "--to csv",     "--escape-formulas", "--keep-formulas"};
  if (!options.format) options.format = io::format_from_extension(options.output);
  const bool matrix =
      options.format == io::Format::matrix_market || options.format == io::Format::csr;
  const bool has_cells =
      options.command == Command::sort && !matrix && options.format != io::Format::npy;
  // A matrix has one column of values.
  if (!has_cells && !options.reducers.empty() && !options.coalesce) {
    reading.weight = options.reducers[0].column;
    options.coalesce = options.reducers[0].reducer;
  }
  if (!has_cells) options.reducers.clear();
  options.duplicates_must_agree =
      options.symmetrize && !options.coalesce && options.reducers.empty();
  if (!options.coalesce && (options.symmetrize || !options.reducers.empty()))
    options.coalesce = Reducer::first;
  // Further columns stay text, and so unchanged, unless they are needed as numbers.
  reading.parse_weights = options.coalesce != Reducer::count &&
                          (matrix || (options.coalesce && options.coalesce < Reducer::first));
  reading.sums_weights = options.coalesce == Reducer::sum;
  using Cells = files::ReadRequest::Cells;
  reading.cells = !has_cells ? Cells::nowhere
                  : options.format == io::Format::csv || options.format == io::Format::tsv
                      ? Cells::to_table
                      : Cells::to_lines;
  reading.weight_comes_first = reading.cells != Cells::to_table;
  reading.keeps_weight_spelling = has_cells;
  reading.mirrors_undirected = matrix && !options.symmetrize;
  reading.joins_sides = options.renumber || options.symmetrize || options.no_self_loops;
  reading.only_reorders = reading.cells == Cells::to_table && !reading.joins_sides &&
                          !options.coalesce && !options.first_id && !options.shape;
  std::error_code absent;
  reading.keeps_comments = options.replaces_input = std::filesystem::equivalent(
      options.input == "-" ? "/dev/stdin" : options.input, options.output, absent);
}

void refuse_conflicts(const Options& options) {
  const files::ReadRequest& reading = options.reading;
  if (options.symmetrize && reading.bipartite)
    throw CLI::ValidationError(
        "--symmetrize joins vertices of one kind, so it cannot go with --bipartite");
  if (options.shape && options.renumber)
    throw CLI::ValidationError("--renumber decides the shape, so it cannot go with --shape");
  if (options.formulas == io::Formulas::escape &&
      reading.cells != files::ReadRequest::Cells::to_table && options.map.empty()) {
    throw CLI::ValidationError("--escape-formulas applies to tables; add --to csv or --to tsv");
  }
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
  add_input_options(sort, options, distributed);
  add_sort_options(sort, options, distributed);
  sort.footer(distributed ? mpi_examples : sort_examples);
  if (!distributed) {
    CLI::App& info = *app.add_subcommand("info", "Describe a graph or sparse matrix");
    add_input_options(info, options, false);
    info.add_flag("--renumber", options.renumber, "Close the gaps between ids");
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
    refuse_conflicts(options);
    return {options, "", 0};
  } catch (const CLI::ParseError& error) {
    if (argc == 1) return {std::nullopt, app.help(), 2};
    std::ostringstream text;
    const bool failed = app.exit(error, text, text) != 0;
    return {std::nullopt, failed ? app.get_name() + ": " + text.str() : text.str(), failed ? 2 : 0};
  }
}

}  // namespace zipstride::tool
