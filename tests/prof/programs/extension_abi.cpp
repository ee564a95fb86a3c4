// Holds the tools' own declarations of NVTX's extensions against NVTX's headers.
#include <nvtx3/nvToolsExtCounters.h>

#include <cstddef>

#include "tool/schemas.hpp"

namespace {

namespace tool = x3d2::nvtx::tool;
namespace payloads = tool::abi::payloads;
namespace counters = tool::abi::counters;

#define SAME_FIELD(Ours, ours, Theirs, theirs)                      \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) && \
                sizeof(Ours::ours) == sizeof(Theirs::theirs))
#define SAME(ours, theirs) \
  static_assert(static_cast<std::int64_t>(ours) == static_cast<std::int64_t>(theirs))

// NOLINTBEGIN(bugprone-sizeof-expression): the sizes of pointers are meant.
SAME_FIELD(tool::abi::extension, id, nvtxExtModuleInfo_t, moduleId);
SAME_FIELD(tool::abi::extension, version, nvtxExtModuleInfo_t, compatId);
SAME_FIELD(tool::abi::extension, table_count, nvtxExtModuleInfo_t, segmentsCount);
SAME_FIELD(tool::abi::extension, tables, nvtxExtModuleInfo_t, segments);
SAME_FIELD(tool::abi::slot_table, size, nvtxExtModuleSegment_t, slotCount);
SAME_FIELD(tool::abi::slot_table, slots, nvtxExtModuleSegment_t, functionSlots);
SAME_FIELD(payloads::data, schema, nvtxPayloadData_t, schemaId);
SAME_FIELD(payloads::data, size, nvtxPayloadData_t, size);
SAME_FIELD(payloads::data, bytes, nvtxPayloadData_t, payload);
SAME_FIELD(payloads::entry, flags, nvtxPayloadSchemaEntry_t, flags);
SAME_FIELD(payloads::entry, type, nvtxPayloadSchemaEntry_t, type);
SAME_FIELD(payloads::entry, name, nvtxPayloadSchemaEntry_t, name);
SAME_FIELD(payloads::entry, length, nvtxPayloadSchemaEntry_t, arrayOrUnionDetail);
SAME_FIELD(payloads::entry, offset, nvtxPayloadSchemaEntry_t, offset);
SAME_FIELD(payloads::schema, fields_given, nvtxPayloadSchemaAttr_t, fieldMask);
SAME_FIELD(payloads::schema, name, nvtxPayloadSchemaAttr_t, name);
SAME_FIELD(payloads::schema, type, nvtxPayloadSchemaAttr_t, type);
SAME_FIELD(payloads::schema, entries, nvtxPayloadSchemaAttr_t, entries);
SAME_FIELD(payloads::schema, entry_count, nvtxPayloadSchemaAttr_t, numEntries);
SAME_FIELD(payloads::schema, size, nvtxPayloadSchemaAttr_t, payloadStaticSize);
SAME_FIELD(payloads::schema, packing, nvtxPayloadSchemaAttr_t, packAlign);
SAME_FIELD(payloads::schema, id, nvtxPayloadSchemaAttr_t, schemaId);
SAME_FIELD(payloads::entry, description, nvtxPayloadSchemaEntry_t, description);
SAME_FIELD(payloads::enumerator, name, nvtxPayloadEnum_t, name);
SAME_FIELD(payloads::enumerator, value, nvtxPayloadEnum_t, value);
SAME_FIELD(payloads::enumeration, fields_given, nvtxPayloadEnumAttr_t, fieldMask);
SAME_FIELD(payloads::enumeration, entries, nvtxPayloadEnumAttr_t, entries);
SAME_FIELD(payloads::enumeration, entry_count, nvtxPayloadEnumAttr_t, numEntries);
SAME_FIELD(payloads::enumeration, size, nvtxPayloadEnumAttr_t, sizeOfEnum);
SAME_FIELD(payloads::enumeration, id, nvtxPayloadEnumAttr_t, schemaId);
SAME_FIELD(counters::description, schema, nvtxCounterAttr_t, schemaId);
SAME_FIELD(counters::description, name, nvtxCounterAttr_t, name);
SAME_FIELD(counters::description, id, nvtxCounterAttr_t, counterId);
SAME_FIELD(counters::batch, counter, nvtxCounterBatch_t, counterId);
SAME_FIELD(counters::batch, samples, nvtxCounterBatch_t, counters);
SAME_FIELD(counters::batch, size, nvtxCounterBatch_t, countersSize);
// NOLINTEND(bugprone-sizeof-expression)
SAME(sizeof(payloads::data), sizeof(nvtxPayloadData_t));
SAME(sizeof(payloads::entry), sizeof(nvtxPayloadSchemaEntry_t));
SAME(sizeof(payloads::enumerator), sizeof(nvtxPayloadEnum_t));

