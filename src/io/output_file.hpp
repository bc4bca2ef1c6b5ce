// A file that appears whole or not at all.
#pragma once

#include <string>
#include <string_view>

struct gzFile_s;

namespace zipstride::detail::files {

// Writes to a temporary file beside `path`, which `commit` renames. Standard output ("-"), pipes
// and devices cannot be replaced, and are written directly. A path that ends in .gz is gzipped.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  void open();
  void open_temporary();
  void discard() noexcept;
  void check(bool success) const;

  std::string path_;       // As the caller gave it.
  std::string target_;     // With links resolved; empty when writing directly.
  std::string temporary_;  // The name that the temporary file has, or will get.
  bool temporary_exists_ = false;
  bool replaces_ = false;
  int descriptor_ = -1;
  gzFile_s* gzip_ = nullptr;
};

}  // namespace zipstride::detail::files
