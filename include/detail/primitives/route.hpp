// Which item a copy takes, and where it puts it.
#pragma once

#include "../data/ids.hpp"

namespace zipstride::detail {

// Step i copies item sources[i] to item targets[i]. A list that is not given stands for i itself.
struct Route {
  Ids sources, targets;

  ZIPSTRIDE_HOST_DEVICE bool find(Index i, Index& source, Index& target) const {
    source = sources ? sources[i] : i;
    target = targets ? targets[i] : i;
    return true;
  }
};

}  // namespace zipstride::detail
