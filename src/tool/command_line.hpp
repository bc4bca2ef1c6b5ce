// What the user asked for.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "../io/file/request.hpp"

namespace zipstride::tool {

namespace files = detail::files;

enum class Command { sort, info, bench };
enum class Backend { automatic, cuda, host };
enum class Reducer { sum, min, max, mean, first, last, count };

struct ColumnReducer {
  std::string column;  // A header name, or a number from 1.
  Reducer reducer;
};

struct Options {
  Command command = Command::sort;
  std::string input;
  files::ReadRequest reading;
  std::optional<int> first_id;
  std::optional<std::pair<Index, Index>> shape;

  std::string output = "-";
  std::optional<io::Format> format;  // If neither --to nor the output's name gives it, the input's.
  Backend backend = Backend::automatic;
  std::optional<std::size_t> memory_limit;
  std::optional<Index> max_memory;
  std::string temp_dir;
  bool by_column = false;
  bool transpose = false;
  bool no_self_loops = false;
  bool symmetrize = false;
  std::optional<Reducer> coalesce;  // Of the weight. Other columns take the last only if this does.
  std::vector<ColumnReducer> reducers;
  bool duplicates_must_agree = false;  // No reducer was chosen, so none may be needed.
  io::Formulas formulas = io::Formulas::refuse;
  bool renumber = false;
  std::string map;

  bool replaces_input = false;

  bool json = false;
  bool quick = false;
};

// Options to run, or else the text to print and the status to exit with.
struct CommandLine {
  std::optional<Options> options;
  std::string text;
  int status = 0;
};

// With `distributed`, the command line is that of zipstride-mpi.
CommandLine parse_command_line(int argc, const char* const* argv, bool distributed);

}  // namespace zipstride::tool
