// Counters and structured payloads, which NVTX has from CUDA 13.0.
#include <nvtx3/nvToolsExtCounters.h>

#include <cstdint>

namespace {

std::uint64_t counter(char const* name, std::uint64_t type, std::uint64_t id) {
  nvtxCounterAttr_t attributes{};
  attributes.structSize = sizeof attributes;
  attributes.schemaId = type;
  attributes.name = name;
  attributes.counterId = id;
  return nvtxCounterRegister(nullptr, &attributes);
}

std::uint64_t schema(char const* name, std::uint64_t flags, std::uint64_t type, std::size_t size) {
  nvtxPayloadSchemaEntry_t entry{};
  entry.flags = flags;
  entry.type = type;
  entry.arrayOrUnionDetail = type == NVTX_PAYLOAD_ENTRY_TYPE_CSTRING ? size : 0;
  nvtxPayloadSchemaAttr_t attributes{};
  attributes.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
                         NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                         NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES |
                         NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_STATIC_SIZE;
  attributes.name = name;
  attributes.type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC;
  attributes.entries = &entry;
  attributes.numEntries = 1;
  attributes.payloadStaticSize = size;
  return nvtxPayloadSchemaRegister(nullptr, &attributes);
}

}  // namespace

int main() {
  nvtxCounterSampleInt64(nullptr, counter("queue", NVTX_PAYLOAD_ENTRY_TYPE_INT64, 0), -3);
  counter("fixed id", NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE, NVTX_COUNTER_ID_STATIC_START);
  double const half = 0.5;
  nvtxCounterSample(nullptr, NVTX_COUNTER_ID_STATIC_START, &half, sizeof half);

  char const message[16] = "from payload";
  nvtxPayloadData_t const text{schema("text", NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE,
                                      NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, sizeof message),
                               sizeof message, message};
  nvtxPayloadData_t const number{schema("from schema", 0, NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE, 8), 8,
                                 &half};
  nvtxRangePushPayload(nullptr, &text, 1);
  nvtxRangePushPayload(nullptr, &number, 1);
  nvtxRangePop();
  nvtxRangePopPayload(nullptr, &number, 1);
  nvtxRangeEndPayload(nullptr, nvtxRangeStartPayload(nullptr, &number, 1), nullptr, 0);
  nvtxMarkPayload(nullptr, &text, 1);
}
