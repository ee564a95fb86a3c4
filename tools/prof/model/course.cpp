#include "model/course.hpp"

namespace x3d2::prof {

void course::add(std::uint64_t ns, std::uint32_t width_log2, course_slice const& calls) {
  if (calls.calls == 0) return;
  if (empty()) {
    std::uint32_t const width = std::max(width_log2, grid_.width_log2);
    grid_ = {ns >> width, 1, width};
    slices_ = {calls};
    return;
  }
  std::uint64_t const index = (ns >> grid_.width_log2) - grid_.first;
  if (width_log2 <= grid_.width_log2 && index < size()) return slices_[index].add(calls);
  slices_.resize(course_grid::capacity);
  while (grid_.width_log2 < width_log2) grid_.double_width(slices_.data());
  grid_.slice_at(slices_.data(), ns).add(calls);
}

void course::add(course const& other) {
  for (std::size_t index = 0; index < other.size(); ++index) {
    add(other.begin_ns() + index * other.slice_ns(), other.width_log2(), other[index]);
  }
}

course_slice course::sum() const {
  course_slice all{};
  for (course_slice const& each : *this) all.add(each);
  return all;
}

}  // namespace x3d2::prof
