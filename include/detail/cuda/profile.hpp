// Marks a public CUDA call as an NVTX range in the domain "zipstride".
#pragma once

#include "../config.hpp"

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
  explicit ProfileRange(const char* name) {
    nvtxEventAttributes_t event{};
    event.version = NVTX_VERSION;
    event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.message.ascii = name;
    nvtxDomainRangePushEx(domain(), &event);
  }
  ~ProfileRange() { nvtxDomainRangePop(domain()); }

 private:
  static nvtxDomainHandle_t domain() {
    static nvtxDomainHandle_t handle = nvtxDomainCreateA("zipstride");
    return handle;
  }
#else
  explicit ProfileRange(const char* /*name*/) {}
#endif
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
