// The bytes of a file or of standard input, decompressed if need be.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace zipstride::detail::files {

class InputFile {
 public:
  explicit InputFile(const std::string& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  std::string_view bytes() const { return {data_, size_}; }

 private:
  void load(const std::string& path);
  void release() noexcept;

  char* data_ = nullptr;
  std::size_t size_ = 0;
  bool mapped_ = false;
};

}  // namespace zipstride::detail::files
