// SPDX-License-Identifier: BSD-3-Clause
// The spy as NVTX sees it: a tool that keeps each event.
#include "../tool/extension_calls.hpp"
#include "event_log.hpp"

#include <x3d2/nvtx/tool.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace x3d2::nvtx::testing {
namespace {

using text = from_malloc::string;

template <class Key>
using set = std::set<Key, std::less<>, from_malloc::allocator<Key>>;

template <class Key, class Value>
using map = std::map<Key, Value, std::less<>, from_malloc::allocator<std::pair<Key const, Value>>>;

/// What a string handle points at: a name, and its call site where the library gave one.
struct site {
  std::string_view name, file;
  unsigned line = 0;
  unsigned unit = X3D2_NVTX_UNIT_NONE;

  bool operator<(site const& other) const {
    return std::tie(name, file, line, unit) <
           std::tie(other.name, other.file, other.line, other.unit);
  }
};

struct known_text : from_malloc::object {
  set<text> strings;
  set<site> sites;
  map<std::pair<void const*, std::string_view>, site const*> site_of_name;
  map<std::uint32_t, std::string_view> thread_names;
};

/// Guarded by the log's mutex, and like it never destroyed.
known_text& known() {
  static auto* const all = new known_text;
  return *all;
}

/// A copy that lasts. The caller holds the log's mutex.
text const& kept(std::string_view given) { return *known().strings.emplace(given).first; }

site const& kept(site const& given) {
  return *known().sites.insert({kept(given.name), kept(given.file), given.line, given.unit}).first;
}

/// The site of the name that this thread is about to send as plain text.
thread_local site const* announced = nullptr;

site site_of(event_kind kind, nvtxDomainHandle_t domain, tool::event const& given) {
  auto const* const handle = static_cast<site const*>(given.registered);
  site const own = handle != nullptr ? *handle : site{kept(given.text), {}};
  site const* const latest = std::exchange(announced, nullptr);
  if (!own.file.empty() || own.unit != X3D2_NVTX_UNIT_NONE) return own;
  if (latest != nullptr && latest->name == own.name) return *latest;
  // What is registered by name alone has the latest site of that name.
  if (handle == nullptr && kind != event_kind::counter) return own;
  auto const other = known().site_of_name.find({domain, own.name});
  if (other == known().site_of_name.end()) return own;
  return {own.name, other->second->file, other->second->line};
}

// One copy, where the flattened entry points would each have their own.
[[gnu::noinline]] void keep(event_kind kind, nvtxDomainHandle_t domain, tool::event const& given,
                            std::uint64_t range_id = 0) {
  if (own_work::under_way) return;
  static std::atomic<int> threads{0};
  thread_local int const thread_number = ++threads;
  std::lock_guard const lock{the_log().mutex};
  if (the_log().spies == 0) return;

  logged_event& seen = the_log().events.emplace_back();
  seen.kind = kind;
  if (domain != nullptr) seen.domain = *reinterpret_cast<text const*>(domain);
  seen.thread = std::this_thread::get_id();
  seen.thread_number = thread_number;
  auto const named = known().thread_names.find(tool::os_thread_id());
  if (named != known().thread_names.end()) seen.thread_name = named->second;
  seen.range_id = range_id;
  tool::read_fields(given.structured, [&](tool::field_name const& name, tool::field_value value) {
    logged_field& added = seen.fields.emplace_back();
    name.spell([&](std::string_view part) { added.name += part; });
    added.text = value.registered ? static_cast<site const*>(value.registered)->name : value.text;
    if (value.quantity) added.quantity = value.quantity.as<number>();
    return true;
  });
  if (kind == event_kind::pop || kind == event_kind::end) return;

  site const origin = site_of(kind, domain, given);
  seen.name = origin.name;
  seen.file = origin.file;
  seen.line = origin.line;
  if (origin.unit <= X3D2_NVTX_UNIT_FLOPS) seen.unit = static_cast<payload_unit>(origin.unit);
  seen.registered = given.registered != nullptr;
  if (given.has_color) seen.color = given.color;
  seen.category = given.category;
  seen.category_name = tool::name_of_category(domain, given.category);
  if (given.payload) seen.payload = given.payload.as<number>();
}

tool::event closing_with(tool::structured_payloads payloads) {
  tool::event closing;
  closing.structured = payloads;
  return closing;
}

struct spy_tool {
  static constexpr std::string_view unnamed_payload{};

