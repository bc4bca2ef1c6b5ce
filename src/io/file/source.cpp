#include "source.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "descriptor.hpp"
#include "parallel.hpp"
#include "strings.hpp"

namespace zipstride::detail::files {
namespace {

constexpr Index source_block = 1 << 18;

Index checked_read(Index result) {
  if (result < 0) refuse("cannot be read: ", last_error());
  return result;
}

// It is read and not mapped, so that a file which shrinks gives an error and not a signal.
class RegularFile final : public Source {
 public:
  RegularFile(Descriptor file, Index end)
      : file_(std::move(file)),
        begin_(std::min<Index>(::lseek(file_.get(), 0, SEEK_CUR), end)),
        size_(end - begin_) {}

  Index read(Index offset, char* to, Index size) override {
    const Index expected = std::clamp<Index>(size_ - offset, 0, size);
    if (checked_read(file_.read(to, size, begin_ + offset)) != expected) {
      refuse("its size changed while it was read");
    }
    return expected;
  }
  Index size() override { return size_; }
  Access access() const override { return Access::parallel; }
  double share(Index offset) const override {
    return static_cast<double>(offset) / static_cast<double>(size_ + 1);
  }

 private:
  Descriptor file_;
  Index begin_, size_;
};

class Spool final : public Source {
 public:
  using Fetch = std::function<Index(Index offset, char* to, Index size)>;

  Spool(Fetch fetch, SpoolOptions options)
      : fetch_(std::move(fetch)), options_(std::move(options)) {}

  Index read(Index offset, char* to, Index size) override {
    fill(offset + size);
    const Index count = std::clamp<Index>(size_ - offset, 0, size);
    const Index held = length_of(blocks_) * source_block;
    Index done = 0;
    for (Index part = 0; done < count && offset + done < held; done += part) {
      const Index at = offset + done;
      part = std::min(count - done, source_block - at % source_block);
      std::copy_n(blocks_[at / source_block].data() + at % source_block, part, to + done);
    }
    if (done < count && file_) file_->read(offset + done - held, to + done, count - done);
    return count;
  }
  Index size() override {
    fill(INT64_MAX);
    return size_;
  }
  Access access() const override { return Access::random; }
  double share(Index /*offset*/) const override { return 0; }

 private:
  void fill(Index end) {
    while (size_ < end && !ended_) {
      io::Column<char> block(source_block);
      block.resize(fetch_(size_, block.data(), source_block));
      ended_ = length_of(block) < source_block;
      size_ += length_of(block);
      if (size_ <= options_.memory) {
        blocks_.push_back(std::move(block));
      } else {
        if (!file_) file_.emplace(options_.folder);
        file_->append(bytes_of(block));
      }
    }
  }

  Fetch fetch_;
  SpoolOptions options_;
  std::vector<io::Column<char>> blocks_;
  std::optional<TemporaryFile> file_;
  Index size_ = 0;
  bool ended_ = false;
};

}  // namespace

std::string Source::peek(Index size, Index offset) {
  std::string bytes(size, '\0');
  bytes.resize(read(offset, bytes.data(), size));
  return bytes;
}

Index Source::read_with(int threads, Index offset, char* to, Index size) {
  if (access() != Access::parallel) return read(offset, to, size);
  const Index count = std::clamp<Index>(this->size() - offset, 0, size);
  // The last task reaches past the end, if that is near, and so notices a file that has grown.
  parallel_for(count / source_block + 1, threads, [&](Index b) {
    const Index first = b * source_block;
    read(offset + first, to + first, std::min(source_block, size - first));
  });
  return count;
}

Index Decoder::advance(char* to, Index size) {
  const Index count = ended_ || size == 0 ? 0 : next(to, size);
  ended_ = ended_ || count < size;
  position_ += count;
  return count;
}

void Decoder::skip_to(Index offset) {
  if (position_ < 0 || offset < position_) {
    restart();
    position_ = 0;
    ended_ = false;
  }
  io::Column<char> skipped(position_ < offset ? source_block : 0);
  while (position_ < offset && !ended_)
    advance(skipped.data(), std::min(source_block, offset - position_));
}

Index Decoder::read(Index offset, char* to, Index size) {
  if (position_ < 0) {
    skip_to(0);
    head_.resize(source_block);
    head_.resize(advance(head_.data(), source_block));
  }
  const Index known = std::clamp<Index>(length_of(head_) - offset, 0, size);
  if (known > 0) head_.copy(to, known, offset);
  if (known == size || length_of(head_) < source_block) return known;
  skip_to(offset + known);
  return known + advance(to + known, size - known);
}

Index Decoder::size() {
  peek(1);
  skip_to(INT64_MAX);
  return position_;
}

SourcePtr open_source(const std::string& path, const SpoolOptions& spool) {
  Descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  checked_read(file ? ::fstat(file.get(), &status) : -1);
  if (S_ISREG(status.st_mode) && status.st_size > 0) {
    return std::make_shared<RegularFile>(std::move(file), status.st_size);
  }
  const auto pipe = std::make_shared<Descriptor>(std::move(file));
  return std::make_shared<Spool>(
      [pipe](Index /*offset*/, char* to, Index size) {
        return checked_read(pipe->read(to, size, -1));
      },
      spool);
}

SourcePtr with_random_access(SourcePtr source, const SpoolOptions& spool) {
  if (source->access() != Source::Access::forward) return source;
  return std::make_shared<Spool>(
      [source](Index offset, char* to, Index size) { return source->read(offset, to, size); },
      spool);
}

}  // namespace zipstride::detail::files
