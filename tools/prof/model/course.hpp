#pragma once

#include <cstdint>
#include <vector>

#include "common/course.hpp"

namespace x3d2::prof {

/// How long a range's calls took at each time in the run: equal slices, from the one in which its
/// first call ended to that of its last. Calls that are still open are in none.
class course {
 public:
  /// Adds calls that ended in a slice of 2^width_log2 ns, which holds the time `ns` of the run.
  void add(std::uint64_t ns, std::uint32_t width_log2, course_slice const& calls);
  void add(course const& other);

  std::uint32_t width_log2() const { return grid_.width_log2; }
  std::uint64_t slice_ns() const { return grid_.width_ns(); }
  std::uint64_t begin_ns() const { return grid_.begin_ns(); }  ///< Since the run began.

  bool empty() const { return grid_.size == 0; }
  std::size_t size() const { return grid_.size; }
  course_slice const* begin() const { return slices_.data(); }
  course_slice const* end() const { return begin() + size(); }
  course_slice const& operator[](std::size_t index) const { return slices_[index]; }

  course_slice sum() const;

 private:
  course_grid grid_;
  std::vector<course_slice> slices_;  ///< Few until needed, since most figures have one or none.
};

}  // namespace x3d2::prof
