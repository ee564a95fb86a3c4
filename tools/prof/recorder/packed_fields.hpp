// An event's fields, copied for the timeline as a run of live::trace_field.
#pragma once

#include <string>
#include <string_view>

#include "tool/event.hpp"

namespace x3d2::prof::recorder {

/// It keeps its memory for the next event, so a loop soon stops allocating.
class packed_fields {
 public:
  /// Returns false if any field is shortened or missing.
  bool read(nvtx::tool::structured_payloads payloads) noexcept;

  /// Keeps the fields with which a range opens, and leaves `from` empty.
  void take(packed_fields& from) noexcept;

  /// Puts the fields with which a range opened before those with which it closes, and
  /// leaves `opening` empty.
  void put_first(packed_fields& opening) noexcept;

  std::string_view bytes() const noexcept { return bytes_; }
  void clear() noexcept { bytes_.clear(); }

 private:
  bool make_room(std::size_t more) noexcept;

  std::string bytes_;
};

}  // namespace x3d2::prof::recorder
