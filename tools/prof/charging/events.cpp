#include "charging/events.hpp"

#include <algorithm>

namespace x3d2::prof::charging {

purpose purpose_of(std::string_view function) noexcept {
  auto const has = [&](std::initializer_list<std::string_view> parts) {
    return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) {
      return function.find(part) != std::string_view::npos;
    });
  };
  if (has({"GraphLaunch"})) return purpose::launches;
  if (has({"Graph", "HostFunc"})) return purpose::other;
  if (has({"Launch"})) return purpose::launches;
  if (has({"Memcpy", "Memset"})) return purpose::copies;
  if (has({"StreamQuery", "EventQuery"})) return purpose::polls;
  if (has({"ModuleLoad", "LibraryLoad", "cuLink"})) return purpose::loads_code;
  bool const allocates = has({"Malloc", "MemAlloc", "HostAlloc", "HostRegister", "MemCreate",
                              "MemMap", "ArrayCreate", "Array3DCreate"});
  if (!allocates && !has({"Free", "HostUnregister", "MemRelease", "MemUnmap", "ArrayDestroy"})) {
    return purpose::other;
  }
  return has({"Async"}) ? purpose::uses_pool : allocates ? purpose::allocates : purpose::frees;
}

char const* copy_name(std::uint64_t direction) noexcept {
  constexpr std::uint64_t host_to_host = 9, peer_to_peer = 10;
  if (is_between_host_and_device(direction)) {
    return direction % 2 == 1 ? "copy host to device" : "copy device to host";
  }
  return direction == host_to_host   ? "copy host to host"
         : direction == peer_to_peer ? "copy peer to peer"
                                     : "copy device to device";
}

}  // namespace x3d2::prof::charging
