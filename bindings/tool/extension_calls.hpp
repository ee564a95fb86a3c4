// SPDX-License-Identifier: BSD-3-Clause
// NVTX's extensions, which start through an entry point of their own.
#pragma once

#include "counter_calls.hpp"

namespace x3d2::nvtx::tool {

template <class Tool>
class extension_calls {
 public:
  static void attach(abi::extension const& extension) {
    if (extension.id == abi::counters::id) counter_calls<Tool>::attach(extension);
    if (extension.id == abi::payloads::id) attach_payloads(extension);
  }

 private:
  using payloads = abi::payloads::data const*;

  // A range that a core call opened may be closed here, so ranges are followed in any version.
  static void attach_payloads(abi::extension const& extension) {
    namespace slots = abi::payloads;
    fill_table(extension, {{slots::mark, &with_payloads<&Tool::mark>},
                           {slots::push, &with_payloads<&Tool::push>},
                           {slots::start, &with_payloads<&Tool::start>},
                           {slots::pop, &pop},
                           {slots::end, &end},
                           {slots::is_enabled, &is_enabled}});
    if (extension.version < slots::oldest_version || extension.version > slots::newest_version) {
      return Tool::skip(unread::extension);
    }
    fill_table(extension,
               {{slots::register_schema, &define<abi::payloads::schema, &define_schema>},
                {slots::register_enum, &define<abi::payloads::enumeration, &define_enum>},
                {slots::timestamp, &Tool::now},
                {slots::submit, &submit<payloads, std::size_t>},
                {slots::submit_batch, &submit<void const*>}});
  }

  template <auto Call>
  static auto with_payloads(nvtxDomainHandle_t domain, payloads data, std::size_t count) {
    event seen;
    seen.structured = {domain, data, count};
    payload_attributes const found{seen};
    if (!found.is_whole) Tool::skip(unread::attribute);
    if (seen.registered == nullptr && seen.text.empty()) seen.text = Tool::unnamed_payload;
    return Call(domain, seen);
  }

  static int pop(nvtxDomainHandle_t domain, payloads data, std::size_t count) {
    return Tool::pop_with(domain, {domain, data, count});
  }

  static void end(nvtxDomainHandle_t domain, nvtxRangeId_t id, payloads data, std::size_t count) {
    Tool::end_with(domain, id, {domain, data, count});
  }

  static std::uint8_t is_enabled(nvtxDomainHandle_t) { return 1; }

  template <class Description, auto Define>
  static std::uint64_t define(nvtxDomainHandle_t domain, Description const* given) {
    return given != nullptr ? Tool::guarded([&] { return Define(domain, *given); }) : 0;
  }

  template <class... Events>
  static void submit(nvtxDomainHandle_t, Events...) {
    Tool::skip(unread::deferred_event);
  }
};

}  // namespace x3d2::nvtx::tool
