#include <malloc.h>

#include <csignal>
#include <cstdio>

#include "commands.hpp"

namespace zipstride::tool {
namespace {

void run(Options options, Console& console) {
  // Large blocks go back to the system when they are freed, so that the resident size follows.
  ::mallopt(M_MMAP_THRESHOLD, 1 << 20);
  if (options.command == Command::info) options.backend = Backend::host;
  const Index limit =
      options.max_memory.value_or(std::max(available_memory() / 5 * 4, least_max_memory));
  options.max_memory = limit;
  Budget(limit, INT64_MAX).apply(options);
  const Device device(options);
  const Budget budget(limit, device.free_bytes());
  budget.apply(options);
  try {
    options.command == Command::info ? describe_file(options, device, budget, console)
                                     : sort_file(options, device, budget, {}, console);
  } catch (const files::TooManyVertices& error) {
    stop(error.what(), ": it takes about ", error.bytes >> 20, "M, and --max-memory ",
         (budget.max_memory_for(error.bytes) >> 20) + 1, "M would do");
  }
}

}  // namespace
}  // namespace zipstride::tool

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
    if (line.options->command == Command::bench) return run_bench(*line.options, console);
    run(*line.options, console);
    return 0;
  } catch (const std::exception& error) {
    console.say(describe(error));
    return 1;
  }
}
