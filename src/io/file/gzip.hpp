// gzip, through zlib: libarchive's reader does not compare the checksums.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "source.hpp"

namespace zipstride::detail::files {

SourcePtr gunzip(SourcePtr source);

std::uint32_t checksum(std::string_view bytes);
// The checksum of two runs of bytes, the second of `size`, one after the other.
std::uint32_t join_checksums(std::uint32_t first, std::uint32_t second, Index size);

// A file of one member, so that any cut shows, is the header, parts, and the trailer.
inline constexpr std::string_view gzip_header{"\x1f\x8b\x08\0\0\0\0\0\0\x03", 10};
void append_gzip_part(std::string_view bytes, std::string& out);  // Of less than 1 GiB.
std::string gzip_trailer(std::uint32_t sum, Index size);

}  // namespace zipstride::detail::files
