#include "recorder/span_pool.hpp"

#include "recorder/cold_section.hpp"

namespace x3d2::prof::recorder {
namespace {
std::atomic<std::size_t> block_count;
}

decltype(span_pool::directory_) span_pool::directory_;

std::uint64_t span_pool::untracked_id() noexcept {
  static std::atomic<std::uint64_t> last{one_use - 1};  // A slot that is never made.
  return last += one_use;
}

std::vector<std::pair<std::uint64_t, node const*>> span_pool::list_open(
    std::uint32_t thread_id) const {
  std::vector<std::pair<std::uint64_t, node const*>> open;
  for (block const* slots : blocks_) {
    for (slot const& each : *slots) {
      std::uint64_t const id = each.open_id.load();
      if (id != 0 && each.shown->thread_id == thread_id)
        open.emplace_back(id, each.held.started_as);
    }
  }
  return open;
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
