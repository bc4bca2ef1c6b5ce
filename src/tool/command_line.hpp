// What the user asked for.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <zipstride/io.hpp>

namespace zipstride::tool {

enum class Command { sort, info, bench };
enum class Backend { automatic, cuda, host };
enum class Merge { sum, min, max, mean, first, last };

struct Options {
  Command command = Command::sort;
  std::string input;
  io::ReadOptions reading;

  std::string output = "-";
  std::optional<io::Format> format;  // If neither --to nor the output's name gives it, the input's.
  Backend backend = Backend::automatic;
  std::optional<std::size_t> memory_limit;
  bool by_column = false;
  bool transpose = false;
  bool no_self_loops = false;
  bool symmetrize = false;
  std::optional<Merge> merge;
  bool renumber = false;
  std::string map;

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
