// Shares --max-memory, and a GPU's free memory, out among the steps.
#pragma once

#include "command_line.hpp"

namespace zipstride::tool {

inline constexpr Index least_max_memory = 64 << 20;

// What the process may take without swapping or being killed: the least that the machine and any
// control group around the process have left.
Index available_memory();

class Budget {
 public:
  // Without a limit, as for ranks.
  Budget() = default;
  Budget(Index max_memory, Index device_bytes);

  // Sets the sizes of buffers, and no more threads than there is memory for.
  void apply(Options& options) const;
  void apply(files::WriteRequest& request) const;

  // The share of the memory that an entry takes while it is sorted, and that a byte of its text
  // does. `bytes` is its size, and `host_bytes` what steps on the host need for it beyond that.
  double entry_load(Index bytes, Index host_bytes, Index table_bytes) const;
  double text_load(Index table_bytes) const { return 2 / room(table_bytes); }

  // The most for a table of vertices, and the --max-memory that allows a given size.
  Index table_bytes() const { return work_ / 4 * 3; }
  Index max_memory_for(Index table_bytes) const;

 private:
  double room(Index table_bytes) const;

  Index limit_ = INT64_MAX, resident_ = 0, work_ = INT64_MAX;
  Index device_bytes_ = INT64_MAX;
};

}  // namespace zipstride::tool
