#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "../text/fields.hpp"

namespace zipstride::detail::files {

// NetworkX's attributes, such as {'weight': 3, 'year': 1}, around their weight.
struct Attributes {
  std::string_view weight;
  std::string others;

  explicit Attributes(std::string_view text) {
    const std::size_t key = std::min(text.find("'weight':"), text.find("\"weight\":"));
    if (key == std::string_view::npos) {
      others = text;
    } else {
      const std::size_t end = text.find_first_of(",}", key);
      weight = trim(text.substr(key + 9, end - key - 9));
      if (const std::size_t open = weight.find('('); open != std::string_view::npos)
        weight = weight.substr(open + 1, weight.size() - open - 2);  // np.float64(3.0)
      std::string_view before = trim(text.substr(0, key));
      if (text[end] == '}' && ends_with(before, ",")) before.remove_suffix(1);
      others = concat(before, text[end] == '}' || before == "{" ? "" : " ",
                      trim(text.substr(text[end] == '}' ? end : end + 1)));
    }
    if (others == "{}") others.clear();
  }
};

}  // namespace zipstride::detail::files
