// Structured payloads of every layout, by plain NVTX calls. The argument chooses a scene.
#include <nvtx3/nvToolsExtPayload.h>
#include <sys/mman.h>
#include <unistd.h>
#include <x3d2/nvtx/tool.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::string_literals;
using entry = nvtxPayloadSchemaEntry_t;

constexpr std::uint64_t i64 = NVTX_PAYLOAD_ENTRY_TYPE_INT64, u64 = NVTX_PAYLOAD_ENTRY_TYPE_UINT64,
                        u8 = NVTX_PAYLOAD_ENTRY_TYPE_UINT8, i32 = NVTX_PAYLOAD_ENTRY_TYPE_INT32,
                        f64 = NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE,
                        text = NVTX_PAYLOAD_ENTRY_TYPE_CSTRING,
                        text16 = NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF16,
                        text32 = NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF32;
constexpr std::uint64_t pointer = NVTX_PAYLOAD_ENTRY_FLAG_POINTER,
                        fixed = NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE,
                        terminated = NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED,
                        indexed = NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_LENGTH_INDEX,
                        message = NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE;

entry of(std::uint64_t type, char const* name = nullptr, std::uint64_t flags = 0,
         std::uint64_t detail = 0) {
  return {flags, type, name, nullptr, detail, 0, nullptr, nullptr};
}

std::uint64_t schema(std::vector<entry> const& entries, nvtxDomainHandle_t domain = nullptr,
                     std::uint64_t type = NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC) {
  nvtxPayloadSchemaAttr_t attributes{};
  attributes.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
                         NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                         NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES;
  attributes.name = "the schema";
  attributes.type = type;
  attributes.entries = entries.data();
  attributes.numEntries = entries.size();
  return nvtxPayloadSchemaRegister(domain, &attributes);
}

