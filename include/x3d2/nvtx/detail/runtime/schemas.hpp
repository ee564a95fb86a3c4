// SPDX-License-Identifier: BSD-3-Clause
// Sends an event's fields as one structured payload.
//
// Nsight Systems 2025.3 shows text only if it is embedded and has a fixed size, and shows any
// padding with it. So a schema stands for the fields' names, types and exact sizes.
#pragma once

#include <x3d2/nvtx/detail/runtime/events.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

// As for the counters, an older core header may stand before this one on the path.
#if defined(NVTX_STATIC_CAST) && __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#endif

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

#if defined(NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE)

/// This module's schemas, by their description. An entry's `counter_id` is the schema's id.
inline entry_table schemas;
inline atomic<progress> payload_start{};

constexpr table_limits schema_limits() noexcept { return {8192, std::size_t{4} << 20U, false}; }

/// Text ends at a terminator, as NVTX would end it.
inline std::string_view field_text(label_text text) noexcept {
  std::string_view const whole = view_of(text);
  return {whole.data(), whole.find('\0') < whole.size() ? whole.find('\0') : whole.size()};
}

/// How a schema's description begins each entry. The entry's name follows, with a terminator.
struct entry_layout {
  std::uint64_t offset;
  std::uint64_t text_size;
  std::uint32_t type;  // a value_type
  std::uint32_t is_payload;
};

/// An event's fields as NVTX takes them, and the description of their schema.
class packed_fields {
 public:
  /// If `padded`, a text takes the next power of two, so that few sizes occur.
  packed_fields(void* domain_handle, event_attributes const& given, bool padded) noexcept
      : padded_{padded} {
    add_all(domain_handle, given);  // only measures
    data_ = data_buffer_.reserve(data_size_);
    description_ = description_buffer_.reserve(description_size_);
    if (!has_memory()) return;
    std::memset(data_, 0, data_size_);
    data_size_ = description_size_ = 0;
    add_all(domain_handle, given);
  }
  packed_fields(packed_fields const&) = delete;
  packed_fields& operator=(packed_fields const&) = delete;

  [[nodiscard]] bool has_memory() const noexcept {
    return data_ != nullptr && description_ != nullptr;
  }
  [[nodiscard]] std::string_view data() const noexcept { return {data_, data_size_}; }
  [[nodiscard]] std::string_view description() const noexcept {
    return {description_, description_size_};
  }

 private:
  void describe(void const* bytes, std::size_t size) noexcept {
    if (has_memory() && size != 0) std::memcpy(description_ + description_size_, bytes, size);
    description_size_ += size;
  }

  void add(std::string_view name, typed_value const& value, label_text text,
           bool is_payload) noexcept {
    std::string_view bytes{reinterpret_cast<char const*>(&value.bits), 8};
    entry_layout layout{data_size_, 0, static_cast<std::uint32_t>(value.type), is_payload};
    char const* const nothing = "";
    std::size_t text_size = 0;
    if (value.type == value_type::text) {
      bytes = field_text(text);
      text_size = padded_ && !bytes.empty() ? 16 : bytes.size();
      while (text_size < bytes.size()) text_size *= 2;
      layout.text_size = text_size;
      // To NVTX, a size of zero means a pointer.
      if (bytes.empty()) bytes = {reinterpret_cast<char const*>(&nothing), sizeof(void*)};
    }
    if (has_memory()) std::memcpy(data_ + data_size_, bytes.data(), bytes.size());
    data_size_ += text_size != 0 ? (text_size + 7) / 8 * 8 : 8;
    describe(&layout, sizeof layout);
    describe(name.data(), name.size());
    describe("", 1);
  }

  void add_all(void* domain_handle, event_attributes const& given) noexcept {
    describe(&domain_handle, sizeof domain_handle);
    for (std::uint32_t at = 0; at < given.field_count; ++at) {
      field_view const& each = given.fields[at];
      add(field_text(each.name), each.value, each.text, false);
    }
    // The fields take the place of the event's plain payload, so that goes with them.
    char const* const names[] = {"payload", "bytes", "flops"};
    if (given.number.type != value_type::none) add(names[given.unit], given.number, {}, true);
  }

  bool padded_;
  char* data_ = nullptr;
  char* description_ = nullptr;
  std::size_t data_size_ = 0;
  std::size_t description_size_ = 0;
  scratch_buffer data_buffer_{};
  scratch_buffer description_buffer_{};
};

