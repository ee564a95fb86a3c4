// SPDX-License-Identifier: BSD-3-Clause
// Turns NVTX's core calls into calls of a `Tool`, which has these static functions:
//
//   mark, push, start, sample (domain, event)     pop(domain)     end(domain, id)
//   pop_with(domain, payloads)     end_with(domain, id, payloads)
//   create_domain(text), register_string(domain, text), which return handles
//   name_thread(id, text)     name_stream(stream, text)     category_named(domain, id)
//   skip(unread)     now()
//   guarded(action), which runs an action that allocates
//   try_push and try_start (domain, attributes), short cuts that return -1 and 0 if they do nothing
//   unnamed_payload, the name of an event that has only a payload, and no name in that
#pragma once

#include <pthread.h>
#ifdef __linux__
#include <sys/syscall.h>
#include <unistd.h>
#endif

#include "definitions.hpp"
#include "payloads.hpp"
#include "tables.hpp"
#include "utf8.hpp"

namespace x3d2::nvtx::tool {

/// What a tool is told of but not given.
enum class unread { counter_sample, deferred_event, extension, attribute };

inline std::uint32_t pthread_id() noexcept {
  pthread_t const self = pthread_self();
  return load<std::uint32_t>(&self);
}

/// The calling thread, as nvtxNameOsThread knows it.
inline std::uint32_t os_thread_id() noexcept {
#ifdef __linux__
  return static_cast<std::uint32_t>(syscall(SYS_gettid));
#else
  return pthread_id();
#endif
}

template <class Tool>
class core_calls {
 public:
  /// False if the module has no tables.
  static bool attach(NvtxGetExportTableFunc_t export_table) {
    auto const* nvtx =
        static_cast<NvtxExportTableCallbacks const*>(export_table(NVTX_ETID_CALLBACKS));
    if (nvtx == nullptr) return false;
    fill_table(*nvtx, NVTX_CB_MODULE_CORE,
               {{NVTX_CBID_CORE_MarkEx, &in_default<&with_attributes<&Tool::mark>, attributes>},
                {NVTX_CBID_CORE_MarkA, &with_text<&Tool::mark, char>},
                {NVTX_CBID_CORE_MarkW, &with_text<&Tool::mark, wchar_t>},
                {NVTX_CBID_CORE_RangeStartEx, &in_default<&start, attributes>},
                {NVTX_CBID_CORE_RangeStartA, &with_text<&Tool::start, char>},
                {NVTX_CBID_CORE_RangeStartW, &with_text<&Tool::start, wchar_t>},
                {NVTX_CBID_CORE_RangeEnd, &in_default<&Tool::end, nvtxRangeId_t>},
                {NVTX_CBID_CORE_RangePushEx, &in_default<&push, attributes>},
                {NVTX_CBID_CORE_RangePushA, &with_text<&Tool::push, char>},
                {NVTX_CBID_CORE_RangePushW, &with_text<&Tool::push, wchar_t>},
                {NVTX_CBID_CORE_RangePop, +[] { return Tool::pop(nullptr); }},
                {NVTX_CBID_CORE_NameCategoryA,
                 &in_default<&name_category<char>, std::uint32_t, char const*>},
                {NVTX_CBID_CORE_NameCategoryW,
                 &in_default<&name_category<wchar_t>, std::uint32_t, wchar_t const*>},
                {NVTX_CBID_CORE_NameOsThreadA, &name_thread<char>},
                {NVTX_CBID_CORE_NameOsThreadW, &name_thread<wchar_t>}});
    fill_table(*nvtx, NVTX_CB_MODULE_CORE2,
               {{NVTX_CBID_CORE2_DomainMarkEx, &with_attributes<&Tool::mark>},
                {NVTX_CBID_CORE2_DomainRangeStartEx, &start},
                {NVTX_CBID_CORE2_DomainRangeEnd, &Tool::end},
                {NVTX_CBID_CORE2_DomainRangePushEx, &push},
                {NVTX_CBID_CORE2_DomainRangePop, &Tool::pop},
                {NVTX_CBID_CORE2_DomainNameCategoryA, &name_category<char>},
                {NVTX_CBID_CORE2_DomainNameCategoryW, &name_category<wchar_t>},
                {NVTX_CBID_CORE2_DomainRegisterStringA, &register_string<char>},
                {NVTX_CBID_CORE2_DomainRegisterStringW, &register_string<wchar_t>},
                {NVTX_CBID_CORE2_DomainCreateA, &create_domain<char>},
                {NVTX_CBID_CORE2_DomainCreateW, &create_domain<wchar_t>}});
    fill_table(*nvtx, NVTX_CB_MODULE_CUDA,
               {{NVTX_CBID_CUDA_NameCuStreamA, &name_stream<char>},
                {NVTX_CBID_CUDA_NameCuStreamW, &name_stream<wchar_t>}});
    fill_table(*nvtx, NVTX_CB_MODULE_CUDART,
               {{NVTX_CBID_CUDART_NameCudaStreamA, &name_stream<char>},
                {NVTX_CBID_CUDART_NameCudaStreamW, &name_stream<wchar_t>}});
    return true;
  }

