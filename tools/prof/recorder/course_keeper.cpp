#include "recorder/course_keeper.hpp"

#include "recorder/cold_section.hpp"

namespace x3d2::prof::recorder {

[[gnu::noinline]] void course_keeper::start_slice(node& row, std::uint64_t end_ns,
                                                  std::uint64_t ns) {
  live::statistic& sums = *row.statistic.data;
  std::uint64_t const origin_ns = file_.header().run_start_ns;
  std::uint64_t const at_ns = elapsed(origin_ns, end_ns);
  // Many paths are used only once, and need no record.
  if (sums.slice_last_ns == 0) {
    sums.slice_last_ns = origin_ns + course_grid{}.last_ns_with(at_ns);
    return;
  }
  if (!row.course) {
    cold_section const section;
    auto const fill = [&](live::course& record) {
      record.statistic = row.statistic.id;
      record.ended_min_ns = UINT64_MAX;
      record.grid = {};
    };
    row.course = file_.append<live::course>(fill).data;
  }

  live::course& course = *row.course;
  std::uint64_t const gained_ns = sums.total_ns - course.sum.total_ns;
  std::uint64_t const queued_ns = std::min(gained_ns, sums.all_queued_ns - course.sum.queued_ns);
  auto const add = [&](std::uint64_t time, std::uint64_t calls, std::uint64_t total_ns) {
    auto const share_ns = __uint128_t{queued_ns} * total_ns / std::max<std::uint64_t>(gained_ns, 1);
    course.grid.slice_at(course.slices.data(), time)
        .add({calls, total_ns, static_cast<std::uint64_t>(share_ns)});
  };
  if (std::uint64_t const earlier = sums.count - course.sum.calls - 1; earlier != 0) {
    add(sums.slice_last_ns - origin_ns, earlier, gained_ns - ns);
  }
  add(at_ns, 1, ns);
  course.sum = {sums.count, sums.total_ns, sums.all_queued_ns};
  sums.slice_last_ns = origin_ns + course.grid.last_ns_with(at_ns);
}

void course_keeper::end_thread(node const& row) noexcept {
  if (!row.course) return;
  live::statistic& sums = *row.statistic.data;
  live::course& course = *row.course;
  course.ended_floor_ns +=
      (sums.count - std::exchange(course.ended_calls, sums.count)) * sums.min_ns;
  live::publish(course.ended_min_ns, std::min(course.ended_min_ns, sums.min_ns));
  live::publish(sums.min_ns, UINT64_MAX);
}

}  // namespace x3d2::prof::recorder
