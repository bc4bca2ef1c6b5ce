#include "descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <stdexcept>

#include "strings.hpp"

namespace zipstride::detail::files {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Index Descriptor::read(char* to, Index size, Index offset) const {
  Index done = 0;
  while (done < size) {
    const Index count = offset < 0 ? ::read(number_, to + done, size - done)
                                   : ::pread(number_, to + done, size - done, offset + done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return -1;
    if (count > 0) done += count;
  }
  return done;
}

bool Descriptor::write(std::string_view bytes, Index offset) const {
  while (!bytes.empty()) {
    const Index count = offset < 0 ? ::write(number_, bytes.data(), bytes.size())
                                   : ::pwrite(number_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes.remove_prefix(count);
    if (offset >= 0) offset += count;
  }
  return true;
}

TemporaryFile::TemporaryFile(const std::string& folder)
    : folder_(folder),
      file_(::open(folder.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600)) {
  if (file_) return;
  std::string name = folder + "/zipstride-XXXXXX";  // NFS has no files without names.
  file_ = Descriptor(::mkostemp(name.data(), O_CLOEXEC));
  check(file_ && ::unlink(name.c_str()) == 0);
}

void TemporaryFile::append(std::string_view bytes) {
  check(file_.write(bytes));
  size_ += static_cast<Index>(bytes.size());
}

void TemporaryFile::read(Index offset, void* to, Index size) const {
  check(file_.read(static_cast<char*>(to), size, offset) == size);
}

void TemporaryFile::check(bool success) const {
  if (success) return;
  throw std::runtime_error(
      concat(folder_, ": a temporary file cannot be kept in this folder: ", last_error()));
}

}  // namespace zipstride::detail::files
