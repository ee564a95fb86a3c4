// Turns one thread's events into statistics.
//
// NVTX keeps a stack for each domain. The log keeps one for all, so that the tree nests across
// domains; a pop closes the innermost range of its own domain, wherever in the stack that is.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "recorder/call_tree.hpp"
#include "recorder/span_pool.hpp"
#include "recorder/trace_queue.hpp"

namespace x3d2::prof::recorder {

struct gpu_work {
  kind of;
  std::string_view name;
  std::uint64_t begin_ns, end_ns;
  std::uint32_t device, stream;
  payload bytes;
};

class alignas(live::alignment) thread_log {
 public:
  /// The caller holds a cold_section.
  explicit thread_log(live_writer& file);

  /// Both return the range's level from zero, and pop returns -1 when there is nothing to close.
  int push(name const* domain, name const& label, payload value);
  int pop(name const* domain);

  /// The common case of each, in half the instructions and with no call. For any other, they do
  /// nothing and return -1.
  int try_push(name const* domain, name const& label, payload value) noexcept {
    std::uint32_t const level = depth_;
    if (!plain_ || level >= limits::depth) return -1;
    node* const own = tree_.cached_child(context_of(level), label, kind::push_pop);
    if (!own) return -1;
    std::uint64_t const now = clock_.now_by_counter();
    std::uint64_t const since = std::exchange(shown_.last_event_ns, now);
    if (level != 0) stack_[level - 1].own->statistic.data->self_ns += elapsed(since, now);
    fill_frame(level, domain, *own, value, live::role::timed, now);
    return static_cast<int>(level);
  }

  int try_pop(name const* domain) noexcept {
    if (!plain_ || depth_ == 0) return -1;
    std::uint32_t const level = depth_ - 1;
    frame const& closed = stack_[level];
    if (closed.domain != domain) return -1;
    std::uint64_t const now = clock_.now_by_counter();
    std::uint64_t const ns = elapsed(shown_.frames[level].begin_ns, now);
    node& own = *closed.own;
    std::uint64_t* const bucket = own.bucket_for(ns);
    if (!bucket) return -1;
    live::publish(shown_.depth, depth_ = level);
    last_closed_ = &own;
    live::statistic& sums = *own.statistic.data;
    sums.self_ns += elapsed(std::exchange(shown_.last_event_ns, now), now);
    if (closed.value.present) sums.payload.add(closed.value.number, now);
    own.add_duration(ns, *bucket);
    return static_cast<int>(level);
  }

  std::uint64_t start(name const& label, payload value);
  void end(std::uint64_t id);
  void instant(kind of, name const& label, payload value);
  void add(gpu_work const& work);

  /// The ranges that GPU work launched now belongs to. False outside the capture window.
  bool list_open(std::vector<live::statistic*>& into) const;

  live_writer& file() const noexcept { return file_; }
  live::thread_label& label() const noexcept { return shown_.label; }
  void announce_name(std::uint32_t thread_id, std::string_view text);

  /// Carries on, in a forked child, inside the ranges that were open in the parent.
  void inherit(thread_log const& parent);

  /// Reports and closes what an ending thread left open, so that another can use this log.
  void retire();

 private:
  struct frame {
    node* own;
    node* context;  ///< The parent of inner ranges. Not `own` once an outer range has closed.
    name const* domain;
    payload value;
  };

  node* context_of(std::uint32_t level) const noexcept {
    return level == 0 ? nullptr : stack_[level - 1].context;
  }

  // Field by field, since a frame copied whole would stall on the stores that built it.
  void fill_frame(std::uint32_t level, name const* domain, node& own, payload value, live::role as,
                  std::uint64_t now) noexcept {
    frame& opened = stack_[level];
    opened.own = opened.context = &own;
    opened.domain = domain;
    opened.value.number = value.number;
    opened.value.present = value.present;
    shown_.frames[level] = {own.statistic.id, as, now};
    live::publish(shown_.depth, depth_ = level + 1);
  }

  window profiled() const noexcept;
  node& row_for(node const* parent, name const& label, kind of);
  void open_frame(name const* domain, node& own, payload value, live::role as);
  void close_frame(std::uint32_t level, std::uint64_t now);
  void close_gap(std::uint32_t level);
  void charge_self_time(std::uint64_t now) noexcept;
  void finish(node& row, std::uint64_t begin, std::uint64_t end, payload value);
  void count_only(node& row) noexcept;
  int push_too_deep(name const* domain);
  bool pop_too_deep(name const* domain);
  void report(live::fault::cause why, node const* range, name const* domain);

  live_writer& file_;
  window const& window_;
  run_clock const clock_;
  name const& folded_ = folded_name();
  live::thread& shown_;
  bool plain_;  ///< The cheap clock, no window, no timeline, and only timed frames so far.
  std::uint32_t depth_ = 0;
  node const* last_closed_ = nullptr;
  std::map<name const*, std::uint64_t> beyond_stack_;  ///< Open ranges too deep for a frame.
  node* too_deep_row_ = nullptr;
  trace_queue trace_;
  call_tree tree_;
  span_pool spans_;
  std::array<frame, limits::depth + 1> stack_;
};

}  // namespace x3d2::prof::recorder
