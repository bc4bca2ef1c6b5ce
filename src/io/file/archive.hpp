// tar, zip, bzip2, xz and zstd, through libarchive.
#pragma once

#include <string>
#include <vector>

#include "source.hpp"

namespace zipstride::detail::files {

enum class Packing { compressed, tar, zip };

// The names of the files in a tar or zip archive. Refuses a list of over `most_bytes`.
std::vector<std::string> list_members(const SourcePtr& source, Packing packing, Index most_bytes);

// File number `index` of that list. Compressed data has one.
SourcePtr open_member(SourcePtr source, Packing packing, Index index);

}  // namespace zipstride::detail::files
