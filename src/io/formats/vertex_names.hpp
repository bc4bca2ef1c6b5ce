// Numbers vertices that have text names.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "../file/distinct_sample.hpp"
#include "../file/team.hpp"

namespace zipstride::detail::files {

bool name_precedes(std::string_view a, std::string_view b);

class VertexNames {
 public:
  // A provisional id.
  Index id(std::string_view name);
  Index uses(const std::string& name) const;

  // The memory that the table takes, and will take to finish.
  Index bytes() const { return sample_ ? sample_->bytes() : bytes_; }
  // From here on, it only estimates that.
  void give_up();

  // Moves the names into `names`, in sorted order, and returns each provisional id's place there.
  // Each member of a team gets a stretch of them.
  std::vector<Index> finish(const Team& team, std::vector<std::string>& names);

 private:
  struct Vertex {
    Index id, uses;
  };

  std::unordered_map<std::string, Vertex> vertices_;
  std::string key_;
  Index bytes_ = 0;
  std::optional<DistinctSample> sample_;
};

}  // namespace zipstride::detail::files
