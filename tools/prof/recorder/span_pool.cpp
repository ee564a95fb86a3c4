#include "recorder/span_pool.hpp"

#include "recorder/cold_section.hpp"

namespace x3d2::prof::recorder {
namespace {
std::atomic<std::size_t> block_count;
}

decltype(span_pool::directory_) span_pool::directory_;

std::uint64_t span_pool::open(span const& started, std::uint32_t thread_id) {
  if (!free_) free_ = returned_.exchange(nullptr, std::memory_order_acquire);
  if (!free_ && !add_block()) return 0;
  slot& taken = *std::exchange(free_, free_->next_free);
  taken.held.started_as = started.started_as;
  taken.held.value.number = started.value.number;
  taken.held.value.present = started.value.present;
  taken.held.begin_ns = started.begin_ns;
  taken.shown->thread_id = thread_id;
  taken.shown->begin_ns = started.begin_ns;
  live::publish(taken.shown->statistic, started.started_as->statistic.id);
  taken.last_id += one_use;
  taken.open_id.store(taken.last_id, std::memory_order_release);
  return taken.last_id;
}

std::optional<span_pool::span> span_pool::close(std::uint64_t id) noexcept {
  block* const home = directory_[id % one_use / block_size].load(std::memory_order_acquire);
  if (!home || id < one_use) return {};
  slot& freed = (*home)[id % block_size];
  span_pool& owner = *freed.owner;
  if (&owner.file_ != &file_ || !freed.open_id.compare_exchange_strong(id, 0)) return {};

  span const ended = freed.held;
  live::publish(freed.shown->statistic, live::record_id{0});
  if (&owner == this) {
    freed.next_free = std::exchange(free_, &freed);
  } else {
    freed.next_free = owner.returned_.load();
    while (!owner.returned_.compare_exchange_weak(freed.next_free, &freed)) {
    }
  }
  return ended;
}

std::uint64_t span_pool::untracked_id() noexcept {
  static std::atomic<std::uint64_t> last{one_use - 1};  // A slot that is never made.
  return last += one_use;
}

void span_pool::list_open(std::uint32_t thread_id, std::vector<live::statistic*>& into) const {
  for (block const* slots : blocks_) {
    for (slot const& each : *slots) {
      if (each.open_id.load() != 0 && each.shown->thread_id == thread_id) {
        into.push_back(each.held.started_as->statistic.data);
      }
    }
  }
}

bool span_pool::add_block() {
  constexpr std::size_t most_blocks = limits::open_start_end_ranges / block_size;
  if (block_count >= most_blocks) return false;
  cold_section const section;
  if (block_count >= most_blocks) return false;
  std::size_t const number = block_count++;
  auto& shown = file_.append<live::spans>([](live::spans&) {}).data->slots;
  block& added = *blocks_.emplace_back(new block);
  for (std::size_t index = 0; index < block_size; ++index) {
    added[index].last_id = number * block_size + index;
    added[index].shown = &shown[index];
    added[index].owner = this;
    added[index].next_free = std::exchange(free_, &added[index]);
  }
  directory_[number].store(&added, std::memory_order_release);
  return true;
}

}  // namespace x3d2::prof::recorder
