// The recorder as an NVTX tool: the callbacks of the CORE and CORE2 modules.
#include <initializer_list>
#include <type_traits>

#include <x3d2/nvtx/tool.h>

#include "recorder/nvtx_handles.hpp"
#include "recorder/process.hpp"

namespace x3d2::prof::recorder {
namespace {

using attributes = nvtxEventAttributes_t const*;
using narrow = char const*;
using wide = wchar_t const*;

name const& name_of(name const* domain, narrow text) { return intern(domain, text_or_empty(text)); }
[[gnu::noinline]] name const& name_of(name const* domain, wide text) {
  return intern(domain, to_utf8(text));
}

[[gnu::always_inline]] inline name const& name_of(name const* domain, attributes event) {
  switch (event ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return registered_name(domain, event->message.registered);
    case NVTX_MESSAGE_TYPE_ASCII:
      return name_of(domain, event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
      return name_of(domain, event->message.unicode);
    default:
      return intern(domain, "");
  }
}

payload payload_of(void const*) { return {}; }

[[gnu::always_inline]] inline payload payload_of(attributes event) {
  if (!event || event->payloadType == NVTX_PAYLOAD_UNKNOWN) return {};
  switch (event->payloadType) {
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT64:
      return static_cast<double>(event->payload.ullValue);
    case NVTX_PAYLOAD_TYPE_INT64:
      return static_cast<double>(event->payload.llValue);
    case NVTX_PAYLOAD_TYPE_DOUBLE:
      return event->payload.dValue;
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT32:
      return event->payload.uiValue;
    case NVTX_PAYLOAD_TYPE_INT32:
      return event->payload.iValue;
    case NVTX_PAYLOAD_TYPE_FLOAT:
      return event->payload.fValue;
    default:  // The extended payload type holds a pointer, not a number.
      return {};
  }
}

template <class Message>
void mark(nvtxDomainHandle_t domain, Message message) {
  with_log([&](thread_log& log) {
    log.instant(kind::mark, name_of(from_handle(domain), message), payload_of(message));
  });
}

template <class Message>
nvtxRangeId_t start(nvtxDomainHandle_t domain, Message message) {
  return with_log([&](thread_log& log) {
    return start_range(log, name_of(from_handle(domain), message), payload_of(message));
  });
}

void end(nvtxDomainHandle_t, nvtxRangeId_t id) {
  with_log([&](thread_log& log) { end_range(log, id); });
}

template <class Message>
[[gnu::noinline]] int push(nvtxDomainHandle_t handle, Message message) {
  return with_log([&](thread_log& log) {
    name const* const domain = from_handle(handle);
    name const& label = name_of(domain, message);
    int const level = log.try_push(domain, label, payload_of(message));
    return level >= 0 ? level : log.push(domain, label, payload_of(message));
  });
}

// A registered name with no payload is what a hot loop sends.
int push_event(nvtxDomainHandle_t handle, attributes event) {
  int const level = try_with_log([&](thread_log& log) {
    if (!event || event->messageType != NVTX_MESSAGE_TYPE_REGISTERED ||
        event->payloadType != NVTX_PAYLOAD_UNKNOWN)
      return -1;
    name const* const label = from_handle(event->message.registered);
    return label && label->domain == from_handle(handle) ? log.try_push(label->domain, *label, {})
                                                         : -1;
  });
  return level >= 0 ? level : push(handle, event);
}

[[gnu::noinline]] int pop_any(nvtxDomainHandle_t domain) {
  return with_log([&](thread_log& log) { return log.pop(from_handle(domain)); });
}

int pop(nvtxDomainHandle_t domain) {
  int const level = try_with_log([&](thread_log& log) { return log.try_pop(from_handle(domain)); });
  return level >= 0 ? level : pop_any(domain);
}

template <class Handle, class Text>
Handle register_text(nvtxDomainHandle_t domain, Text text) {
  return with_log(
      [&](thread_log&) { return to_handle<Handle>(name_of(from_handle(domain), text)); });
}

void name_thread(std::uint32_t id, narrow text) {
  with_log([&](thread_log& log) { set_thread_name(log, id, text_or_empty(text)); });
}

void name_thread_wide(std::uint32_t id, wide text) {
  with_log([&](thread_log& log) { set_thread_name(log, id, to_utf8(text)); });
}

template <auto Function, class... Arguments>
auto in_default_domain(Arguments... arguments) {
  return Function(nullptr, arguments...);
}

struct callback {
  template <class Function>
  callback(unsigned slot_id, Function* address)
      : id{slot_id}, function{reinterpret_cast<NvtxFunctionPointer>(address)} {}

  unsigned id;
  NvtxFunctionPointer function;
};

// The legacy library's tables are shorter, and it may lack a module.
void install(NvtxExportTableCallbacks const& exports, NvtxCallbackModule module,
             std::initializer_list<callback> callbacks) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (exports.GetModuleFunctionTable(module, &table, &size) == 0 || !table) return;
  for (auto const& [id, function] : callbacks) {
    if (id < size && table[id]) *table[id] = function;
  }
}

void install_all(NvtxExportTableCallbacks const& exports) {
  install(exports, NVTX_CB_MODULE_CORE,
          {{NVTX_CBID_CORE_MarkEx, in_default_domain<mark<attributes>, attributes>},
           {NVTX_CBID_CORE_MarkA, in_default_domain<mark<narrow>, narrow>},
           {NVTX_CBID_CORE_MarkW, in_default_domain<mark<wide>, wide>},
           {NVTX_CBID_CORE_RangeStartEx, in_default_domain<start<attributes>, attributes>},
           {NVTX_CBID_CORE_RangeStartA, in_default_domain<start<narrow>, narrow>},
           {NVTX_CBID_CORE_RangeStartW, in_default_domain<start<wide>, wide>},
           {NVTX_CBID_CORE_RangeEnd, in_default_domain<end, nvtxRangeId_t>},
           {NVTX_CBID_CORE_RangePushEx, in_default_domain<push_event, attributes>},
           {NVTX_CBID_CORE_RangePushA, in_default_domain<push<narrow>, narrow>},
           {NVTX_CBID_CORE_RangePushW, in_default_domain<push<wide>, wide>},
           {NVTX_CBID_CORE_RangePop, +[] { return pop(nullptr); }},
           {NVTX_CBID_CORE_NameOsThreadA, name_thread},
           {NVTX_CBID_CORE_NameOsThreadW, name_thread_wide}});
  install(exports, NVTX_CB_MODULE_CORE2,
          {{NVTX_CBID_CORE2_DomainMarkEx, mark<attributes>},
           {NVTX_CBID_CORE2_DomainRangeStartEx, start<attributes>},
           {NVTX_CBID_CORE2_DomainRangeEnd, end},
           {NVTX_CBID_CORE2_DomainRangePushEx, push_event},
           {NVTX_CBID_CORE2_DomainRangePop, pop},
           {NVTX_CBID_CORE2_DomainRegisterStringA, register_text<nvtxStringHandle_t, narrow>},
           {NVTX_CBID_CORE2_DomainRegisterStringW, register_text<nvtxStringHandle_t, wide>},
           {NVTX_CBID_CORE2_DomainCreateA,
            in_default_domain<register_text<nvtxDomainHandle_t, narrow>, narrow>},
           {NVTX_CBID_CORE2_DomainCreateW,
            in_default_domain<register_text<nvtxDomainHandle_t, wide>, wide>}});
}

}  // namespace

#pragma GCC visibility push(default)

/// NVTX calls this once for each executable and shared library, each of which has its own table.
extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table) {
  auto const* exports =
      static_cast<NvtxExportTableCallbacks const*>(get_export_table(NVTX_ETID_CALLBACKS));
  if (!exports || !attach()) return 0;
  install_all(*exports);
  return 1;
}

extern "C" void x3d2_nvtx_tool_site_v1(void const* domain, char const* text, char const* file,
                                       unsigned line) {
  if (!attach()) return;
  with_log([&](thread_log&) {
    set_site(name_of(from_handle(domain), text), text_or_empty(file), line);
  });
}
static_assert(std::is_same_v<decltype(x3d2_nvtx_tool_site_v1), x3d2_nvtx_tool_site_fn>);

#pragma GCC visibility pop

}  // namespace x3d2::prof::recorder
