// What takes a stretch of entries in top_k. Each back end has its own Team, and Teams to run them.
#pragma once

#include "../data/key.hpp"
#include "../runtime/scratch.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Keeps the entries above a score, and the first `ties` that have it. Scores are ordinals.
struct Cut {
  Word score;
  Index ties;
};

template <class Backend>
struct Team;
template <class Backend>
class Teams;

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