/// A copy that ends where readable memory does, so that a tool which reads on crashes.
char const* at_the_edge(std::string const& bytes) {
  auto const page = static_cast<std::size_t>(getpagesize());
  std::size_t const size = (bytes.size() / page + 1) * page;
  auto* const memory = static_cast<char*>(
      mmap(nullptr, size + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (memory == MAP_FAILED || mprotect(memory + size, page, PROT_NONE) != 0) std::abort();
  return static_cast<char*>(std::memcpy(memory + size - bytes.size(), bytes.data(), bytes.size()));
}

template <class Value>
void append(std::string& bytes, Value const* first, std::size_t count) {
  constexpr std::size_t size = sizeof(Value);  // NOLINT(bugprone-sizeof-expression)
  bytes.resize((bytes.size() + alignof(Value) - 1) / alignof(Value) * alignof(Value), '?');
  bytes.append(reinterpret_cast<char const*>(first), count * size);
}

template <class Value>
void append(std::string& bytes, Value const& value) {
  append(bytes, &value, 1);
}

template <class Letter>
void append(std::string& bytes, std::basic_string<Letter> const& letters) {
  append(bytes, letters.data(), letters.size());
}

/// The values one after another, each aligned. A std::string gets no terminator.
template <class... Values>
std::string laid_out(Values const&... values) {
  std::string bytes;
  (append(bytes, values), ...);
  return bytes;
}

template <class... Values>
nvtxPayloadData_t payload(std::uint64_t id, Values const&... values) {
  std::string const bytes = laid_out(values...);
  return {id, bytes.size(), at_the_edge(bytes)};
}

nvtxEventAttributes_t event(char const* name, nvtxPayloadData_t const* data, int count = 1) {
  nvtxEventAttributes_t given{};
  given.version = NVTX_VERSION;
  given.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  given.messageType = NVTX_MESSAGE_TYPE_ASCII;
  given.message.ascii = name;
  given.payloadType = NVTX_PAYLOAD_TYPE_EXT;
  given.reserved0 = count;
  given.payload.ullValue = reinterpret_cast<std::uintptr_t>(data);
  return given;
}

template <class... Values>
void mark(char const* name, std::vector<entry> const& entries, Values const&... values) {
  nvtxPayloadData_t const data = payload(schema(entries), values...);
  nvtxEventAttributes_t const given = event(name, &data);
  nvtxMarkEx(&given);
}

std::uint64_t operation_type() {
  nvtxPayloadEnum_t const values[] = {{"sum", 0, 0}, {"none", static_cast<std::uint64_t>(-1), 0}};
  nvtxPayloadEnumAttr_t attributes{};
  attributes.fieldMask = NVTX_PAYLOAD_ENUM_ATTR_FIELD_ENTRIES |
                         NVTX_PAYLOAD_ENUM_ATTR_FIELD_NUM_ENTRIES |
                         NVTX_PAYLOAD_ENUM_ATTR_FIELD_SIZE;
  attributes.entries = values;
  attributes.numEntries = 2;
  attributes.sizeOfEnum = 2;
  return nvtxPayloadEnumRegister(nullptr, &attributes);
}

void layouts() {
  mark("numbers",
       {of(u8, "small"), of(i64, "least"), of(u64, "most"), of(f64, "real"),
        of(NVTX_PAYLOAD_ENTRY_TYPE_FLOAT, "single"), of(i32)},
       std::uint8_t{200}, INT64_MIN, UINT64_MAX, 0.1, 1.5F, -7);
  mark("terminated",
       {of(text, "path", terminated), of(u64, "offset"), of(text, "empty", terminated),
        of(text, "mode", terminated), of(f64, "share")},
       "/data/a\0"s, std::uint64_t{4096}, "\0"s, "rw\0"s, 0.25);
  mark("indexed",
       {of(i32), of(text, "first", indexed, 0), of(i32, "length"), of(text, "second", indexed, 2),
        of(i64, "after")},
       3, "abc"s, 5, "de\0fg"s, std::int64_t{-1});
  mark("fixed", {of(text, "short", 0, 4), of(text, "full", fixed, 3), of(u8, "after")}, "ab\0?"s,
       "xyz"s, std::uint8_t{1});
  mark("pointers",
       {of(text, "plain"), of(text, "sized", pointer, 3), of(text, "counted", pointer | indexed, 3),
        of(i32), of(text, "null"), of(f64, "on_device", pointer)},
       at_the_edge("one\0"s), at_the_edge("two"), at_the_edge("three"), 5,
       static_cast<char const*>(nullptr), std::uintptr_t{64});
  mark("wide",
       {of(u8, "before"), of(text16, "utf16", terminated), of(text32, "utf32", fixed, 3),
        of(text16, "broken", fixed, 2)},
       std::uint8_t{1}, u"\u00e9\U0001f680\0"s, U"\u20ac\U0001f680x"s, u"a\xd800"s);
  std::uint64_t const operation = operation_type();
  mark("enum",
       {of(operation, "op"), of(operation, "negative"), of(operation, "other"), of(i32, "after")},
       std::int16_t{0}, std::int16_t{-1}, std::int16_t{9}, 5);
  std::uint64_t const peer =
      schema({of(u8, "rank"), of(i32, "tag")}, nullptr, NVTX_PAYLOAD_SCHEMA_TYPE_STATIC);
  mark("compound",
       {of(i32, "shape", fixed, 2), of(peer, "peer"), of(i32, "key", NVTX_PAYLOAD_ENTRY_FLAG_HIDE),
        of(NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE, "label")},
       3, 4, std::uint8_t{1}, 77, 5, nvtxDomainRegisterStringA(nullptr, "registered"));

  nvtxPayloadData_t const two[] = {
      payload(schema({of(text, "word", NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_LENGTH_PAYLOAD_INDEX, 1)}),
              "abcdef"s),
      payload(i32, 4)};
  nvtxEventAttributes_t const given = event("two payloads", two, 2);
  nvtxMarkEx(&given);
  nvtxPayloadData_t const unsized{text, SIZE_MAX, at_the_edge("bare\0"s)};
  nvtxEventAttributes_t const bare = event("no schema", &unsized);
  nvtxMarkEx(&bare);
}

void messages() {
  mark(nullptr, {of(text, nullptr, message | pointer, 5)}, at_the_edge("sized"));
  mark(nullptr, {of(i32), of(text, nullptr, message | indexed, 0)}, 7, "indexed"s);
  mark(nullptr, {of(text32, nullptr, message | terminated)}, U"wide \u20ac\0"s);
  mark(nullptr, {of(operation_type(), "op"), of(text, nullptr, message | terminated)},
       std::int16_t{0}, "after an enum\0"s);
  mark(nullptr, {of(text, nullptr, message | terminated)}, "unterminated"s);
  mark(nullptr, {of(i32), of(text, nullptr, message | indexed, 0)}, 8, "too few"s);
}

void awkward() {
  mark("text", {of(text, "a\"\n\xff", terminated), of(text, "x3d2_clock", terminated)},
       "\"},\n</script>\\\x01\xff\0"s, "x3d2_clock\0"s);
  mark("clashes",
       {of(i32, "n"), of(i32, "n"), of(i32, "n (2)"), of(i32, "value"), of(i32, "color"),
        of(i32, "\xfe"), of(i32, "\xff")},
       1, 2, 3, 4, 5, 6, 7);
  using real = std::numeric_limits<double>;
  mark("not finite", {of(f64, "a"), of(f64, "b"), of(f64, "c")}, real::quiet_NaN(),
       real::infinity(), -real::infinity());
}

void incomplete() {
  std::string euros;
  for (int count = 0; count < 2000; ++count) euros += "\u20ac";
  mark("long", {of(text, "text", terminated), of(i32, "after")}, euros + '\0', 1);
  mark("many", {of(u8, "byte", fixed, 100'000)}, std::string(100'000, '\1'));
  mark("short", {of(i32, "there"), of(i64, "missing")}, 1, 2);
  mark("negative", {of(i32), of(text, "text", indexed, 0), of(i32, "after")}, -2, "abcd"s, 1);
  mark("unknown", {of(i32, "there"), of(999, "odd"), of(i32, "after")}, 1, 2, 3);
}

/// Ranges that close out of order, on another thread and with further fields.
void ranges() {
  auto* const io = nvtxDomainCreateA("io");
  entry amount = of(u64, "bytes");
  amount.description = X3D2_NVTX_TOOL_PAYLOAD_DESCRIPTION;
  nvtxPayloadData_t const path =
      payload(schema({of(text, "path", terminated), amount}, io), "a.bin\0"s, std::uint64_t{512});
  auto const numbered = [](int number) { return payload(schema({of(i32, "n")}), number); };
  nvtxPayloadData_t const one = numbered(1), two = numbered(2), three = numbered(3);

  nvtxEventAttributes_t read = event(nullptr, &path);
  read.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  read.message.registered = nvtxDomainRegisterStringA(io, "read");
  read.category = 3;
  nvtxEventAttributes_t const inner = event("inner", &one), fetch = event("fetch", &two);
  nvtxDomainRangePushEx(io, &read);
  nvtxRangePushEx(&inner);
  nvtxDomainRangePop(io);
  nvtxRangePushA("plain");
  nvtxRangePop();
  nvtxRangePopPayload(nullptr, &three, 1);

  nvtxRangeId_t const id = nvtxRangeStartEx(&fetch);
  std::thread{[&] { nvtxRangeEndPayload(nullptr, id, &three, 1); }}.join();
  nvtxRangeEnd(nvtxRangeStartA("plain async"));
  nvtxRangePopPayload(nullptr, &three, 1);  // A surplus pop, whose fields belong to nothing.
  nvtxMarkA("plain mark");
}

/// Goes round the ring many times, with events of many sizes.
void stream() {
  std::uint64_t const id = schema({of(text, "text", terminated), of(i32, "step")});
  for (int step = 0; step < 20'000; ++step) {
    std::string const bytes =
        laid_out(std::string(static_cast<std::size_t>(step % 701), 'x') + '\0', step);
    nvtxPayloadData_t const data{id, bytes.size(), bytes.data()};
    nvtxEventAttributes_t const given = event("step", &data);
    nvtxRangePushEx(&given);
    nvtxRangeEnd(nvtxRangeStartEx(&given));
    nvtxRangePop();
  }
}

}  // namespace

int main(int, char** argv) {
  std::map<std::string, void (*)()> const scenes{{"layouts", layouts}, {"messages", messages},
                                                 {"awkward", awkward}, {"incomplete", incomplete},
                                                 {"ranges", ranges},   {"stream", stream}};
  scenes.find(argv[1])->second();
}
