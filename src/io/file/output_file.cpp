#include "output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>
#include <utility>

#include "strings.hpp"

namespace zipstride::detail::files {
namespace {

// One gzip member. A gzip file is any number of them, so parts can be compressed on their own.
std::string gzip(std::string_view bytes) {
  z_stream stream{};
  constexpr int gzip_window = 16 + MAX_WBITS;
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, 8,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, deflateEnd);
  std::string result(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.next_out = reinterpret_cast<Bytef*>(result.data());
  for (int status = Z_OK; status == Z_OK;) {
    constexpr std::size_t most = 1 << 30;  // zlib counts in 32 bits.
    const std::size_t left = bytes.size() - stream.total_in;
    stream.avail_in = std::min(left, most);
    stream.avail_out = std::min(result.size() - stream.total_out, most);
    status = deflate(&stream, left <= most ? Z_FINISH : Z_NO_FLUSH);
  }
  result.resize(stream.total_out);
  return result;
}

}  // namespace

OutputFile::OutputFile(const std::string& path, Team team)
    : team_(std::move(team)), path_(path), gzipped_(ends_with(lower_case(path), ".gz")) {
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
  const bool standard = path_ == "-" || path_ == "/dev/stdout";
  if (team_.size > 1 && (standard || (replaces_ && !S_ISREG(old.st_mode)))) {
    refuse(path_, ": ranks can write together only to a regular file");
  }
  if (standard) {
    descriptor_ = ::dup(STDOUT_FILENO);
  } else if (replaces_ && !S_ISREG(old.st_mode)) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    check(!replaces_ || ::access(path_.c_str(), W_OK) == 0);
    open_temporary();
    if (descriptor_ >= 0 && replaces_) check(::fchmod(descriptor_, old.st_mode & 0777) == 0);
  }
  check(descriptor_ >= 0);
}

void OutputFile::open_temporary() {
  std::error_code error;
  const std::filesystem::path target =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path_, error), error);
  errno = error ? error.value() : ENOENT;
  check(!error && target.has_filename());
  target_ = target;
  std::random_device random;
  const Index tag = team_.gather(static_cast<Index>(std::uint64_t{random()} << 32 | random()))[0];
  temporary_ = target.parent_path() / concat(".zipstride-", std::hex, tag);

#ifdef O_TMPFILE
  // A file with no name leaves nothing behind if the process is killed. Not every file system
  // has them, and giving it a name later needs /proc.
  if (team_.size == 1 && ::access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = ::open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor_ >= 0) return;
  }
#endif
  if (team_.leads()) {
    descriptor_ = ::open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    temporary_exists_ = descriptor_ >= 0;
    check(temporary_exists_);
  }
  team_.meet();
  if (!team_.leads()) descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CLOEXEC);
}

void OutputFile::write(std::string_view bytes) {
  std::string compressed;
  if (gzipped_ && !bytes.empty()) bytes = compressed = gzip(bytes);
  const auto size = static_cast<Index>(bytes.size());
  if (team_.size > 1) check(::lseek(descriptor_, size_ + team_.sum_before(size), SEEK_SET) >= 0);
  write_here(bytes);
  size_ += team_.sum(size);
}

void OutputFile::write_here(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    check(count > 0);
    bytes.remove_prefix(count);
  }
}

void OutputFile::commit() {
  if (gzipped_ && size_ == 0 && team_.leads()) write_here(gzip({}));
  const bool renames = !target_.empty() && team_.leads();
  // The old contents may go only once the new ones would survive a power cut.
  if (!target_.empty() && replaces_) check(::fsync(descriptor_) == 0);
  if (renames && !temporary_exists_) {
    check(::linkat(AT_FDCWD, concat("/proc/self/fd/", descriptor_).c_str(), AT_FDCWD,
                   temporary_.c_str(), AT_SYMLINK_FOLLOW) == 0);
    temporary_exists_ = true;
  }
  check(::close(std::exchange(descriptor_, -1)) == 0);
  team_.meet();
  if (renames) check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_exists_ = false;
}

void OutputFile::discard() noexcept {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (temporary_exists_) ::unlink(temporary_.c_str());
}

}  // namespace zipstride::detail::files
