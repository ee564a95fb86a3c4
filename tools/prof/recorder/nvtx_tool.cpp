// The recorder as an NVTX tool.
#include <x3d2/nvtx/tool.h>

#include <type_traits>

#include "recorder/cold_section.hpp"
#include "recorder/gpu/join.hpp"
#include "recorder/process.hpp"
#include "tool/extension_calls.hpp"

namespace x3d2::prof::recorder {
namespace {

using nvtx::tool::event;
using nvtx::tool::structured_payloads;
using nvtx::tool::unread;

name const* domain_of(void const* handle) noexcept { return static_cast<name const*>(handle); }

/// A string registered in one domain may be used in another.
name const& name_of(thread_log& log, name const* domain, event const& seen) noexcept {
  auto const* const origin = static_cast<site const*>(seen.registered);
  if (!origin) return log.name_here(domain, seen.text);
  if (origin->domain == domain || origin->label == &folded_name()) return *origin->label;
  return log.name_here(domain, origin->label->text);
}

/// A registered name with nothing to count, which is what a hot loop sends. Otherwise null.
[[gnu::always_inline]] inline name const* bare_name(nvtxDomainHandle_t domain,
                                                    nvtxEventAttributes_t const* given) noexcept {
  if (!given || given->messageType != NVTX_MESSAGE_TYPE_REGISTERED ||
      (static_cast<std::uint32_t>(given->payloadType) | given->category) != 0) {
    return nullptr;
  }
  auto const* const origin = reinterpret_cast<site const*>(given->message.registered);
  return origin && origin->domain == domain_of(domain) ? origin->label : nullptr;
}

/// Calls `record(log, name, details)`.
template <class Record>
auto with_event(nvtxDomainHandle_t domain, event const& seen, Record record) noexcept {
  return with_log([&](thread_log& log) {
    return log.with_fields(seen.structured, [&] {
      return record(log, name_of(log, domain_of(domain), seen),
                    details{seen.payload, static_cast<site const*>(seen.registered), seen.category,
                            seen.color});
    });
  });
}

struct recording_tool {
  static constexpr std::string_view unnamed_payload = "(payload)";

  [[gnu::always_inline]] static int try_push(nvtxDomainHandle_t domain,
                                             nvtxEventAttributes_t const* given) noexcept {
    name const* const label = bare_name(domain, given);
    if (!label) return -1;
    return try_with_log(
        [&](thread_log& log) { return log.try_push(domain_of(domain), *label, {}); });
  }

  [[gnu::always_inline]] static nvtxRangeId_t try_start(
      nvtxDomainHandle_t domain, nvtxEventAttributes_t const* given) noexcept {
    nvtxRangeId_t id = 0;
    if (name const* const label = bare_name(domain, given)) {
      try_with_log([&](thread_log& log) {
        id = log.try_start(*label);
        return 0;
      });
    }
    return id;
  }

  static int push(nvtxDomainHandle_t domain, event const& seen) noexcept {
    return with_event(domain, seen, [&](thread_log& log, name const& label, details const& given) {
      int const level = log.try_push(domain_of(domain), label, given);
      return level >= 0 ? level : log.push(domain_of(domain), label, given);
    });
  }

  static int pop(nvtxDomainHandle_t domain) noexcept {
    int const level = try_with_log([&](thread_log& log) { return log.try_pop(domain_of(domain)); });
    return level >= 0 ? level : pop_any(domain);
  }

  [[gnu::noinline]] static int pop_any(nvtxDomainHandle_t domain) noexcept {
    return with_log([&](thread_log& log) { return log.pop(domain_of(domain)); });
  }

  static int pop_with(nvtxDomainHandle_t domain, structured_payloads payloads) noexcept {
    return with_log([&](thread_log& log) {
      return log.with_fields(payloads, [&] { return log.pop(domain_of(domain)); });
    });
  }

  static nvtxRangeId_t start(nvtxDomainHandle_t domain, event const& seen) noexcept {
    return with_event(domain, seen, [](thread_log& log, name const& label, details const& given) {
      return log.start(label, given);
    });
  }