 private:
  using attributes = nvtxEventAttributes_t const*;

  template <auto Call, class... Parameters>
  static auto in_default(Parameters... arguments) {
    return Call(nullptr, arguments...);
  }

  template <auto Call, class Letter>
  [[gnu::flatten]] static auto with_text(Letter const* message) {
    utf8<Letter> const name{message};
    event seen;
    seen.text = name.text;
    return Call(nullptr, seen);
  }

  /// All but a wide message and a structured payload.
  [[gnu::always_inline]] static event event_of(nvtxEventAttributes_t const& given) noexcept {
    event seen;
    if (given.messageType == NVTX_MESSAGE_TYPE_ASCII)
      seen.text = text_or_empty(given.message.ascii);
    if (given.messageType == NVTX_MESSAGE_TYPE_REGISTERED)
      seen.registered = given.message.registered;
    if (given.payloadType != NVTX_PAYLOAD_UNKNOWN) seen.payload = payload_of(given);
    seen.category = given.category;
    seen.has_color = given.colorType == NVTX_COLOR_ARGB;
    if (seen.has_color) seen.color = given.color;
    return seen;
  }

  // Flattened, so that a usual event stays in registers.
  template <auto Call>
  [[gnu::noinline, gnu::flatten]] static auto with_attributes(nvtxDomainHandle_t domain,
                                                              attributes given) {
    bool const is_usual = given != nullptr && given->messageType != NVTX_MESSAGE_TYPE_UNICODE &&
                          given->payloadType != abi::payloads::structured;
    return is_usual ? Call(domain, event_of(*given)) : with_any_attributes<Call>(domain, given);
  }

  template <auto Call>
  [[gnu::noinline]] static auto with_any_attributes(nvtxDomainHandle_t domain, attributes given) {
    if (given == nullptr) return Call(domain, event{});
    event seen = event_of(*given);
    bool const is_wide = given->messageType == NVTX_MESSAGE_TYPE_UNICODE;
    utf8<wchar_t> const wide{is_wide ? given->message.unicode : nullptr};
    if (is_wide) seen.text = wide.text;
    if (given->payloadType != abi::payloads::structured) return Call(domain, seen);
    seen.structured = {domain, load<abi::payloads::data const*>(&given->payload),
                       static_cast<std::size_t>(std::max(given->reserved0, 0))};
    payload_attributes const found{seen};
    if (!found.is_whole) Tool::skip(unread::attribute);
    return Call(domain, seen);
  }

  static int push(nvtxDomainHandle_t domain, attributes given) {
    int const level = Tool::try_push(domain, given);
    return level >= 0 ? level : with_attributes<&Tool::push>(domain, given);
  }

  static nvtxRangeId_t start(nvtxDomainHandle_t domain, attributes given) {
    nvtxRangeId_t const id = Tool::try_start(domain, given);
    return id != 0 ? id : with_attributes<&Tool::start>(domain, given);
  }

  template <class Letter>
  static void const* create_domain(Letter const* name) {
    return Tool::create_domain(utf8<Letter>{name}.text);
  }

  template <class Letter>
  static void const* register_string(nvtxDomainHandle_t domain, Letter const* text) {
    return Tool::register_string(domain, utf8<Letter>{text}.text);
  }

  template <class Letter>
  static void name_thread(std::uint32_t thread, Letter const* name) {
    // Many programs pass pthread_self() here, cut to 32 bits, where NVTX asks for the kernel's id.
    Tool::name_thread(thread == pthread_id() ? os_thread_id() : thread, utf8<Letter>{name}.text);
  }

  template <class Letter>
  static void name_stream(void* stream, Letter const* name) {
    Tool::name_stream(stream, utf8<Letter>{name}.text);
  }

  template <class Letter>
  static void name_category(nvtxDomainHandle_t domain, std::uint32_t id, Letter const* given) {
    utf8<Letter> const name{given};
    fingerprint content;
    content.add(name.text);
    bool const is_new = Tool::guarded([&] {
      return definitions<category_name>::define(domain, id, content,
                                                {from_malloc::string{name.text}});
    });
    if (is_new) Tool::category_named(domain, id);
  }
};

}  // namespace x3d2::nvtx::tool
