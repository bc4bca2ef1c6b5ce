// Estimates the memory that a table of distinct things would take, in a fixed space of its own.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <zipstride/types.hpp>

namespace zipstride::detail::files {

// The things with the least hashes stand for all. The error is about 2%.
class DistinctSample {
 public:
  void add(std::uint64_t hash, Index bytes) {
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9;
    if (hash >= bound_) return;
    least_.emplace(hash, bytes);
    if (least_.size() <= 4096) return;
    bound_ = least_.rbegin()->first;
    least_.erase(bound_);
  }

  Index bytes() const {
    double sum = 0;
    for (const auto& [hash, size] : least_) sum += static_cast<double>(size);
    return static_cast<Index>(sum * 0x1p64 / static_cast<double>(bound_));
  }

 private:
  std::map<std::uint64_t, Index> least_;
  std::uint64_t bound_ = UINT64_MAX;
};

struct TooManyVertices : std::runtime_error {
  explicit TooManyVertices(Index needed)
      : std::runtime_error("the table of vertices does not fit in memory"), bytes(needed) {}
  Index bytes;
};

}  // namespace zipstride::detail::files