  static void end(nvtxDomainHandle_t, nvtxRangeId_t id) noexcept {
    with_log([&](thread_log& log) { log.end(id); });
  }

  static void end_with(nvtxDomainHandle_t, nvtxRangeId_t id,
                       structured_payloads payloads) noexcept {
    with_log([&](thread_log& log) { log.with_fields(payloads, [&] { log.end(id); }); });
  }

  template <kind Of>
  static void instant(nvtxDomainHandle_t domain, event const& seen) noexcept {
    with_event(domain, seen, [](thread_log& log, name const& label, details const& given) {
      log.instant(Of, label, given);
    });
  }

  static void mark(nvtxDomainHandle_t domain, event const& seen) noexcept {
    instant<kind::mark>(domain, seen);
  }

  static void sample(nvtxDomainHandle_t domain, event const& seen) noexcept {
    instant<kind::counter>(domain, seen);
  }

  static void const* create_domain(std::string_view text) noexcept {
    return with_log([&](thread_log&) { return &intern(nullptr, text); });
  }

  static void const* register_string(nvtxDomainHandle_t domain, std::string_view text) noexcept {
    return with_log(
        [&](thread_log& log) { return &log.name_here(domain_of(domain), text).unknown_site; });
  }

  static void name_thread(std::uint32_t id, std::string_view text) noexcept {
    with_log([&](thread_log& log) { set_thread_name(log, id, text); });
  }

  static void name_stream(void* stream, std::string_view text) noexcept {
    gpu::note_stream_name(stream, text);
  }

  static void category_named(nvtxDomainHandle_t domain, std::uint32_t id) noexcept {
    with_log([&](thread_log& log) {
      cold_section const section;
      log.file().write_category_name(domain_of(domain), id);
    });
  }

  static void skip(unread what) noexcept {
    with_log([&](thread_log& log) {
      live::header& header = log.file().header();
      std::uint64_t& count = what == unread::counter_sample   ? header.unread_samples
                             : what == unread::deferred_event ? header.deferred_events
                             : what == unread::attribute      ? header.unread_attributes
                                                              : header.unknown_extensions;
      __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
    });
  }

  static std::int64_t now() noexcept { return static_cast<std::int64_t>(shared_clock().now()); }

  template <class Action>
  static auto guarded(Action action) noexcept {
    return with_log([&](thread_log&) { return action(); });
  }
};

}  // namespace

#pragma GCC visibility push(default)

/// NVTX calls this once for each executable and shared library, each of which has its own table.
extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table) {
  return attach() && nvtx::tool::core_calls<recording_tool>::attach(get_export_table) ? 1 : 0;
}

extern "C" int InitializeInjectionNvtxExtension(nvtx::tool::abi::extension const* extension) {
  if (!extension || !attach()) return 0;
  nvtx::tool::extension_calls<recording_tool>::attach(*extension);
  return 1;
}

extern "C" void x3d2_nvtx_tool_site_v1(void const* domain, char const* text, char const* file,
                                       unsigned line) {
  if (!attach() || !file) return;
  with_log([&](thread_log& log) {
    name const& label = log.name_here(domain_of(domain), text_or_empty(text));
    if (label.first_site.load(std::memory_order_relaxed) || &label == &folded_name()) return;
    intern_site(label, {text, file, line, X3D2_NVTX_UNIT_NONE, nullptr});
  });
}
static_assert(std::is_same_v<decltype(x3d2_nvtx_tool_site_v1), x3d2_nvtx_tool_site_fn>);

extern "C" void* x3d2_nvtx_tool_register_v1(void const* domain, x3d2_nvtx_call_site const* given) {
  if (!given || !attach()) return nullptr;
  return const_cast<site*>(with_log([&](thread_log& log) {
    return intern_site(log.name_here(domain_of(domain), text_or_empty(given->name)), *given);
  }));
}
static_assert(std::is_same_v<decltype(x3d2_nvtx_tool_register_v1), x3d2_nvtx_tool_register_fn>);

#pragma GCC visibility pop

}  // namespace x3d2::prof::recorder
