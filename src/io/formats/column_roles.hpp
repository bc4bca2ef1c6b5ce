// What the names in a header say about their columns.
#pragma once

#include <cstddef>
#include <optional>

#include "../text/fields.hpp"

namespace zipstride::detail::files {

// The column with that role, if exactly one has it.
std::optional<std::size_t> find_source(const Fields& header);
std::optional<std::size_t> find_target(const Fields& header);
std::optional<std::size_t> find_weight(const Fields& header);

// The source and the target, if the header names both.
std::optional<std::pair<std::size_t, std::size_t>> find_ids(const Fields& header);

bool names_a_time(const Field& name);

// Whether the name is that of a weight, a time or an edge's own number.
bool names_no_vertex(const Field& name);

}  // namespace zipstride::detail::files
