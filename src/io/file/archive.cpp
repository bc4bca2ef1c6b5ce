#include "archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <cstdio>
#include <exception>
#include <optional>

#include "strings.hpp"

namespace zipstride::detail::files {

namespace {

// libarchive gives names in the encoding of the thread's locale, and none that it lacks.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = ::uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { ::uselocale(before_); }

 private:
  locale_t before_;
};

[[noreturn]] void refuse_long_list(Index most_bytes) {
  refuse("the archive's list of files is over the limit of ", most_bytes >> 20,
         "M, a sixteenth of --max-memory; unpack the one file first");
}

class ArchiveReader {
 public:
  ArchiveReader(Source& source, Packing packing) : source_(source), packing_(packing) {
    archive* const handle = handle_.get();
    if (handle == nullptr) throw std::bad_alloc();
    if (packing == Packing::compressed) {
      archive_read_support_filter_bzip2(handle);
      archive_read_support_filter_xz(handle);
      archive_read_support_filter_zstd(handle);
      archive_read_support_format_raw(handle);
      archive_read_support_format_empty(handle);
    } else if (packing == Packing::tar) {
      archive_read_support_format_tar(handle);
    } else {
      archive_read_support_format_zip_seekable(handle);
      archive_read_set_seek_callback(handle, seek);
    }
    check(archive_read_open(handle, this, nullptr, fetch, nullptr) >= ARCHIVE_WARN);
  }

  Index position() const { return position_; }

  // libarchive reads a zip archive's whole directory before its first file, and keeps it.
  Index most_directory_bytes = INT64_MAX;

  // Moves to the next file, past folders and what macOS adds.
  std::optional<std::string> next_member() {
    const Utf8Locale locale;
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(handle_.get(), &entry);
      if (status == ARCHIVE_EOF) return std::nullopt;
      check(status == ARCHIVE_OK || status == ARCHIVE_WARN);  // A name that the locale lacks warns.
      most_directory_bytes = INT64_MAX;
      const char* const text = archive_entry_pathname(entry);
      std::string name = text != nullptr ? text : concat("file ", ++nameless_);
      if (archive_entry_filetype(entry) == AE_IFREG && !starts_with(base_name(name), "._"))
        return name;
    }
  }

  Index read(char* to, Index size) {
    Index done = 0;
    for (Index count = 1; done < size && count > 0; done += count) {
      count = archive_read_data(handle_.get(), to + done, size - done);
      check(count >= 0);
    }
    return done;
  }

  // libarchive takes a damaged start of a later stream for the end of the data.
  void check_nothing_is_left() {
    const Index used = archive_filter_bytes(handle_.get(), -1);
    if (packing_ == Packing::compressed &&
        (archive_filter_count(handle_.get()) < 2 || used != source_.size())) {
      refuse("the compressed data is damaged: other bytes follow it, from byte ", used, " on");
    }
  }

 private:
  void check(bool success) const {
    if (failure_) std::rethrow_exception(failure_);
    if (success) return;
    const char* const cause = archive_error_string(handle_.get());
    if (cause != nullptr && std::string_view(cause).find("deflation-64") != std::string::npos)
      refuse("the file is packed with Deflate64, which libarchive lacks; unpack it with unzip");
    refuse("the ", packing_ == Packing::compressed ? "compressed data" : "archive",
           " is damaged or cut short", cause != nullptr ? concat(" (", cause, ")") : "");
  }

  template <class Step>
  static Index guarded(void* self, const Step& step) {
    auto& reader = *static_cast<ArchiveReader*>(self);
    try {
      return step(reader);
    } catch (...) {
      reader.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static la_ssize_t fetch(archive* /*handle*/, void* self, const void** block) {
    return guarded(self, [&](ArchiveReader& r) {
      *block = r.block_.data();
      const Index count = r.source_.read(r.position_, r.block_.data(), length_of(r.block_));
      r.position_ += count;
      r.fetched_ += count;
      if (r.fetched_ > r.most_directory_bytes) refuse_long_list(r.most_directory_bytes);
      return count;
    });
  }

  static la_int64_t seek(archive* /*handle*/, void* self, la_int64_t offset, int whence) {
    return guarded(self, [&](ArchiveReader& r) {
      const Index size = r.source_.size();
      const Index from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? r.position_ : size;
      return r.position_ = from + std::clamp<Index>(offset, -from, size - from);
    });
  }

  Source& source_;
  Packing packing_;
  io::Column<char> block_ = io::Column<char>(1 << 17);
  Index position_ = 0, fetched_ = 0, nameless_ = 0;
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> handle_{archive_read_new(), archive_read_free};
};

class Member final : public Decoder {
 public:
  Member(SourcePtr source, Packing packing, Index index)
      : source_(std::move(source)), packing_(packing), index_(index) {}

  double share(Index /*offset*/) const override {
    return reader_ ? source_->share(reader_->position()) : 0;
  }

 private:
  void restart() override {
    reader_.reset();
    reader_ = std::make_unique<ArchiveReader>(*source_, packing_);
    for (Index i = 0; i <= index_; ++i) exists_ = reader_->next_member().has_value();
  }

  Index next(char* to, Index size) override {
    const Index count = exists_ ? reader_->read(to, size) : 0;
    if (count < size) reader_->check_nothing_is_left();
    return count;
  }

  SourcePtr source_;
  Packing packing_;
  Index index_;
  std::unique_ptr<ArchiveReader> reader_;
  bool exists_ = false;
};

}  // namespace

std::vector<std::string> list_members(const SourcePtr& source, Packing packing, Index most_bytes) {
  ArchiveReader reader(*source, packing);
  if (packing == Packing::zip) reader.most_directory_bytes = most_bytes;
  std::vector<std::string> names;
  for (Index bytes = 0; const auto name = reader.next_member();) {
    names.push_back(*name);
    bytes += length_of(*name) + Index{sizeof(std::string)};
    if (bytes > most_bytes) refuse_long_list(most_bytes);
  }
  // A checksum of what holds the archive comes at its end.
  const Index size = source->size();
  if (packing == Packing::tar && size % 512 != 0) refuse("the archive is cut short");
  return names;
}

SourcePtr open_member(SourcePtr source, Packing packing, Index index) {
  return std::make_shared<Member>(std::move(source), packing, index);
}

}  // namespace zipstride::detail::files
