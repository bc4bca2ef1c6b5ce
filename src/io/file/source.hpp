// Bytes to read: a file, a pipe, or what a decoder makes of another source.
#pragma once

#include <memory>
#include <string>
#include <zipstride/types.hpp>

namespace zipstride::detail::files {

class Source {
 public:
  // What it costs to read at any offset.
  enum class Access { parallel, random, forward };

  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  // Returns how many bytes were read, which is less than `size` only at the end.
  virtual Index read(Index offset, char* to, Index size) = 0;
  // This may have to read everything.
  virtual Index size() = 0;
  virtual Access access() const = 0;
  // The share of the whole that a reader has behind it at `offset`, or 0 if nobody knows.
  virtual double share(Index offset) const = 0;

  std::string peek(Index size, Index offset = 0);
  Index read_with(int threads, Index offset, char* to, Index size);
};

using SourcePtr = std::shared_ptr<Source>;

// A source that yields its bytes in order, and starts again to go back.
class Decoder : public Source {
 public:
  Index read(Index offset, char* to, Index size) final;
  Index size() final;
  Access access() const final { return Access::forward; }

 protected:
  virtual void restart() = 0;
  virtual Index next(char* to, Index size) = 0;  // Short only at the end.

 private:
  Index advance(char* to, Index size);
  void skip_to(Index offset);

  std::string head_;  // The first bytes, which are looked at several times.
  Index position_ = -1;
  bool ended_ = false;
};

// What can be read only once, or only forwards, is kept: so much in memory, the rest in a file.
struct SpoolOptions {
  Index memory = INT64_MAX;
  std::string folder;
};

// "-" is standard input.
SourcePtr open_source(const std::string& path, const SpoolOptions& spool);
SourcePtr with_random_access(SourcePtr source, const SpoolOptions& spool);

}  // namespace zipstride::detail::files
