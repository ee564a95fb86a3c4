#include "recorder/thread_log.hpp"

#include <algorithm>
#include <climits>

#include "recorder/cold_section.hpp"
#include "recorder/connection.hpp"

namespace x3d2::prof::recorder {
namespace {

// Returns the number. The caller holds a floating_point_guard.
[[gnu::noinline]] double add_payload(values& to, nvtx::tool::number given, std::uint64_t ns) {
  auto const value = given.as<double>();
  to.add(value, ns);
  return value;
}

// Returns their bytes. The caller holds a floating_point_guard.
[[gnu::noinline]] double add_sizes(values& to, x3d2_prof_mpi_messages const& moved,
                                   std::uint64_t ns) {
  auto const real = [](std::uint64_t bytes) { return static_cast<double>(bytes); };
  to.add({moved.count, real(moved.bytes), real(moved.least_bytes), real(moved.most_bytes),
          real(moved.last_bytes), ns});
  return real(moved.bytes);
}

}  // namespace

thread_log::thread_log(live_writer& file)
    : file_{file},
      window_{file.header().profiled},
      clock_{shared_clock()},
      record_{file.append<live::thread>([](live::thread&) {})},
      plain_{clock_.has_counter() && !file.is_tracing() && window_.begin_ns == 0},
      trace_{file},
      tree_{file, record_.id},
      spans_{file},
      frame_fields_(trace_ ? limits::depth + 1 : 0) {}

int thread_log::push(name const* domain, name const& label, details const& given) {
  if (int const level = journal() ? push_plainly(domain, label, given) : -1; level >= 0) {
    tell_journal(gpu::journal::type::entered, shown_.last_event_ns, context_of(depth_));
    return level;
  }
  int const level = open_in(domain);
  bool const closes_window = enter_window(label);
  std::uint32_t const depth = depth_;
  try {
    place(domain, label, given, closes_window);
  } catch (std::exception const&) {
    report_out_of_memory();
    plain_ = false;
    if (depth_ == depth) unframed_.push(domain);
  }
  return level;
}

int thread_log::pop(name const* domain) {
  if (declined_pop_ns_ == 0) {
    if (int const level = pop_plainly<true>(domain); level >= 0) {
      tell_journal(gpu::journal::type::left, shown_.last_event_ns, context_of(depth_));
      return level;
    }
  }
  std::uint64_t const now =
      declined_pop_ns_ != 0 ? std::exchange(declined_pop_ns_, 0) : clock_.now();
  int const level = open_in(domain) - 1;
  if (level < 0) {
    report(live::fault::cause::surplus_pop, last_closed_, domain);
  } else if (unframed_.open_in(domain) != 0) {
    unframed_.pop(domain);
  } else {
    std::uint32_t depth = depth_ - 1;
    while (stack_[depth].domain != domain) --depth;
    if (stack_[depth].pushes() == 1) {
      close_frame(depth, now);
    } else {
      --stack_[depth].repeats;
      --shown_.repeats;
    }
  }
  return level;
}

[[gnu::flatten]] std::uint64_t thread_log::start(name const& label, details const& given) {
  bool const closes_window = enter_window(label);
  node& row = row_for(nullptr, label, kind::start_end, given.origin);
  std::uint64_t const now = clock_.now();
  auto const id = spans_.open(row, trace_ || given.is_counted() ? &given : nullptr, closes_window,
                              now, shown_.label.id);
  if (id != 0) tell_journal(gpu::journal::type::started, now, &row, id);
  if (id != 0 && !fields_.bytes().empty()) span_pool::fields_of(id).take(fields_);
  if (id != 0) return id;
  file_.note_fold(live::fold::open_ranges);
  count_only(tree_.child(nullptr, folded_, kind::start_end), {});
  return span_pool::untracked_id();
}

[[gnu::flatten]] void thread_log::end(std::uint64_t id) {
  std::uint64_t const now = clock_.now();
  spans_.close(id, [&](span_pool::span& ended, bool is_own) {
    static details const none;
    node& row = is_own ? *ended.started_as
                       : tree_.child(nullptr, *ended.started_as->label, kind::start_end);
    if (trace_) fields_.put_first(ended.fields);
    finish(row, ended.begin_ns, now, ended.has_details ? ended.given : none);
    if (trace_) fields_.clear();
    if (ended.closes_window) capture::close(file_.header());
  });
  tell_journal(gpu::journal::type::ended, now, nullptr, id);
}

void thread_log::instant(kind of, name const& label, details const& given) {
  std::uint64_t now = clock_.now();
  if (!profiled().clip(now, now)) return;
  node const& row = row_for(nullptr, label, of, given.origin);
  ++row.statistic.data->count;
  add_details(row, given, now, now, {0, shown_.label.id, 0, 0, now, now, 0});
}

void thread_log::add(gpu_work const& work) {
  node& row = row_for(nullptr, intern(nullptr, work.name), work.of, nullptr);
  tree_.add_duration(row, work.end_ns - work.begin_ns);
  add_details(row, {work.bytes}, work.begin_ns, work.end_ns,
              {0, work.stream, work.device, 0, work.begin_ns, work.end_ns, 0});
}

void thread_log::announce_name(std::uint32_t track, std::string_view text, bool is_stream) {
  if (!trace_) return;
  name const& label = intern(nullptr, text);
  live::trace_event event{0, track, 0, is_stream, 0, 0, 0};
  {
    cold_section const section;
    event.detail = file_.id_of(&label);
  }
  if (event.detail != 0) trace_.send(event);
}

void thread_log::inherit(thread_log const& parent) {
  for (std::uint32_t depth = 0; depth < parent.depth_; ++depth) {
    frame const& open = parent.stack_[depth];
    open_frame(open.domain, tree_.child(context_of(depth), *open.own->label, kind::push_pop), {},
               live::role::inherited);
    shown_.repeats += stack_[depth].repeats = open.pushes() - 1;
  }
  unframed_ = parent.unframed_;
  if (unframed_.any()) plain_ = false;
}

void thread_log::retire() {
  while (depth_ > 0) {
    if (shown_.frames[depth_ - 1].as != live::role::inherited) {
      report(live::fault::cause::unclosed, stack_[depth_ - 1].own, nullptr);
    }
    close_frame(depth_ - 1, clock_.now());
  }
  tell_journal(gpu::journal::type::retired, clock_.now(), nullptr);
  unframed_ = {};
  shown_.repeats = 0;
  last_closed_ = nullptr;
  ended_.add(file_, tree_, record_);
  tree_.for_each(course_keeper::end_thread);
  meter_ = {};
}

void thread_log::tell_journal(gpu::journal::type what, std::uint64_t now, node const* range,
                              std::uint64_t id) const {
  if (gpu::journal* const kept = journal()) kept->with_room().put(what, now, range, id);
}

window thread_log::profiled() const noexcept {
  return {live::observe(window_.begin_ns), live::observe(window_.end_ns)};
}

bool thread_log::enter_window(name const& label) noexcept {
  return label.for_window != capture::role::none &&
         capture::enter(label.for_window, file_.header());
}

int thread_log::open_in(name const* domain) noexcept {
  std::uint64_t open = unframed_.open_in(domain);
  for (std::uint32_t depth = 0; depth < depth_; ++depth) {
    if (stack_[depth].domain == domain) open += stack_[depth].pushes();
  }
  return static_cast<int>(std::min<std::uint64_t>(open, INT_MAX));
}

node& thread_log::row_for(node const* parent, name const& label, kind of, site const* origin) {
  if (&label == &folded_ && names_were_folded()) file_.note_fold(live::fold::names);
  return tree_.child(parent, label, of, origin);
}

// The first range past the limit on depth gets the last frame and is timed. Those inside it, and
// those whose row is open already, are only counted.
void thread_log::place(name const* domain, name const& label, details const& given,
                       bool closes_window) {
  if (depth_ > limits::depth || unframed_.any()) {
    if (depth_ > limits::depth) count_only(*stack_[limits::depth].own, {});
    unframed_.push(domain);
    return;
  }
  node const* const parent = context_of(depth_);
  bool const too_deep = depth_ == limits::depth;
  if (too_deep) file_.note_fold(live::fold::depth);
  node& own = too_deep ? tree_.child(parent, folded_, kind::push_pop)
                       : row_for(parent, label, kind::push_pop, given.origin);
  if (own.label == &folded_ || own.parent != parent) plain_ = false;
  bool const is_open = !plain_ && std::any_of(stack_.begin(), stack_.begin() + depth_,
                                              [&](frame const& open) { return open.own == &own; });
  if (is_open && &own == parent && !closes_window && stack_[depth_ - 1].domain == domain &&
      shown_.frames[depth_ - 1].as == live::role::untimed) {
    count_only(own, given);
    ++stack_[depth_ - 1].repeats;
    ++shown_.repeats;
    return;
  }
  if (is_open) count_only(own, given);
  open_frame(domain, own, given, is_open ? live::role::untimed : live::role::timed);
  stack_[depth_ - 1].closes_window = closes_window;
}

void thread_log::open_frame(name const* domain, node& own, details const& given, live::role as) {
  if (as != live::role::timed) plain_ = false;
  stack_[depth_].set_details(given);
  if (trace_) frame_fields_[depth_].take(fields_);
  std::uint64_t const now = end_stretch(clock_.now());
  fill_frame(depth_, domain, own, as, now);
  tell_journal(gpu::journal::type::entered, now, &own);
}

void thread_log::close_frame(std::uint32_t depth, std::uint64_t now) {
  now = end_stretch(now);
  frame closed = stack_[depth];
  if (!closed.has_details) closed.set_details({});
  live::frame const shown = shown_.frames[depth];
  bool const leaves_gap = depth + 1 < depth_;
  if (trace_) {
    auto const held = frame_fields_.begin();
    fields_.put_first(held[depth]);
    std::rotate(held + depth, held + depth + 1, held + depth_);
  }
  if (leaves_gap) {
    std::copy(&stack_[depth + 1], stack_.data() + depth_, &stack_[depth]);
    std::copy(&shown_.frames[depth + 1], shown_.frames.data() + depth_, &shown_.frames[depth]);
  }
  // The frame goes first, so that a kill in between cannot leave a range both open and counted.
  set_depth(depth_ - 1);
  last_closed_ = closed.own;
  if (shown.as == live::role::timed) finish(*closed.own, shown.begin_ns, now, closed.given);
  if (trace_) fields_.clear();
  if (closed.closes_window) capture::close(file_.header());
  if (leaves_gap) close_gap(depth);
  tell_journal(gpu::journal::type::left, now, context_of(depth_));
}

// Ranges of other domains that outlive a closed one have moved down, and what they enclose from now
// on no longer has it in its path. Otherwise two domains that take turns would nest without end.
[[gnu::noinline]] void thread_log::close_gap(std::uint32_t depth) {
  for (; depth < depth_; ++depth) {
    frame& moved = stack_[depth];
    moved.context = &tree_.child(context_of(depth), *moved.own->label, kind::push_pop);
  }
}

// Returns the time of the event. Reading the meter takes a moment, and is where the kernel is apt
// to take the core away, so it belongs to the long stretch and not to the range that comes next.
std::uint64_t thread_log::end_stretch(std::uint64_t now) noexcept {
  if (charge_self_time(now)) charge_self_time(now = clock_.now());
  return now;
}

// Self time is measured, not derived: it is the time for which a range was the innermost. Returns
// whether the meter was read.
bool thread_log::charge_self_time(std::uint64_t now) noexcept {
  std::uint64_t since = std::exchange(shown_.last_event_ns, now);
  bool const is_read = meter_.needs_reading(elapsed(since, now));
  pauses paused = is_read ? meter_.read(shown_, now, elapsed(since, now)) : pauses{};
  if (!profiled().clip(since, now)) return is_read;
  if (paused.all_ns() > now - since) paused = {};  // The window cuts this stretch.
  if (depth_ == 0) {
    shown_.outside_ranges.add(paused);
  } else if (shown_.frames[depth_ - 1].as != live::role::inherited) {
    live::statistic& innermost = *stack_[depth_ - 1].own->statistic.data;
    innermost.self_ns += now - since;
    innermost.paused.add(paused);
  }
  for (std::uint32_t depth = 0; paused.queued_ns != 0 && depth < depth_; ++depth) {
    if (shown_.frames[depth].as != live::role::timed) continue;
    stack_[depth].own->statistic.data->all_queued_ns += paused.queued_ns;
  }
  return is_read;
}

// Unless it is empty, `event` also goes to the timeline.
[[gnu::noinline]] void thread_log::add_details(node const& row, details const& given,
                                               std::uint64_t begin, std::uint64_t end,
                                               live::trace_event event) {
  if (given.payload) {
    floating_point_guard const arithmetic;
    event.value = add_payload(row.statistic.data->payload, given.payload, end);
    event.has_value = 1;
    row.statistic.data->units.add(given.origin ? given.origin->of_payload : unit::none);
  }
  if (given.category != 0) tree_.add_to_category(row, given.category, end - begin);
  if (!trace_ || row.statistic.id == 0 || event.end_ns == 0) return;
  if (call_bytes_) {
    event.value = *call_bytes_;
    event.has_value = 1;
  }
  event.statistic = row.statistic.id;
  event.category = given.category;
  event.color = given.color;
  trace_.send(event, fields_.bytes());
}

void thread_log::add_messages(name const* domain, x3d2_prof_mpi_messages const& moved) noexcept {
  std::uint32_t depth = depth_;
  while (depth != 0 && stack_[depth - 1].domain != domain) --depth;
  if (depth-- == 0 || unframed_.any() || stack_[depth].own->label == &folded_) return;
  std::uint64_t begin = shown_.frames[depth].begin_ns;
  if (!plain_) {
    if (std::uint64_t now = clock_.now(); !profiled().clip(begin, now)) return;
  }
  live::statistic& sums = *stack_[depth].own->statistic.data;
  floating_point_guard const arithmetic;
  call_bytes_ = add_sizes(sums.payload, moved, begin);
  sums.units.add(unit::bytes);
}

void thread_log::add_call(node& row, std::uint64_t begin, std::uint64_t end) {
  tree_.add_duration(row, end - begin);
  row.statistic.data->ends_ns += end;
  if (!is_in_present_slice(row, end)) courses_.start_slice(row, end, end - begin);
}

void thread_log::finish(node& row, std::uint64_t begin, std::uint64_t end, details const& given) {
  if (!profiled().clip(begin, end)) return;
  add_call(row, begin, end);
  if (trace_ || given.is_counted()) {
    add_details(row, given, begin, end, {0, shown_.label.id, 0, 0, begin, end, 0});
  }
}

// Its time is in an outer range of the same row, so it has none of its own.
void thread_log::count_only(node& row, details const& given) {
  std::uint64_t now = clock_.now();
  if (!profiled().clip(now, now)) return;
  add_call(row, now, now);
  add_details(row, given, now, now, {});
}

[[gnu::noinline]] void thread_log::report(live::fault::cause why, node const* range,
                                          name const* domain) {
  if (ran_out_of_memory()) return;  // The fault may be the recorder's own.
  cold_section const section;
  file_.count_fault(why, range ? range->statistic.id : 0, domain, shown_.label);
}

}  // namespace x3d2::prof::recorder
