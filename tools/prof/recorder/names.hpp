// The process's names, matched by content. They are never freed, since NVTX handles point at them.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "common/live_format.hpp"

namespace x3d2::prof::recorder {

class live_writer;

/// Also stands for a domain, and for a source file.
struct name {
  name const* domain;
  std::string text;
  std::size_t hash = 0;
  name const* next_in_bucket = nullptr;

  mutable std::atomic<name const*> file{nullptr};
  mutable std::uint32_t line = 0;

  // Which live file holds this name, and where. A forked child starts a file of its own.
  mutable live_writer const* written_to = nullptr;
  mutable live::record_id record = 0;
};

/// Takes no lock for a name seen before. Past the limits it returns `folded_name()`.
name const& intern(name const* domain, std::string_view text);

name const& folded_name();

inline std::string_view text_or_empty(char const* text) noexcept { return text ? text : ""; }

}  // namespace x3d2::prof::recorder
