#include "../on_device.hpp"
#include "sort.hpp"

extern "C" int sort_and_check() {
  // A lambda, so that each library has its own instance of the template.
  return sort_on_device([](const auto& gpu, const auto& ids) { sort_ids(gpu, ids); });
}
