// The command's side of common/stack_format.hpp: it empties the slots, and counts their stacks.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "system/unwinder.hpp"

namespace x3d2::prof {

class stack_collector {
 public:
  explicit stack_collector(sampling::file_with_stacks& file);

  /// Goes over the slots once.
  void collect();

  /// Whether so many slots are filled that they may soon run out.
  bool has_backlog() const;

 private:
  void count(sampling::stack_copy const& copy);
  std::optional<std::uint32_t> innermost_call_of(unwinder::stack const& stack);

  sampling::stack_tables& tables_;
  unwinder unwinder_;
  // The places in the file's lists.
  std::map<std::pair<std::int32_t, std::int32_t>, std::uint32_t> threads_;
  std::map<std::tuple<std::uint32_t, sampling::name_index, std::uint64_t>, std::uint32_t> calls_;
  std::map<std::uint64_t, std::uint32_t> tallies_;
};

}  // namespace x3d2::prof