  static void mark(nvtxDomainHandle_t domain, tool::event const& given) {
    keep(event_kind::mark, domain, given);
  }

  static void sample(nvtxDomainHandle_t domain, tool::event const& given) {
    keep(event_kind::counter, domain, given);
  }

  // Push and pop return what Nsight Systems does, so that code which trusts it fails here too.
  static int push(nvtxDomainHandle_t domain, tool::event const& given) {
    keep(event_kind::push, domain, given);
    return -1;
  }

  static int pop(nvtxDomainHandle_t domain) { return pop_with(domain, {}); }

  static int pop_with(nvtxDomainHandle_t domain, tool::structured_payloads payloads) {
    keep(event_kind::pop, domain, closing_with(payloads));
    return -1;
  }

  static nvtxRangeId_t start(nvtxDomainHandle_t domain, tool::event const& given) {
    static std::atomic<nvtxRangeId_t> ranges_started{0};
    nvtxRangeId_t const id = ++ranges_started;
    keep(event_kind::start, domain, given, id);
    return id;
  }

  static void end(nvtxDomainHandle_t domain, nvtxRangeId_t id) { end_with(domain, id, {}); }

  static void end_with(nvtxDomainHandle_t domain, nvtxRangeId_t id,
                       tool::structured_payloads payloads) {
    keep(event_kind::end, domain, closing_with(payloads), id);
  }

  static void const* create_domain(std::string_view name) {
    std::lock_guard const lock{the_log().mutex};
    return &kept(name);
  }

  static void const* register_string(nvtxDomainHandle_t, std::string_view name) {
    std::lock_guard const lock{the_log().mutex};
    return &kept(site{name, {}});
  }

  static void name_thread(std::uint32_t thread, std::string_view name) {
    std::lock_guard const lock{the_log().mutex};
    known().thread_names[thread] = kept(name);
    if (the_log().spies == 0) return;
    logged_event& naming = the_log().events.emplace_back();
    naming.only_names_thread = true;
    naming.thread_name = kept(name);
  }

  static std::int64_t now() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

  template <class Action>
  static auto guarded(Action action) {
    return action();
  }

  static int try_push(nvtxDomainHandle_t, nvtxEventAttributes_t const*) { return -1; }
  static nvtxRangeId_t try_start(nvtxDomainHandle_t, nvtxEventAttributes_t const*) { return 0; }
  static void name_stream(void*, std::string_view) {}
  static void category_named(nvtxDomainHandle_t, std::uint32_t) {}
  static void skip(tool::unread) {}
};

site const& learn_site(void const* domain, x3d2_nvtx_call_site const& given) {
  std::lock_guard const lock{the_log().mutex};
  site const told{tool::text_or_empty(given.name), tool::text_or_empty(given.file), given.line,
                  given.unit};
  site const& origin = kept(told);
  known().site_of_name[{domain, origin.name}] = &origin;
  return origin;
}

}  // namespace

#define X3D2_NVTX_EXPORT extern "C" __attribute__((visibility("default")))

X3D2_NVTX_EXPORT int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  return tool::core_calls<spy_tool>::attach(export_table) ? 1 : 0;
}

X3D2_NVTX_EXPORT int InitializeInjectionNvtxExtension(tool::abi::extension const* extension) {
  if (extension == nullptr) return 0;
  tool::extension_calls<spy_tool>::attach(*extension);
  return 1;
}

X3D2_NVTX_EXPORT void x3d2_nvtx_tool_site_v1(void const* domain, char const* name, char const* file,
                                             unsigned line) {
  announced = &learn_site(domain, {name, file, line, X3D2_NVTX_UNIT_NONE, nullptr});
}

X3D2_NVTX_EXPORT void* x3d2_nvtx_tool_register_v1(void const* domain,
                                                  x3d2_nvtx_call_site const* given) {
  return given != nullptr ? const_cast<site*>(&learn_site(domain, *given)) : nullptr;
}

}  // namespace x3d2::nvtx::testing
