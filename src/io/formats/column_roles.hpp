// What the names in a header say about their columns.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "../text/fields.hpp"

namespace zipstride::detail::files {

// The column with that role, if exactly one has it.
std::optional<std::size_t> find_source(const Fields& header);
std::optional<std::size_t> find_target(const Fields& header);
std::optional<std::size_t> find_weight(const Fields& header);

// The source and the target, if the header names both.
std::optional<std::array<std::size_t, 2>> find_ids(const Fields& header);

// The column that the caller gave by its name or by its number from 1, or all of several.
std::optional<std::size_t> column_named(const Fields& header, const std::string& name);
std::optional<std::vector<std::size_t>> find_columns(const Fields& header,
                                                     const std::vector<std::string>& names);
bool picks_by_name(const std::vector<std::string>& names);

bool names_a_time(const Field& name);

// Whether the name is that of a weight, a time or an edge's own number.
bool names_no_vertex(const Field& name);

}  // namespace zipstride::detail::files
