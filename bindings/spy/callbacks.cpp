// The spy as NVTX sees it: a tool that fills the callback tables of each module.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#if defined(NVTX_STATIC_CAST) && __has_include(<nvtx3/nvToolsExtCounters.h>)
#include <nvtx3/nvToolsExtCounters.h>
#endif

#include "event_log.hpp"

#include <x3d2/nvtx/tool.h>

#include <atomic>
#include <cwchar>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <utility>

namespace x3d2::nvtx::testing {
namespace {

struct known_text {
  std::set<std::string> strings;  // a handle is the address of one of these
  std::map<std::pair<std::string, std::string>, std::pair<std::string, unsigned>> sites;
};

/// Guarded by the log's mutex, and like it never destroyed.
known_text& known() {
  static auto* const text = new known_text;
  return *text;
}

std::string text_from(char const* text) { return text != nullptr ? text : ""; }

std::string text_from(wchar_t const* text) {
  if (text == nullptr) return {};
  return std::filesystem::path{std::u32string{text, text + std::wcslen(text)}}.string();
}

std::string text_behind(void const* handle) {
  return handle != nullptr ? *static_cast<std::string const*>(handle) : "";
}

template <class Handle, class Letter>
Handle handle_for(Letter const* text) {
  std::lock_guard const lock{the_log().mutex};
  return reinterpret_cast<Handle>(
      const_cast<std::string*>(&*known().strings.insert(text_from(text)).first));
}

number payload_of(nvtxEventAttributes_t const& given) {
  switch (given.payloadType) {
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT64:
      return std::uint64_t{given.payload.ullValue};
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT32:
      return std::uint64_t{given.payload.uiValue};
    case NVTX_PAYLOAD_TYPE_INT64:
      return std::int64_t{given.payload.llValue};
    case NVTX_PAYLOAD_TYPE_INT32:
      return std::int64_t{given.payload.iValue};
    case NVTX_PAYLOAD_TYPE_DOUBLE:
      return given.payload.dValue;
    case NVTX_PAYLOAD_TYPE_FLOAT:
      return double{given.payload.fValue};
    default:
      return {};
  }
}

template <class Letter>
event event_from(Letter const* text) {
  event result;
  result.name = text_from(text);
  return result;
}

event event_from(nvtxEventAttributes_t const* given) {
  event result;
  if (given == nullptr) return result;
  result.registered = given->messageType == NVTX_MESSAGE_TYPE_REGISTERED;
  if (result.registered) result.name = text_behind(given->message.registered);
  if (given->messageType == NVTX_MESSAGE_TYPE_ASCII) result.name = text_from(given->message.ascii);
  if (given->messageType == NVTX_MESSAGE_TYPE_UNICODE) {
    result.name = text_from(given->message.unicode);
  }
  if (given->colorType == NVTX_COLOR_ARGB) result.color = given->color;
  result.category = given->category;
  result.payload = payload_of(*given);
  return result;
}

void keep(event_kind kind, nvtxDomainHandle_t domain, event seen, std::uint64_t range_id = 0) {
  static std::atomic<int> threads{0};
  thread_local int const thread_number = ++threads;
  seen.kind = kind;
  seen.domain = text_behind(domain);
  seen.thread = std::this_thread::get_id();
  seen.thread_number = thread_number;
  seen.range_id = range_id;

  std::lock_guard const lock{the_log().mutex};
  if (the_log().spies == 0) return;
  if (auto const site = known().sites.find({seen.domain, seen.name}); site != known().sites.end()) {
    seen.file = site->second.first;
    seen.line = site->second.second;
  }
  the_log().events.push_back(std::move(seen));
}

template <class Message>
void mark(nvtxDomainHandle_t domain, Message const* message) {
  keep(event_kind::mark, domain, event_from(message));
}

// Push and pop return what Nsight Systems does, so that code which trusts it fails here too.
template <class Message>
int push(nvtxDomainHandle_t domain, Message const* message) {
  keep(event_kind::push, domain, event_from(message));
  return -1;
}

int pop(nvtxDomainHandle_t domain) {
  keep(event_kind::pop, domain, {});
  return -1;
}

std::atomic<nvtxRangeId_t> ranges_started{0};

template <class Message>
nvtxRangeId_t start(nvtxDomainHandle_t domain, Message const* message) {
  nvtxRangeId_t const id = ++ranges_started;
  keep(event_kind::start, domain, event_from(message), id);
  return id;
}

void end(nvtxDomainHandle_t domain, nvtxRangeId_t id) { keep(event_kind::end, domain, {}, id); }

template <class Letter>
nvtxStringHandle_t register_string(nvtxDomainHandle_t /*domain*/, Letter const* text) {
  return handle_for<nvtxStringHandle_t>(text);
}

/// The same callback for the functions that take no domain.
template <auto Callback, class... Parameters>
auto in_default(Parameters... arguments) {
  return Callback(nullptr, arguments...);
}

struct slot {
  template <class Function>
  slot(unsigned at, Function* callback)
      : index{at}, function{reinterpret_cast<NvtxFunctionPointer>(callback)} {}

