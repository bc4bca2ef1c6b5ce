// A file that appears whole or not at all.
#pragma once

#include <string>
#include <string_view>

#include "team.hpp"

namespace zipstride::detail::files {

// Writes to a temporary file beside `path`, which `commit` renames. Standard output ("-"), pipes
// and devices cannot be replaced, and are written directly. A path that ends in .gz is gzipped.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path, Team team = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const Team& team() const { return team_; }

  // Appends the bytes of all members, in rank order.
  void write(std::string_view bytes);

  // Appends bytes that are the same for all members.
  void write_once(std::string_view bytes) { write(team_.leads() ? bytes : std::string_view()); }

  void commit();

 private:
  void open();
  void open_temporary();
  void write_here(std::string_view bytes);
  void discard() noexcept;
  void check(bool success) const;

  Team team_;
  std::string path_;       // As the caller gave it.
  std::string target_;     // With links resolved; empty when writing directly.
  std::string temporary_;  // The name that the temporary file has, or will get.
  bool temporary_exists_ = false;
  bool replaces_ = false;
  int descriptor_ = -1;
  bool gzipped_ = false;
  Index size_ = 0;
};

}  // namespace zipstride::detail::files
