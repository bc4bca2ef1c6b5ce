#include <csignal>
#include <cstdio>

#include "commands.hpp"

int main(int argc, char** argv) {
  using namespace zipstride::tool;
  std::signal(SIGXFSZ, SIG_IGN);  // Exceeding a quota is then an error with a message.
  Console console("zipstride");
  try {
    const CommandLine line = parse_command_line(argc, argv, /*distributed=*/false);
    if (!line.options) {
      std::fputs(line.text.c_str(), line.status == 0 ? stdout : stderr);
      return line.status;
    }
    const Options& options = *line.options;
    if (options.command == Command::bench) return run_bench(options, console);
    if (options.command == Command::sort) {
      sort_file(options, Device(options), {}, {}, console);
    } else {
      describe_file(options, console);
    }
    return 0;
  } catch (const std::exception& error) {
    console.say(describe(error));
    return 1;
  }
}
