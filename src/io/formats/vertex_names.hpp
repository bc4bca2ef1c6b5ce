// Numbers vertices that have text names.
#pragma once

#include <string>
#include <unordered_map>
#include <zipstride/io.hpp>

#include "../file/team.hpp"
#include "../text/fields.hpp"

namespace zipstride::detail::files {

class VertexNames {
 public:
  // A provisional id. Not thread-safe.
  Index id(const Field& name);

  // Gives the final ids, in sorted order of the names, and moves the names into `graph`.
  void finish(const Team& team, io::Graph& graph);

  // The first comment that may be an edge from a name such as "#tag", or 0.
  Index doubtful_comment = 0;

 private:
  std::unordered_map<std::string, Index> ids_;
  std::string key_;
};

}  // namespace zipstride::detail::files