SAME(payloads::id, NVTX_EXT_PAYLOAD_MODULEID);
SAME(payloads::structured, NVTX_PAYLOAD_TYPE_EXT);
SAME(payloads::first_union_type, NVTX_PAYLOAD_SCHEMA_TYPE_UNION);
SAME(payloads::register_schema, NVTX3EXT_CBID_nvtxPayloadSchemaRegister);
SAME(payloads::dynamic_type, NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC);
SAME(payloads::only_referred_to, NVTX_TYPE_PAYLOAD_SCHEMA_REFERENCED);
SAME(payloads::register_enum, NVTX3EXT_CBID_nvtxPayloadEnumRegister);
SAME(payloads::mark, NVTX3EXT_CBID_nvtxMarkPayload);
SAME(payloads::push, NVTX3EXT_CBID_nvtxRangePushPayload);
SAME(payloads::pop, NVTX3EXT_CBID_nvtxRangePopPayload);
SAME(payloads::start, NVTX3EXT_CBID_nvtxRangeStartPayload);
SAME(payloads::end, NVTX3EXT_CBID_nvtxRangeEndPayload);
SAME(payloads::is_enabled, NVTX3EXT_CBID_nvtxDomainIsEnabled);
SAME(payloads::timestamp, NVTX3EXT_CBID_nvtxTimestampGet);
SAME(payloads::submit, NVTX3EXT_CBID_nvtxEventSubmit);
SAME(payloads::submit_batch, NVTX3EXT_CBID_nvtxEventBatchSubmit);
SAME(payloads::pointer, NVTX_PAYLOAD_ENTRY_FLAG_POINTER);
SAME(payloads::fixed_array, NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE);
SAME(payloads::zero_terminated, NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED);
SAME(payloads::length_in_entry, NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_LENGTH_INDEX);
SAME(payloads::length_in_payload, NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_LENGTH_PAYLOAD_INDEX);
SAME(payloads::offset_mask,
     NVTX_PAYLOAD_ENTRY_FLAG_OFFSET_FROM_BASE | NVTX_PAYLOAD_ENTRY_FLAG_OFFSET_FROM_HERE);
SAME(payloads::hidden, NVTX_PAYLOAD_ENTRY_FLAG_HIDE);
SAME(payloads::message, NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE);
SAME(payloads::timestamp_entry, NVTX_PAYLOAD_ENTRY_FLAG_TIMESTAMP);
SAME(payloads::category, NVTX_PAYLOAD_ENTRY_TYPE_CATEGORY);
SAME(payloads::color, NVTX_PAYLOAD_ENTRY_TYPE_COLOR_ARGB);
SAME(payloads::c_string, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING);
SAME(payloads::c_string_utf32, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF32);
SAME(payloads::string_handle, NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE);
SAME(payloads::has_name, NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME);
SAME(payloads::has_entry_count, NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES);
SAME(payloads::has_size, NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_STATIC_SIZE);
SAME(payloads::has_packing, NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ALIGNMENT);
SAME(payloads::has_id, NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_SCHEMA_ID);
SAME(payloads::enum_has_size, NVTX_PAYLOAD_ENUM_ATTR_FIELD_SIZE);
SAME(payloads::enum_has_id, NVTX_PAYLOAD_ENUM_ATTR_FIELD_SCHEMA_ID);
SAME(counters::id, NVTX_EXT_COUNTERS_MODULEID);
SAME(counters::zero, NVTX_COUNTER_SAMPLE_ZERO);
SAME(counters::unchanged, NVTX_COUNTER_SAMPLE_UNCHANGED);
SAME(counters::register_counter, NVTX3EXT_CBID_nvtxCounterRegister);
SAME(counters::sample_integer, NVTX3EXT_CBID_nvtxCounterSampleInt64);
SAME(counters::sample_real, NVTX3EXT_CBID_nvtxCounterSampleFloat64);
SAME(counters::sample_bytes, NVTX3EXT_CBID_nvtxCounterSample);
SAME(counters::sample_nothing, NVTX3EXT_CBID_nvtxCounterSampleNoValue);
SAME(counters::submit_batch, NVTX3EXT_CBID_nvtxCounterBatchSubmit);

}  // namespace

/// Whether each C type has the size that NVTX gives it.
bool types_agree_with_nvtx() {
  auto const& theirs = NVTX_EXT_PAYLOAD_VERSIONED_ID(nvtxExtPayloadTypeInfo);
  for (unsigned type = 1; type <= NVTX_PAYLOAD_ENTRY_TYPE_WCHAR; ++type) {
    if (tool::scalar_type_of(type).size != theirs[type].size) return false;
  }
  return true;
}
