#include "output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>
#include <utility>

#include "cursor.hpp"

namespace zipstride::detail::files {

OutputFile::OutputFile(const std::string& path) : path_(path) {
  try {
    open();
  } catch (...) {
    discard();
    throw;
  }
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::check(bool success) const {
  if (success) return;
  const std::string cause = std::generic_category().message(errno);
  refuse(path_ == "-" ? "standard output" : path_, ": cannot be written: ", cause);
}

void OutputFile::open() {
  struct stat old{};
  replaces_ = path_ != "-" && ::stat(path_.c_str(), &old) == 0;
  if (path_ == "-" || path_ == "/dev/stdout") {
    descriptor_ = ::dup(STDOUT_FILENO);
  } else if (replaces_ && !S_ISREG(old.st_mode)) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    check(!replaces_ || ::access(path_.c_str(), W_OK) == 0);
    open_temporary();
    if (descriptor_ >= 0 && replaces_) check(::fchmod(descriptor_, old.st_mode & 0777) == 0);
  }
  check(descriptor_ >= 0);
  if (ends_with(lower_case(path_), ".gz")) {
    gzip_ = gzdopen(::dup(descriptor_), "wb");
    check(gzip_ != nullptr);
  }
}

void OutputFile::open_temporary() {
  std::error_code error;
  const std::filesystem::path target =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path_, error), error);
  errno = error ? error.value() : ENOENT;
  check(!error && target.has_filename());
  target_ = target;
  std::random_device random;
  temporary_ = target.parent_path() / concat(".zipstride-", std::hex, random(), random());

#ifdef O_TMPFILE
  // A file with no name leaves nothing behind if the process is killed. Not every file system
  // has them, and giving it a name later needs /proc.
  if (::access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = ::open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor_ >= 0) return;
  }
#endif
  descriptor_ = ::open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  temporary_exists_ = descriptor_ >= 0;
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto piece = static_cast<unsigned>(std::min<std::size_t>(bytes.size(), 1 << 30));
    const auto count = gzip_ != nullptr ? gzwrite(gzip_, bytes.data(), piece)
                                        : ::write(descriptor_, bytes.data(), piece);
    if (count < 0 && errno == EINTR) continue;
    check(count > 0);
    bytes.remove_prefix(count);
  }
}

void OutputFile::commit() {
  if (gzip_ != nullptr) check(gzclose(std::exchange(gzip_, nullptr)) == Z_OK);
  if (!target_.empty()) {
    // The old contents may go only once the new ones would survive a power cut.
    if (replaces_) check(::fsync(descriptor_) == 0);
    if (!temporary_exists_) {
      check(::linkat(AT_FDCWD, concat("/proc/self/fd/", descriptor_).c_str(), AT_FDCWD,
                     temporary_.c_str(), AT_SYMLINK_FOLLOW) == 0);
      temporary_exists_ = true;
    }
  }
  check(::close(std::exchange(descriptor_, -1)) == 0);
  if (!target_.empty()) check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_exists_ = false;
}

void OutputFile::discard() noexcept {
  if (gzip_ != nullptr) gzclose(gzip_);
  if (descriptor_ >= 0) ::close(descriptor_);
  if (temporary_exists_) ::unlink(temporary_.c_str());
}

}  // namespace zipstride::detail::files
