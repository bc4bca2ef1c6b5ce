// Marks a public CUDA call as an NVTX range in the domain "zipstride".
#pragma once

#include "../../base/config.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>) && !defined(NVTX_DISABLE)
#include <nvtx3/nvToolsExt.h>
#define ZIPSTRIDE_DETAIL_NVTX
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

class ProfileRange {
 public:
  ProfileRange(const ProfileRange&) = delete;
  ProfileRange& operator=(const ProfileRange&) = delete;

#if defined(ZIPSTRIDE_DETAIL_NVTX)
  // Without a name it marks nothing.
  explicit ProfileRange(const char* name) : open_(name != nullptr) {
    if (!open_) return;
    nvtxEventAttributes_t event{};
    event.version = NVTX_VERSION;
    event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.message.ascii = name;
    nvtxDomainRangePushEx(domain(), &event);
  }
  ~ProfileRange() {
    if (open_) nvtxDomainRangePop(domain());
  }

 private:
  static nvtxDomainHandle_t domain() {
    static nvtxDomainHandle_t handle = nvtxDomainCreateA("zipstride");
    return handle;
  }

  bool open_;
#else
  explicit ProfileRange(const char* /*name*/) {}
#endif
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
