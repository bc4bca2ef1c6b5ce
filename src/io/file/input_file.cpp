#include "input_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "strings.hpp"

namespace zipstride::detail::files {
namespace {

[[noreturn]] void refuse_system(int error) {
  refuse("cannot be read: ", std::generic_category().message(error));
}

// An endless line must not fill the memory before the parser gets to refuse it.
bool ends_in_overlong_line(std::string_view bytes) {
  constexpr std::size_t window = max_line_bytes + 8;  // Allows for a byte-order mark.
  return bytes.size() > window && !starts_with(bytes, npy_magic) &&
         bytes.substr(bytes.size() - window).find_last_of("\r\n") == std::string_view::npos;
}

}  // namespace

InputFile::InputFile(const std::string& path) {
  try {
    load(path);
  } catch (...) {
    release();
    throw;
  }
}

InputFile::~InputFile() { release(); }

void InputFile::release() noexcept {
  if (mapped_) {
    ::munmap(data_, size_);
  } else {
    std::free(data_);
  }
}

void InputFile::load(const std::string& path) {
  const int descriptor =
      path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) refuse_system(errno);
  // zlib passes through what is not gzip, and takes over the descriptor.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzdopen(descriptor, "rb"), gzclose);
  if (!stream) {
    ::close(descriptor);
    throw std::bad_alloc();
  }
  gzbuffer(stream.get(), 1 << 17);

  struct stat status{};
  if (::fstat(descriptor, &status) != 0) refuse_system(errno);
  if (S_ISDIR(status.st_mode)) refuse_system(EISDIR);
  if (path != "-" && S_ISREG(status.st_mode) && status.st_size > 0 && gzdirect(stream.get())) {
    void* const map = ::mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (map == MAP_FAILED) refuse_system(errno);
    data_ = static_cast<char*>(map);
    size_ = status.st_size;
    mapped_ = true;
    return;
  }

  constexpr unsigned block = 1 << 20;
  for (std::size_t capacity = 0; !ends_in_overlong_line(bytes());) {
    if (size_ + block > capacity) {  // realloc moves pages where a vector would copy them.
      capacity += capacity / 2 + block;
      void* const grown = std::realloc(data_, capacity);
      if (grown == nullptr) throw std::bad_alloc();
      data_ = static_cast<char*>(grown);
    }
    const int count = gzread(stream.get(), data_ + size_, block);
    int error = Z_OK;
    gzerror(stream.get(), &error);
    if (error == Z_ERRNO) refuse_system(errno);
    if (error == Z_MEM_ERROR) throw std::bad_alloc();
    if (error != Z_OK) refuse("the gzip data is ", error == Z_BUF_ERROR ? "cut short" : "damaged");
    if (count <= 0) return;
    size_ += count;
  }
}

}  // namespace zipstride::detail::files
