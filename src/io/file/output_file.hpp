// A file that appears whole or not at all.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "descriptor.hpp"
#include "team.hpp"

struct stat;

namespace zipstride::detail::files {

// Writes to a temporary file beside `path`, which `commit` renames. Standard output ("-"), other
// open descriptors, pipes and devices cannot be replaced, and are written directly. A path that
// ends in .gz is gzipped.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path, Team team = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  const Team& team() const { return team_; }

  // Appends the bytes of all members, in rank order.
  void write(std::string_view bytes);
  // Appends bytes that are the same for all members.
  void write_once(std::string_view bytes) { write(team_.leads() ? bytes : std::string_view()); }

  // Does all that may run out of space. Of several outputs, finish all before committing any.
  void finish();
  void commit();

  std::vector<std::string> warnings;

 private:
  // A name that goes with its owner.
  struct TemporaryName {
    std::string path;
    bool exists = false;
    ~TemporaryName();
  };

  bool is_nameless() const { return !target_.empty() && team_.leads() && !temporary_.exists; }
  void open_temporary();
  void inherit(const struct stat& old);
  void compress(std::string_view bytes);
  void append(std::string_view bytes);
  void check(bool success) const;

  Team team_;
  std::string path_;    // As the caller gave it.
  std::string target_;  // With links resolved; empty when writing directly.
  TemporaryName temporary_;
  Descriptor file_;
  bool replaces_ = false, finished_ = false;
  Index size_ = 0;

  bool gzipped_;
  std::string pending_;  // Parts have one size, so that the bytes do not depend on the calls.
  std::uint32_t checksum_ = 0;
  Index plain_size_ = 0;
};

}  // namespace zipstride::detail::files
