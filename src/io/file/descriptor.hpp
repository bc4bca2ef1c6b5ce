// An open file, and a temporary one that has no name.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <zipstride/types.hpp>

namespace zipstride::detail::files {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

  // These return -1 or false with errno set. An `offset` of -1 is the file's own position. A read
  // is short only at the end.
  Index read(char* to, Index size, Index offset) const;
  bool write(std::string_view bytes, Index offset = -1) const;

 private:
  int number_;
};

// Only its owner can read it, and it vanishes with the process, however that ends.
class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& folder);

  Index size() const { return size_; }
  void append(std::string_view bytes);
  void read(Index offset, void* to, Index size) const;

 private:
  void check(bool success) const;

  std::string folder_;
  Descriptor file_;
  Index size_ = 0;
};

}  // namespace zipstride::detail::files
