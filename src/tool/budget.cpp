#include "budget.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace zipstride::tool {
namespace {

constexpr Index mebibyte = 1 << 20;

// A sort holds the entries, and scratch of up to 1.1 times their size.
constexpr double sort_factor = 2.1;

// The number after `key` in a file of words, or with no key the first.
std::optional<Index> number_in(const std::filesystem::path& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  Index number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

Index resident_memory() { return number_in("/proc/self/status", "VmRSS:").value_or(0) << 10; }

// Buffers take shares of the limit: 1/16 for a pipe's spool, twenty windows of 1/256 for parsing,
// and 1/32 for threads. A decoder's dictionary and the longest record do not shrink.
Index work_within(Index limit, Index resident) {
  return std::max(limit - resident - limit / 16 - 20 * std::min(limit / 256, 64 * mebibyte) -
                      limit / 32 - 13 * mebibyte,
                  limit / 4);
}

}  // namespace

Index available_memory() {
  Index least = number_in("/proc/meminfo", "MemAvailable:").value_or(INT64_MAX >> 12) << 10;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool second_version = line.rfind("0::", 0) == 0;
    if (!second_version && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = second_version ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find(':', line.find(':') + 1) + 1);;
         group = group.parent_path()) {
      const std::filesystem::path folder = root / group.relative_path();
      // The page cache gives way, so only anonymous memory counts as used.
      const Index used =
          number_in(folder / "memory.stat", second_version ? "anon" : "total_rss").value_or(0);
      for (const char* limit : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
        least = std::min(least, number_in(folder / limit).value_or(INT64_MAX) - used);
      }
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

Budget::Budget(Index max_memory, Index device_bytes)
    : limit_(max_memory),
      resident_(resident_memory()),
      work_(work_within(max_memory, resident_)),
      device_bytes_(device_bytes) {}

void Budget::apply(Options& options) const {
  files::ReadRequest& reading = options.reading;
  const Index threads = detail::thread_count(reading.threads);
  if (threads > limit_ / 8 / mebibyte) reading.threads = static_cast<int>(limit_ / 8 / mebibyte);
  reading.window_bytes = std::min(limit_ / 256, std::clamp<Index>(2 * threads, 4, 64) * mebibyte);
  reading.name_bytes = table_bytes();
  const char* const standard = std::getenv("TMPDIR");
  if (options.temp_dir.empty())
    options.temp_dir = standard != nullptr && *standard != '\0' ? standard : "/tmp";
  reading.spool = {limit_ == INT64_MAX ? limit_ : limit_ / 16, options.temp_dir};
}

void Budget::apply(files::WriteRequest& request) const {
  request.buffer_bytes = std::min(request.buffer_bytes, limit_ / 16);
  request.bounded = limit_ < 4096 * mebibyte;
}

double Budget::room(Index table_bytes) const {
  return static_cast<double>(std::max(work_ - table_bytes, work_ / 4));
}

double Budget::entry_load(Index bytes, Index host_bytes, Index table_bytes) const {
  const double sorting = sort_factor * static_cast<double>(bytes);
  const double on_host = std::max(sorting, static_cast<double>(bytes + host_bytes));
  return std::max(on_host / room(table_bytes),
                  on_host / (0.9 * static_cast<double>(device_bytes_)));
}

Index Budget::max_memory_for(Index table_bytes) const {
  Index limit = limit_;
  // The size is an estimate, so it gets a tenth more.
  while (work_within(limit, resident_) / 4 * 3 < table_bytes + table_bytes / 10)
    limit += limit / 16;
  return limit;
}

}  // namespace zipstride::tool