/// Zero if the tool takes no schemas. The entries' names point into `description`.
X3D2_NVTX_DETAIL_RARE std::uint64_t register_schema(void* domain_handle,
                                                    std::string_view description,
                                                    std::size_t payload_size) noexcept {
  constexpr std::uint64_t types[] = {0, NVTX_PAYLOAD_ENTRY_TYPE_UINT64,
                                     NVTX_PAYLOAD_ENTRY_TYPE_INT64, NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE,
                                     NVTX_PAYLOAD_ENTRY_TYPE_CSTRING};
  auto* const entries = static_cast<nvtxPayloadSchemaEntry_t*>(os::allocate_zeroed(
      (description.size() / sizeof(entry_layout) + 1) * sizeof(nvtxPayloadSchemaEntry_t)));
  if (entries == nullptr) return 0;
  nvtxPayloadSchemaAttr_t schema{};
  for (std::size_t at = sizeof domain_handle; at < description.size();) {
    entry_layout layout{};
    std::memcpy(&layout, description.data() + at, sizeof layout);
    nvtxPayloadSchemaEntry_t& entry = entries[schema.numEntries++];
    entry.type = types[layout.type];
    entry.name = description.data() + at + sizeof layout;
    entry.description = layout.is_payload != 0 ? X3D2_NVTX_TOOL_PAYLOAD_DESCRIPTION : nullptr;
    entry.arrayOrUnionDetail = layout.text_size;
    entry.offset = layout.offset;
    if (entry.type == NVTX_PAYLOAD_ENTRY_TYPE_CSTRING && layout.text_size == 0) {
      entry.flags = NVTX_PAYLOAD_ENTRY_FLAG_POINTER;
    }
    at += sizeof layout + std::strlen(entry.name) + 1;
  }
  schema.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                     NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES |
                     NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_STATIC_SIZE;
  schema.type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC;
  schema.entries = entries;
  schema.payloadStaticSize = payload_size;
  std::uint64_t const id =
      nvtxPayloadSchemaRegister(static_cast<nvtxDomainHandle_t>(domain_handle), &schema);
  os::release(entries);
  return id;
}

X3D2_NVTX_DETAIL_RARE table_entry* add_schema(void* domain_handle,
                                              packed_fields const& fields) noexcept {
  reentry_guard const call;
  auto const start = [] { nvtxDomainIsEnabled(nullptr); };  // any call starts the extension
  if (!start_once(call, payload_start, start)) return nullptr;
  if (has_room(schemas, schema_limits(), fields.description().size())) {
    spin_lock_guard const guard{call};
    table_entry* entry = find(schemas, schema_limits(), nullptr, fields.description());
    if (entry != nullptr) return entry;
    if ((entry = prepare(schemas, schema_limits(), nullptr, fields.description())) != nullptr) {
      entry->counter_id = register_schema(domain_handle, text_of(entry), fields.data().size());
      publish(schemas, schema_limits(), *entry);
      return entry;
    }
  }
  warn_once(warning::too_many_schemas,
            {"past 8,192 combinations of fields' names, types and sizes in one module, events with "
             "a new one are sent without their fields"});
  return nullptr;
}

X3D2_NVTX_DETAIL_ENTRY std::uint64_t send_with_fields(event_kind kind, void* domain_handle,
                                                      void* plain,
                                                      event_attributes const& given) noexcept {
  nvtx_event& event = *static_cast<nvtx_event*>(plain);
  for (bool const padded : {false, true}) {
    packed_fields const fields{domain_handle, given, padded};
    if (!fields.has_memory()) break;
    table_entry const* schema = find(schemas, schema_limits(), nullptr, fields.description());
    // Exact sizes may take half of the table. The rest is for the padded ones.
    if (schema == nullptr && !padded && schemas.count >= schema_limits().count / 2) continue;
    if (schema == nullptr) schema = add_schema(domain_handle, fields);
    if (schema == nullptr || schema->counter_id == 0) break;
    nvtxPayloadData_t const payload{schema->counter_id, fields.data().size(), fields.data().data()};
    event.payloadType = NVTX_PAYLOAD_TYPE_EXT;
    event.reserved0 = 1;
    event.payload.ullValue = reinterpret_cast<std::uintptr_t>(&payload);
    return send(kind, domain_handle, event);
  }
  return send(kind, domain_handle, event);
}

#else

X3D2_NVTX_DETAIL_ENTRY std::uint64_t send_with_fields(event_kind kind, void* domain_handle,
                                                      void* plain,
                                                      event_attributes const&) noexcept {
  return send(kind, domain_handle, *static_cast<nvtx_event*>(plain));
}

#endif

X3D2_NVTX_DETAIL_END_HIDDEN
