#include "charging/recurrence.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "charging/events.hpp"

namespace x3d2::prof::charging {

void recurrence::add(account const& of, std::uint64_t ns, progress now) noexcept {
  follow(of, now);
  if (loop_ && std::exchange(round_, loop_->calls) != loop_->calls) end_round();
  round_ns_ += ns;
  stretches_ns_[now.kernels >> stretch_log2_] += ns;
  total_ns_ += ns;
  if (times_++ == 0) first_ = now;
  last_ = now;
}

std::uint64_t recurrence::recurring_ns(account const& of, progress now) const noexcept {
  constexpr std::uint64_t fewest_times = 5, tenth = 10;
  bool const lasted = (last_.kernels - first_.kernels) * tenth >= now.kernels ||
                      (last_.kernel_ns - first_.kernel_ns) * tenth >= now.kernel_ns;
  if (times_ < fewest_times || !lasted) return 0;
  recurrence ended = *this;
  ended.follow(of, now);
  if (!ended.loop_) {
    std::uint64_t const count = (now.kernels >> ended.stretch_log2_) + 1;
    std::uint64_t* const stretches = ended.stretches_ns_.data();
    std::nth_element(stretches, stretches + count / 4, stretches + count);
    return count < fewest_times ? 0 : std::min(total_ns_, stretches[count / 4] * count);
  }
  ended.end_round();
  std::uint64_t const unusual =
      std::min<std::uint64_t>(costliest_ns_.size(), ended.loop_->calls / 2);
  if (ended.rounds_ <= unusual) return 0;
  std::uint64_t const* const costliest = ended.costliest_ns_.data();
  std::uint64_t const usual_ns =
      total_ns_ - std::accumulate(costliest, costliest + unusual, std::uint64_t{0});
  return usual_ns + usual_ns / (ended.rounds_ - unusual) * unusual;
}

void recurrence::follow(account const& of, progress now) noexcept {
  account const* outermost = nullptr;
  for (account const* each = &of; each; each = each->parent) {
    if (each->calls > 1) outermost = each;
  }
  // A range further out has been called again, so all the cost so far was in its first call.
  if (std::exchange(loop_, outermost) != outermost) {
    round_ = 1;
    round_ns_ = total_ns_;
    rounds_ = 0;
    costliest_ns_ = {};
  }
  for (; now.kernels >> stretch_log2_ >= stretches_ns_.size(); ++stretch_log2_) {
    for (std::size_t index = 0; index < stretches_ns_.size(); ++index) {
      std::uint64_t const moved = std::exchange(stretches_ns_[index], 0);
      stretches_ns_[index / 2] += moved;
    }
  }
}

void recurrence::end_round() noexcept {
  if (round_ns_ != 0) ++rounds_;
  for (std::uint64_t& each : costliest_ns_) {
    if (round_ns_ > each) std::swap(round_ns_, each);
  }
  round_ns_ = 0;
}

}  // namespace x3d2::prof::charging
