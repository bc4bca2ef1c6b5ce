// The info command.
#pragma once

#include "command_line.hpp"
#include "console.hpp"

namespace zipstride::tool {

void describe_file(const Options& options, Console& console);

}  // namespace zipstride::tool
