#include "output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <random>

#include "gzip.hpp"
#include "strings.hpp"

namespace zipstride::detail::files {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t gzip_part = 1 << 19;

// Where a path leads: to a file, which need not exist, or to one of this process's descriptors.
struct Destination {
  fs::path path;
  int descriptor = -1;
};

Destination follow_links(const std::string& given) {
  if (given == "-") return {{}, STDOUT_FILENO};
  std::error_code error;
  const fs::path descriptors = fs::canonical("/proc/self/fd", error);
  fs::path path = fs::absolute(given, error);
  for (int links = 0; links < 40 && !error; ++links) {
    const fs::path folder = fs::canonical(path.parent_path(), error);
    if (error) break;
    path = folder / path.filename();
    std::error_code absent;
    if (!fs::is_symlink(path, absent)) return {path};
    if (folder == descriptors) return {{}, std::stoi(path.filename())};
    path = folder / fs::read_symlink(path, error);
  }
  errno = error ? error.value() : ELOOP;
  return {};
}

}  // namespace

OutputFile::TemporaryName::~TemporaryName() {
  if (exists) ::unlink(path.c_str());
}

OutputFile::OutputFile(const std::string& path, Team team)
    : team_(std::move(team)), path_(path), gzipped_(ends_with(lower_case(path), ".gz")) {
  const Destination destination = follow_links(path);
  check(destination.descriptor >= 0 || !destination.path.empty());
  struct stat old{};
  replaces_ = destination.descriptor < 0 && ::stat(path_.c_str(), &old) == 0;
  const bool direct = destination.descriptor >= 0 || (replaces_ && !S_ISREG(old.st_mode));
  if (direct && team_.size > 1) refuse(path_, ": ranks can write together only to a regular file");
  if (direct) {
    file_ = Descriptor(replaces_ ? ::open(path_.c_str(), O_WRONLY | O_CLOEXEC)
                                 : ::dup(destination.descriptor));
    check(bool{file_});
  } else {
    check(!replaces_ || ::access(path_.c_str(), W_OK) == 0);
    target_ = destination.path;
    open_temporary();
    if (replaces_ && team_.leads()) inherit(old);
  }
}

void OutputFile::check(bool success) const {
  if (success) return;
  const std::string cause = last_error();
  refuse(path_ == "-" ? "standard output" : path_, ": cannot be written: ", cause);
}

void OutputFile::open_temporary() {
  const fs::path folder = fs::path(target_).parent_path();
  const mode_t mode = replaces_ ? 0600 : 0666;
  std::random_device random;
  const Index tag = team_.gather(static_cast<Index>(std::uint64_t{random()} << 32 | random()))[0];
  temporary_.path = folder / concat(".zipstride-", std::hex, tag);

  // A file with no name leaves nothing behind if the process is killed. Not every file system
  // has them, and giving it a name later needs /proc.
  if (team_.size == 1 && ::access("/proc/self/fd", X_OK) == 0) {
    file_ = Descriptor(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    if (file_) return;
  }
  if (team_.leads()) {
    file_ =
        Descriptor(::open(temporary_.path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
    temporary_.exists = bool{file_};
    check(temporary_.exists);
  }
  team_.meet();
  if (!team_.leads()) file_ = Descriptor(::open(temporary_.path.c_str(), O_WRONLY | O_CLOEXEC));
  check(bool{file_});
  team_.meet();
}

// Gives the new file the old one's owner, group, access control list and mode.
void OutputFile::inherit(const struct stat& old) {
  const int file = file_.get();
  const bool owner = ::fchown(file, old.st_uid, -1) == 0,
             group = ::fchown(file, -1, old.st_gid) == 0;
  if (!owner || !group) {
    warnings.push_back(concat(path_, " could not keep its ", owner ? "group" : "owner",
                              group ? "" : ", so only its owner has access now"));
  }
  constexpr const char* access_list = "system.posix_acl_access";
  std::string list(1 << 16, '\0');
  const auto size = ::getxattr(target_.c_str(), access_list, list.data(), list.size());
  if (size > 0) {
    check(::fsetxattr(file, access_list, list.data(), size, 0) == 0);
  } else {
    ::fremovexattr(file, access_list);  // The folder may have passed one on.
  }
  check(::fchmod(file, old.st_mode & (group ? 0777 : 0700)) == 0);
}

void OutputFile::write(std::string_view bytes) {
  if (!gzipped_) return append(bytes);
  if (team_.size > 1) return compress(bytes);
  while (pending_.size() + bytes.size() >= gzip_part) {
    const std::size_t taken = gzip_part - pending_.size();
    compress(pending_.append(bytes.substr(0, taken)));
    pending_.clear();
    bytes.remove_prefix(taken);
  }
  pending_ += bytes;
}

void OutputFile::compress(std::string_view bytes) {
  std::string parts(size_ == 0 && team_.leads() ? gzip_header : "");
  for (std::size_t first = 0; first < bytes.size(); first += gzip_part) {
    append_gzip_part(bytes.substr(first, gzip_part), parts);
  }
  const std::vector<Index> sizes = team_.gather(length_of(bytes)),
                           sums = team_.gather(checksum(bytes));
  for (int member = 0; member < team_.size; ++member) {
    checksum_ = join_checksums(checksum_, sums[member], sizes[member]);
    plain_size_ += sizes[member];
  }
  append(parts);
}

void OutputFile::append(std::string_view bytes) {
  const Index size = length_of(bytes);
  check(file_.write(bytes, team_.size > 1 ? size_ + team_.sum_before(size) : -1));
  size_ += team_.sum(size);
}

void OutputFile::finish() {
  if (std::exchange(finished_, true)) return;
  if (gzipped_) {
    compress(pending_);
    append(team_.leads() ? gzip_trailer(checksum_, plain_size_) : "");
  }
  // The old contents may go only once the new ones would survive a power cut.
  if (!target_.empty() && replaces_) check(::fsync(file_.get()) == 0);
  if (!is_nameless()) check(::close(file_.release()) == 0);
  team_.meet();
}

void OutputFile::commit() {
  finish();
  if (is_nameless()) {
    // A link cannot replace a file, so for a moment the new one has a name of its own.
    const auto link = [&](const std::string& path) {
      return ::linkat(AT_FDCWD, concat("/proc/self/fd/", file_.get()).c_str(), AT_FDCWD,
                      path.c_str(), AT_SYMLINK_FOLLOW) == 0;
    };
    if (!link(target_)) {
      temporary_.exists = link(temporary_.path);
      check(temporary_.exists);
    }
    check(::close(file_.release()) == 0);
  }
  if (temporary_.exists) check(std::rename(temporary_.path.c_str(), target_.c_str()) == 0);
  temporary_.exists = false;
}

}  // namespace zipstride::detail::files
