// Turns one thread's events into statistics.
//
// NVTX keeps a stack for each domain. The log keeps one for all, so that the tree nests across
// domains; a pop closes the innermost range of its own domain, wherever in the stack that is.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "recorder/call_tree.hpp"
#include "recorder/course_keeper.hpp"
#include "recorder/gpu/journal.hpp"
#include "recorder/mpi/hooks.h"
#include "recorder/span_pool.hpp"
#include "recorder/thread_work.hpp"
#include "recorder/trace_queue.hpp"
#include "recorder/unframed_ranges.hpp"

namespace x3d2::prof::recorder {

struct gpu_work {
  kind of;
  std::string_view name;
  std::uint64_t begin_ns, end_ns;
  std::uint32_t device, stream;
  nvtx::tool::number bytes;
};

class alignas(live::alignment) thread_log {
 public:
  /// The caller holds a cold_section.
  explicit thread_log(live_writer& file);

  /// Both return the range's level in its domain, from zero. With nothing to close, pop returns -1.
  int push(name const* domain, name const& label, details const& given);
  int pop(name const* domain);

  /// The common case of each, in half the instructions and with no call. For any other, they do
  /// nothing and return -1.
  int try_push(name const* domain, name const& label, details const& given) noexcept {
    return journal() ? -1 : push_plainly(domain, label, given);
  }

  int try_pop(name const* domain) noexcept { return journal() ? -1 : pop_plainly<false>(domain); }

  /// Closes the range of an MPI call, whose payloads are the sizes of its messages.
  void pop_call(name const* domain, x3d2_prof_mpi_messages const& moved) {
    if (moved.count != 0) add_messages(domain, moved);
    if (try_pop(domain) < 0) pop(domain);
    call_bytes_.reset();
  }

  /// Like try_push, but returns zero if it did nothing.
  std::uint64_t try_start(name const& label) noexcept {
    if (!plain_ || !spans_.has_free_slot() || journal()) return 0;
    node* const row = tree_.cached_child(nullptr, label, kind::start_end);
    return row ? spans_.open(*row, nullptr, false, clock_.now_by_counter(), shown_.label.id) : 0;
  }

  std::uint64_t start(name const& label, details const& given);
  void end(std::uint64_t id);
  void instant(kind of, name const& label, details const& given);
  void add(gpu_work const& work);

  /// Calls `record`, whose event takes the fields of `payloads` into the timeline, if there is one.
  template <class Record>
  auto with_fields(nvtx::tool::structured_payloads payloads, Record record) {
    if (payloads.count == 0 || !trace_) return record();
    struct only_for_this_event {
      packed_fields& fields;
      ~only_for_this_event() { fields.clear(); }
    } const scope{fields_};
    if (!fields_.read(payloads))
      __atomic_fetch_add(&file_.header().cut_fields, 1, __ATOMIC_RELAXED);
    return record();
  }

  /// The name of an event at this place in the tree.
  name const& name_here(name const* domain, std::string_view text) noexcept {
    return intern(domain, text, &tree_.allowance_of(context_of(depth_)));
  }

  /// The innermost open push/pop range, or null. For any thread, and for a signal handler.
  node const* innermost() const noexcept {
    std::uint32_t const depth = live::observe(depth_);
    return depth == 0 ? nullptr : live::observe(stack_[depth - 1].context);
  }

  /// The start/end ranges that this thread started, and that are open.
  auto list_started() const { return spans_.list_open(shown_.label.id); }

  /// Null unless the GPU is traced. Any thread may give it one.
  gpu::journal* journal() const noexcept { return live::observe(journal_); }
  void keep_journal(gpu::journal& kept) noexcept { live::publish(journal_, &kept); }

  live_writer& file() const noexcept { return file_; }
  live::thread& shown() const noexcept { return shown_; }
  live::thread_label& label() const noexcept { return shown_.label; }

  /// For the edges of MPI calls: whether the last one was a poll that found nothing.
  void set_polling(bool polling) noexcept { meter_.set_polling(polling); }

  /// Names a thread or a stream in the timeline.
  void announce_name(std::uint32_t track, std::string_view text, bool is_stream = false);

  /// Carries on, in a forked child, inside the ranges that were open in the parent.
  void inherit(thread_log const& parent);

  /// Reports and closes what an ending thread left open, so that another can use this log.
  void retire();

 private:
  struct alignas(live::alignment) frame {
    node* own;
    node* context;  ///< The parent of inner ranges. Not `own` once an outer range has closed.
    name const* domain;
    bool has_details;
    // The rest is set only with `has_details`.
    bool closes_window;
    std::uint32_t repeats;  ///< Further pushes of a folded recursion, straight inside this one.
    union {
      details given;
    };

    frame() {}  // NOLINT(modernize-use-equals-default): leaves most of the stack untouched.

    void set_details(details const& all) noexcept {
      has_details = true;
      closes_window = false;
      repeats = 0;
      given = all;
    }

    std::uint32_t pushes() const noexcept { return has_details ? 1 + repeats : 1; }
  };

  node* context_of(std::uint32_t depth) const noexcept {
    return depth == 0 ? nullptr : stack_[depth - 1].context;
  }

