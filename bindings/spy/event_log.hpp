// SPDX-License-Identifier: BSD-3-Clause
// What the NVTX callbacks write and the spies read.
#pragma once

#include "../from_malloc.hpp"

#include <x3d2/nvtx/testing.hpp>

#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

namespace x3d2::nvtx::testing {

struct logged_field {
  from_malloc::string name, text;
  number quantity;  ///< If it has none, it is the text.
};

/// An `event` whose texts are kept elsewhere, for ever.
struct logged_event {
  event_kind kind = event_kind::mark;
  std::string_view name;
  std::string_view domain;
  std::thread::id thread;
  int thread_number = 0;
  bool registered = false;
  std::optional<std::uint32_t> color;
  std::uint32_t category = 0;
  number payload;
  std::uint64_t range_id = 0;
  std::string_view file;
  unsigned line = 0;
  payload_unit unit = payload_unit::none;
  std::string_view category_name;
  std::string_view thread_name;
  std::vector<logged_field, from_malloc::allocator<logged_field>> fields;
  bool only_names_thread = false;  ///< Then it is no `event`.
};

using logged_events = std::vector<logged_event, from_malloc::allocator<logged_event>>;

struct event_log : from_malloc::object {
  std::mutex mutex;
  int spies = 0;  // nothing is kept while there is none
  logged_events events;
};

/// Never destroyed: a program's global destructors still call NVTX.
inline event_log& the_log() {
  static auto* const log = new event_log;
  return *log;
}

/// While one lives, its thread's events are the spy's own doing, as in an annotated operator new,
/// and are not kept.
class own_work {
 public:
  own_work() = default;
  own_work(own_work const&) = delete;
  own_work& operator=(own_work const&) = delete;
  ~own_work() { under_way = enclosing_; }

  static inline thread_local bool under_way = false;

 private:
  bool const enclosing_ = std::exchange(under_way, true);
};

}  // namespace x3d2::nvtx::testing
