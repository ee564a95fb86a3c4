// SPDX-License-Identifier: BSD-3-Clause
// What NVTX's payload and counter extensions hand to a tool. It is declared here because a client,
// such as NCCL, brings its own headers, which may be newer than those that the tool is built with.
// A test compares each figure with NVTX's.
#pragma once

#include <cstddef>
#include <cstdint>

namespace x3d2::nvtx::tool::abi {

struct slot_table {
  std::size_t id, size;
  std::intptr_t* slots;
};

struct extension {
  std::uint16_t nvtx_version, bytes, id, version;
  std::size_t table_count;
  slot_table* tables;
};

namespace payloads {

inline constexpr std::uint16_t id = 2, oldest_version = 0x0103, newest_version = 0x0104;

enum slot : unsigned {
  register_schema = 0,
  register_enum = 1,
  mark = 2,
  push = 3,
  pop = 4,
  start = 5,
  end = 6,
  is_enabled = 7,
  timestamp = 8,
  submit = 16,
  submit_batch = 17
};

/// The `payloadType` of an event whose payload is the address of `reserved0` of these.
inline constexpr auto structured = static_cast<std::int32_t>(0xDFBD0009);

/// The `schema` of a payload that is there only for others to point into.
inline constexpr std::uint64_t only_referred_to = 1022;

struct data {
  std::uint64_t schema;
  std::size_t size;
  void const* bytes;
};

struct entry {
  std::uint64_t flags, type;
  char const* name;
  char const* description;
  std::uint64_t length, offset;
  void const* semantics;
  void const* reserved;
};

enum entry_flag : std::uint64_t {
  pointer = 1U << 1,
  offset_mask = 3U << 2,
  fixed_array = 1U << 4,
  zero_terminated = 2U << 4,
  length_in_entry = 3U << 4,
  length_in_payload = 4U << 4,
  array_mask = 0xf0U,
  hidden = 1U << 9,
  message = 1U << 10,
  timestamp_entry = 2U << 10,
  role_mask = 3U << 10
};

enum entry_type : std::uint64_t {
  category = 68,
  color = 69,
  c_string = 75,
  c_string_utf32 = 78,
  string_handle = 80
};

struct schema {
  std::uint64_t fields_given;
  char const* name;
  std::uint64_t type, flags;
  entry const* entries;
  std::size_t entry_count, size, packing;
  std::uint64_t id;
};

enum schema_field : std::uint64_t {
  has_name = 1U << 1,
  has_entry_count = 1U << 5,
  has_size = 1U << 6,
  has_packing = 1U << 7,
  has_id = 1U << 8
};

inline constexpr std::uint64_t dynamic_type = 2, first_union_type = 3;

struct enumerator {
  char const* name;
  std::uint64_t value;
  std::int8_t is_flag;
};

struct enumeration {
  std::uint64_t fields_given;
  char const* name;
  enumerator const* entries;
  std::size_t entry_count, size;
  std::uint64_t id;
};

enum enumeration_field : std::uint64_t { enum_has_size = 1U << 4, enum_has_id = 1U << 5 };

}  // namespace payloads

namespace counters {

inline constexpr std::uint16_t id = 4, version = 0x0102;

enum slot : unsigned {
  register_counter,
  sample_integer,
  sample_real,
  sample_bytes,
  sample_nothing,
  submit_batch
};

struct description {
  std::size_t bytes;
  std::uint64_t schema;
  char const* name;
  char const* text;
  std::uint64_t scope;
  void const* semantics;
  std::uint64_t id;
};

struct batch {
  std::uint64_t counter;
  void const* samples;
  std::size_t size;
};

enum no_value : std::uint8_t { zero, unchanged };

}  // namespace counters

}  // namespace x3d2::nvtx::tool::abi