  void set_depth(std::uint32_t depth) noexcept {
    live::publish(depth_, depth);
    live::publish(shown_.depth, depth);
  }

  // Field by field, since a frame copied whole would stall on the stores that built it.
  void fill_frame(std::uint32_t depth, name const* domain, node& own, live::role as,
                  std::uint64_t now) noexcept {
    frame& opened = stack_[depth];
    opened.own = opened.context = &own;
    opened.domain = domain;
    shown_.frames[depth] = {own.statistic.id, as, now};
    set_depth(depth + 1);
  }

  int push_plainly(name const* domain, name const& label, details const& given) noexcept {
    std::uint32_t const depth = depth_;
    if (!plain_ || depth >= limits::depth) return -1;
    node* const own = tree_.cached_child(context_of(depth), label, kind::push_pop);
    if (!own) return -1;
    frame& opened = stack_[depth];
    opened.has_details = false;
    if (given.is_counted()) opened.set_details(given);
    std::uint64_t const now = clock_.now_by_counter();
    std::uint64_t const stretch_ns = now - shown_.last_event_ns;
    if (meter_.needs_reading(stretch_ns)) return -1;
    shown_.last_event_ns = now;
    if (depth != 0) stack_[depth - 1].own->statistic.data->self_ns += stretch_ns;
    fill_frame(depth, domain, *own, live::role::timed, now);
    return own->level;
  }

  // Only with `WithDetails`, which may allocate, does it close a range with a payload or a
  // category.
  template <bool WithDetails>
  int pop_plainly(name const* domain) noexcept(!WithDetails) {
    if (!plain_ || depth_ == 0) return -1;
    std::uint32_t const depth = depth_ - 1;
    frame const& closed = stack_[depth];
    if (closed.domain != domain || (closed.has_details && !WithDetails)) return -1;
    std::uint64_t const now = clock_.now_by_counter();
    std::uint64_t const ns = elapsed(shown_.frames[depth].begin_ns, now);
    node& own = *closed.own;
    std::uint64_t* const bucket = own.bucket_for(ns);
    std::uint64_t const stretch_ns = now - shown_.last_event_ns;
    if (!bucket || !is_in_present_slice(own, now) || meter_.needs_reading(stretch_ns)) {
      return decline_pop(now);
    }
    set_depth(depth);
    last_closed_ = &own;
    shown_.last_event_ns = now;
    own.statistic.data->self_ns += stretch_ns;
    own.statistic.data->ends_ns += now;
    own.add_duration(ns, *bucket);
    if (WithDetails && closed.has_details) add_details(own, closed.given, now - ns, now, {});
    return own.level;
  }

  // pop() takes this time. With a later one it might prepare for a longer range than pop_plainly()
  // meets, and so be needed every time.
  int decline_pop(std::uint64_t now) noexcept {
    declined_pop_ns_ = now;
    return -1;
  }

  void tell_journal(gpu::journal::type what, std::uint64_t now, node const* range,
                    std::uint64_t id = 0) const;
  window profiled() const noexcept;
  bool enter_window(name const& label) noexcept;
  int open_in(name const* domain) noexcept;
  node& row_for(node const* parent, name const& label, kind of, site const* origin);
  void place(name const* domain, name const& label, details const& given, bool closes_window);
  void open_frame(name const* domain, node& own, details const& given, live::role as);
  void close_frame(std::uint32_t depth, std::uint64_t now);
  void close_gap(std::uint32_t depth);
  std::uint64_t end_stretch(std::uint64_t now) noexcept;
  bool charge_self_time(std::uint64_t now) noexcept;
  void add_details(node const& row, details const& given, std::uint64_t begin, std::uint64_t end,
                   live::trace_event event);
  void add_messages(name const* domain, x3d2_prof_mpi_messages const& moved) noexcept;
  void add_call(node& row, std::uint64_t begin, std::uint64_t end);
  void finish(node& row, std::uint64_t begin, std::uint64_t end, details const& given);
  void count_only(node& row, details const& given);
  void report(live::fault::cause why, node const* range, name const* domain);

  live_writer& file_;
  window const& window_;
  run_clock const clock_;
  name const& folded_ = folded_name();
  stored<live::thread> const record_;
  live::thread& shown_ = *record_.data;
  bool plain_;  ///< The cheap clock, no window, no timeline, and nothing folded so far.
  std::uint32_t depth_ = 0;
  gpu::journal* journal_ = nullptr;
  node const* last_closed_ = nullptr;
  std::uint64_t declined_pop_ns_ = 0;
  std::optional<double> call_bytes_;  ///< Of the MPI call that is ending, for the timeline.
  pause_meter meter_;
  unframed_ranges unframed_;
  trace_queue trace_;
  call_tree tree_;
  course_keeper courses_{file_};
  span_pool spans_;
  ended_threads ended_;
  packed_fields fields_;                     ///< Of the event at hand.
  std::vector<packed_fields> frame_fields_;  ///< Beside `stack_`, but only with a timeline.
  std::array<frame, limits::depth + 1> stack_;
};

}  // namespace x3d2::prof::recorder
