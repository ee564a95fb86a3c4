#include "terminal/findings.hpp"

#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "model/evidence.hpp"
#include "terminal/overhead_text.hpp"

namespace x3d2::prof {
namespace {

std::string place_text(std::optional<label> const& range) {
  return range ? "in " + label_text(*range) : "outside any range";
}

std::string text_of(missing_pop const& found) {
  return formatted(
      "Missing pop: {} keeps nesting in itself, and was open {} times at once. Look for a push "
      "without its pop in that range or in one inside it.",
      label_text(found.range), count_text(found.times_open));
}

std::string text_of(slowest_rank const& found) {
  constexpr std::array verbs{"works for", "is asleep or in I/O, and takes",
                             "is held up by its GPU, and takes"};
  return formatted(
      "Slowest rank: {}. It {} {} {}, against {} for the others, and each of them loses {} ({} of "
      "the run) waiting in MPI.{} Share that part out, or overlap it with other work.",
      found.rank, verbs.at(found.held_by), duration_text(found.its_ns), place_text(found.range),
      duration_text(found.others_ns), duration_text(found.lost_ns), percent_text(found.lost_share),
      found.about_as_slow.empty()
          ? ""
          : formatted(" About as slow: {}.", ranks_text(runs_in(found.about_as_slow))));
}

std::string text_of(rank_imbalance const& found) {
  return formatted(
      "Imbalance: each rank loses {} ({} of the run) waiting for others, {} of it {}{}, and no one "
      "rank is the cause. Even out the work of each step, or synchronise less often.",
      duration_text(found.lost_ns), percent_text(found.lost_share), duration_text(found.call_ns),
      found.call ? "in " + label_text(*found.call) : "between polls",
      found.range ? " (in " + label_text(*found.range) + ")" : "");
}

std::string text_of(gpu_limit const& found) {
  std::string const where =
      place_text(found.range) + (found.inside ? " (in " + label_text(*found.inside) + ")" : "");
  std::string const stake = formatted("{}{} ({} of the steady run)", duration_text(found.ns),
                                      found.per_rank ? " per rank" : "", percent_text(found.share));
  switch (found.why) {
    case gpu_limit::host_work:
      return formatted(
          "GPU idle: {}, the host leaves the GPU without work for {}. Make that part quicker, or "
          "overlap it with the GPU's work.",
          where, stake);
    case gpu_limit::launches:
      return formatted(
          "Launch-bound: {}, a kernel runs for {} and takes the host {} to launch, which leaves "
          "the GPU idle for {}. Fuse the kernels, or launch them as a CUDA graph.",
          where, duration_text(found.kernel_ns), duration_text(found.launch_ns), stake);
    case gpu_limit::pageable_copies:
      return formatted(
          "Pageable copies: {}, they hold up the host for {} while nothing else runs on the GPU. "
          "Use pinned memory, from cudaMallocHost or pin_memory, and copy asynchronously.",
          where, stake);
    default:
      return formatted(
          "Allocations: {}, allocating and freeing memory again and again leaves the GPU idle for "
          "{}. Keep the memory and reuse it, or take it from a pool.",
          where, stake);
  }
}

std::string text_of(slowest_thread const& found) {
  return formatted(
      "Slowest thread: {}{} works for {} {}, against {} for {}. Share that work out more "
      "evenly.",
      thread_text(found.where), found.where.rank ? formatted(" in rank {}", *found.where.rank) : "",
      duration_text(found.its_ns), place_text(found.range), duration_text(found.others_ns),
      found.others == 1 ? "the other thread"
                        : "the other " + count_text(found.others) + " on average");
}

std::string text_of(slower_over_time const& found) {
  return formatted(
      "Slower over time: {}{} took {} per call at first and {} at the end, {:.1f} times as "
      "long.{}{}",
      label_text(found.range), found.inside ? " (in " + label_text(*found.inside) + ")" : "",
      duration_text(found.first_ns), duration_text(found.last_ns),
      found.last_ns / std::max(found.first_ns, 1.0),
      found.jump_ns ? " It jumped about " + duration_text(*found.jump_ns) + " into the run." : "",
      found.waits_in_mpi ? " Most of that is waiting in MPI, so look for a rank whose work grows."
                         : "");
}

}  // namespace

std::string finding_text(finding const& found) {
  return std::visit([](auto const& each) { return text_of(each); }, found);
}

void add_findings(page& out, std::vector<finding> const& findings) {
  if (!findings.empty()) out.gap();
  for (auto const& each : findings) out.line(finding_text(each));
}

void add_busy_warning(page& out, run_description const& run) {
  if (!was_busy(run)) return;
  out.gap();
  out.line(formatted("The machine was busy: threads spent {} of their time queueing for a core.",
                     percent_text(queued_share(run))));
}

}  // namespace x3d2::prof
