// Works out, from the first lines of an edge list, where its data starts and what is where.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "../text/chunks.hpp"

namespace zipstride::detail::files {

// All that is needed to parse any range of lines. Columns count from 0.
struct EdgeLayout {
  char separator = ' ';

  // Source, target and further columns, in the order of the output.
  std::vector<std::size_t> columns{0, 1};
  // Columns from this one on follow them.
  std::size_t rest = 2;
  static constexpr std::size_t no_rest = static_cast<std::size_t>(-1);
  // Columns before this one are empty on every line.
  std::size_t margin = 0;

  bool has_further_columns = false;  // On the first line of data.
  bool has_header = false;
  std::string_view body;
  Index first_line = 1;
};

EdgeLayout detect_edge_layout(std::string_view text, const io::ReadOptions& options,
                              std::vector<std::string>& warnings);

}  // namespace zipstride::detail::files