  unsigned index;
  NvtxFunctionPointer function;
};

void fill(NvtxExportTableCallbacks const& nvtx, NvtxCallbackModule which,
          std::initializer_list<slot> slots) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (nvtx.GetModuleFunctionTable(which, &table, &size) == 0) return;
  for (slot const& entry : slots) {
    if (entry.index < size && table[entry.index] != nullptr) *table[entry.index] = entry.function;
  }
}

}  // namespace

#define X3D2_NVTX_EXPORT extern "C" __attribute__((visibility("default")))

X3D2_NVTX_EXPORT int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  auto const* nvtx =
      static_cast<NvtxExportTableCallbacks const*>(export_table(NVTX_ETID_CALLBACKS));
  if (nvtx == nullptr) return 0;
  using full = nvtxEventAttributes_t;
  fill(*nvtx, NVTX_CB_MODULE_CORE,
       {{NVTX_CBID_CORE_MarkEx, &in_default<mark<full>, full const*>},
        {NVTX_CBID_CORE_MarkA, &in_default<mark<char>, char const*>},
        {NVTX_CBID_CORE_MarkW, &in_default<mark<wchar_t>, wchar_t const*>},
        {NVTX_CBID_CORE_RangeStartEx, &in_default<start<full>, full const*>},
        {NVTX_CBID_CORE_RangeStartA, &in_default<start<char>, char const*>},
        {NVTX_CBID_CORE_RangeStartW, &in_default<start<wchar_t>, wchar_t const*>},
        {NVTX_CBID_CORE_RangeEnd, &in_default<end, nvtxRangeId_t>},
        {NVTX_CBID_CORE_RangePushEx, &in_default<push<full>, full const*>},
        {NVTX_CBID_CORE_RangePushA, &in_default<push<char>, char const*>},
        {NVTX_CBID_CORE_RangePushW, &in_default<push<wchar_t>, wchar_t const*>},
        {NVTX_CBID_CORE_RangePop, +[] { return pop(nullptr); }}});
  fill(*nvtx, NVTX_CB_MODULE_CORE2,
       {{NVTX_CBID_CORE2_DomainMarkEx, &mark<full>},
        {NVTX_CBID_CORE2_DomainRangeStartEx, &start<full>},
        {NVTX_CBID_CORE2_DomainRangeEnd, &end},
        {NVTX_CBID_CORE2_DomainRangePushEx, &push<full>},
        {NVTX_CBID_CORE2_DomainRangePop, &pop},
        {NVTX_CBID_CORE2_DomainRegisterStringA, &register_string<char>},
        {NVTX_CBID_CORE2_DomainRegisterStringW, &register_string<wchar_t>},
        {NVTX_CBID_CORE2_DomainCreateA, &handle_for<nvtxDomainHandle_t, char>},
        {NVTX_CBID_CORE2_DomainCreateW, &handle_for<nvtxDomainHandle_t, wchar_t>}});
  return 1;
}

X3D2_NVTX_EXPORT void x3d2_nvtx_tool_site_v1(void const* domain, char const* name, char const* file,
                                             unsigned line) {
  std::lock_guard const lock{the_log().mutex};
  known().sites[{text_behind(domain), name}] = {file, line};
}

#if defined(NVTX_EXT_COUNTERS_COMPATID)
namespace {

std::uint64_t register_counter(nvtxDomainHandle_t /*domain*/, nvtxCounterAttr_t const* counter) {
  return handle_for<std::uintptr_t>(counter->name);
}

template <class Number>
void sample_counter(nvtxDomainHandle_t domain, std::uint64_t id, Number value) {
  event seen;
  {  // Programs may choose ids of their own, so this one need not be ours.
    std::lock_guard const lock{the_log().mutex};
    for (std::string const& text : known().strings) {
      if (reinterpret_cast<std::uintptr_t>(&text) == id) seen.name = text;
    }
  }
  seen.payload = value;
  keep(event_kind::counter, domain, std::move(seen));
}

}  // namespace

X3D2_NVTX_EXPORT int InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t* extension) {
  if (extension->moduleId != NVTX_EXT_COUNTERS_MODULEID) return 1;
  std::intptr_t* const slots = extension->segments[0].functionSlots;
  slots[NVTX3EXT_CBID_nvtxCounterRegister] = reinterpret_cast<std::intptr_t>(&register_counter);
  slots[NVTX3EXT_CBID_nvtxCounterSampleInt64] =
      reinterpret_cast<std::intptr_t>(&sample_counter<std::int64_t>);
  slots[NVTX3EXT_CBID_nvtxCounterSampleFloat64] =
      reinterpret_cast<std::intptr_t>(&sample_counter<double>);
  return 1;
}
#endif

}  // namespace x3d2::nvtx::testing
