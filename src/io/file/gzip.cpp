#include "gzip.hpp"

#include <zlib.h>

#include <algorithm>

#include "strings.hpp"

namespace zipstride::detail::files {
namespace {

class Gunzip final : public Decoder {
 public:
  explicit Gunzip(SourcePtr source) : source_(std::move(source)) {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~Gunzip() override { inflateEnd(&stream_); }

  double share(Index /*offset*/) const override { return source_->share(used()); }

 private:
  Index used() const { return fetched_ - stream_.avail_in; }

  void restart() override {
    inflateReset(&stream_);
    fetched_ = stream_.avail_in = 0;
    between_members_ = false;
  }

  void fetch() {
    fetched_ = used();
    stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
    fetched_ += stream_.avail_in = source_->read(fetched_, input_.data(), length_of(input_));
  }

  Index next(char* to, Index size) override {
    Index done = 0;
    while (done < size) {
      if (stream_.avail_in == 0) fetch();
      if (between_members_) {
        if (stream_.avail_in == 0) break;
        if (*stream_.next_in == 0) {  // Tapes and tar pad with zeros.
          ++stream_.next_in;
          --stream_.avail_in;
          continue;
        }
        if (*stream_.next_in != 0x1f) {
          refuse("the gzip data is damaged: other bytes follow it, from byte ", used(), " on");
        }
        inflateReset(&stream_);
      }
      stream_.next_out = reinterpret_cast<Bytef*>(to + done);
      stream_.avail_out = std::min<Index>(size - done, 1 << 30);  // zlib counts in 32 bits.
      const int status = inflate(&stream_, Z_NO_FLUSH);
      done = reinterpret_cast<char*>(stream_.next_out) - to;
      between_members_ = status == Z_STREAM_END;
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status != Z_OK && !between_members_) {
        refuse("the gzip data is ", status == Z_BUF_ERROR ? "cut short" : "damaged");
      }
    }
    return done;
  }

  SourcePtr source_;
  z_stream stream_{};
  io::Column<char> input_ = io::Column<char>(1 << 17);
  Index fetched_ = 0;
  bool between_members_ = false;
};

}  // namespace

SourcePtr gunzip(SourcePtr source) { return std::make_shared<Gunzip>(std::move(source)); }

std::uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::uint32_t join_checksums(std::uint32_t first, std::uint32_t second, Index size) {
  return crc32_combine(first, second, size);
}

void append_gzip_part(std::string_view bytes, std::string& out) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, deflateEnd);
  const std::size_t start = out.size();
  stream.avail_out = deflateBound(&stream, bytes.size()) + 16;  // And the flush's empty block.
  out.resize(start + stream.avail_out);
  stream.next_out = reinterpret_cast<Bytef*>(out.data() + start);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = bytes.size();
  deflate(&stream, Z_SYNC_FLUSH);
  out.resize(start + stream.total_out);
}

std::string gzip_trailer(std::uint32_t sum, Index size) {
  constexpr int last_block = 3;
  return little_endian({{last_block, 2}, {sum, 4}, {size, 4}});
}

}  // namespace zipstride::detail::files
