#include "internals.hpp"

#include <x3d2/nvtx/fields.hpp>

namespace detail = x3d2::nvtx::detail;

namespace internals {

#if defined(NVTX_EXT_COUNTERS_COMPATID)
bool headers_have_counters() { return true; }
#else
bool headers_have_counters() { return false; }
#endif

#if defined(NVTX_EXT_PAYLOAD_COMPATID)
bool headers_have_fields() { return true; }
#else
bool headers_have_fields() { return false; }
#endif

bool is_direct_site(x3d2::nvtx::label name) {
  return detail::direct_sites.find(detail::key_of(nullptr, name.text_, name.site_)) != nullptr;
}

bool is_thread_place_used(std::size_t index) {
  return detail::first_thread_places.places[index].identity != nullptr;
}

void while_holding_the_lock(std::function<void()> const& body) {
  detail::reentry_guard const call;
  detail::spin_lock_guard const lock{call};
  body();
}

}  // namespace internals
