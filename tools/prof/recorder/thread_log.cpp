#include "recorder/thread_log.hpp"

#include "recorder/cold_section.hpp"

namespace x3d2::prof::recorder {

thread_log::thread_log(live_writer& file)
    : file_{file},
      window_{file.header().profiled},
      clock_{file.control().clock},
      shown_{*file.append<live::thread>([](live::thread&) {}).data},
      plain_{clock_.has_counter() && file.control().tracing == 0 && window_.begin_ns == 0},
      trace_{file},
      tree_{file},
      spans_{file} {}

[[gnu::flatten]] int thread_log::push(name const* domain, name const& label, payload value) {
  if (depth_ >= limits::depth || !beyond_stack_.empty()) return push_too_deep(domain);
  node* const parent = context_of(depth_);
  node& own = row_for(parent, label, kind::push_pop);
  open_frame(domain, own, value, &own == parent ? live::role::untimed : live::role::timed);
  return static_cast<int>(depth_ - 1);
}

[[gnu::flatten]] int thread_log::pop(name const* domain) {
  std::uint64_t const now = clock_.now();
  if (!beyond_stack_.empty() && pop_too_deep(domain)) return static_cast<int>(depth_);
  for (std::uint32_t level = depth_; level-- > 0;) {
    if (stack_[level].domain == domain) {
      close_frame(level, now);
      return static_cast<int>(level);
    }
  }
  report(live::fault::cause::surplus_pop, last_closed_, domain);
  return -1;
}

[[gnu::flatten]] std::uint64_t thread_log::start(name const& label, payload value) {
  node const& row = row_for(nullptr, label, kind::start_end);
  if (auto const id = spans_.open({&row, value, clock_.now()}, shown_.label.id)) return id;
  file_.note_fold(live::fold::open_ranges);
  count_only(tree_.child(nullptr, folded_, kind::start_end));
  return span_pool::untracked_id();
}

[[gnu::flatten]] void thread_log::end(std::uint64_t id) {
  std::uint64_t const now = clock_.now();
  if (auto const span = spans_.close(id)) {
    finish(tree_.child(nullptr, *span->started_as->label, kind::start_end), span->begin_ns, now,
           span->value);
  }
}

void thread_log::instant(kind of, name const& label, payload value) {
  std::uint64_t now = clock_.now();
  if (!profiled().clip(now, now)) return;
  auto const [sums, id] = row_for(nullptr, label, of).statistic;
  if (value.present) sums->payload.add(value.number, now);
  ++sums->count;
  if (trace_ && id != 0) {
    trace_.send({id, shown_.label.id, 0, value.present, now, now, value.number});
  }
}

void thread_log::add(gpu_work const& work) {
  node& row = row_for(nullptr, intern(nullptr, work.name), work.of);
  if (work.bytes.present) row.statistic.data->payload.add(work.bytes.number, work.end_ns);
  tree_.add_duration(row, work.end_ns - work.begin_ns);
  if (trace_ && row.statistic.id != 0) {
    trace_.send({row.statistic.id, work.stream, work.device, work.bytes.present, work.begin_ns,
                 work.end_ns, work.bytes.number});
  }
}

bool thread_log::list_open(std::vector<live::statistic*>& into) const {
  std::uint64_t now = clock_.now();
  if (!profiled().clip(now, now)) return false;
  for (std::uint32_t level = 0; level < depth_; ++level) {
    into.push_back(stack_[level].own->statistic.data);
  }
  spans_.list_open(shown_.label.id, into);
  return true;
}

void thread_log::announce_name(std::uint32_t thread_id, std::string_view text) {
  if (!trace_) return;
  name const& label = intern(nullptr, text);
  live::trace_event event{0, thread_id, 0, 0, 0, 0, 0};
  {
    cold_section const section;
    event.detail = file_.id_of(&label);
  }
  if (event.detail != 0) trace_.send(event);
}

void thread_log::inherit(thread_log const& parent) {
  for (std::uint32_t level = 0; level < parent.depth_; ++level) {
    frame const& open = parent.stack_[level];

    open_frame(open.domain, tree_.child(context_of(level), *open.own->label, kind::push_pop), {},
               live::role::inherited);
  }
  beyond_stack_ = parent.beyond_stack_;
  if (!beyond_stack_.empty()) too_deep_row_ = &tree_.child(nullptr, folded_, kind::push_pop);
}

void thread_log::retire() {
  std::uint64_t const now = clock_.now();
  while (depth_ > 0) {
    if (shown_.frames[depth_ - 1].as != live::role::inherited) {
      report(live::fault::cause::unclosed, stack_[depth_ - 1].own, nullptr);
    }
    close_frame(depth_ - 1, now);
  }
  beyond_stack_.clear();
  last_closed_ = nullptr;
}

window thread_log::profiled() const noexcept {
  return {live::observe(window_.begin_ns), live::observe(window_.end_ns)};
}

node& thread_log::row_for(node const* parent, name const& label, kind of) {
  if (&label == &folded_) file_.note_fold(live::fold::names);
  return tree_.child(parent, label, of);
}

void thread_log::open_frame(name const* domain, node& own, payload value, live::role as) {
  if (as != live::role::timed) plain_ = false;
  std::uint64_t const now = clock_.now();
  charge_self_time(now);
  fill_frame(depth_, domain, own, value, as, now);
}

void thread_log::close_frame(std::uint32_t level, std::uint64_t now) {
  charge_self_time(now);
  node& own = *stack_[level].own;
  payload const value = stack_[level].value;
  live::role const as = shown_.frames[level].as;
  std::uint64_t const begin = shown_.frames[level].begin_ns;
  if (level + 1 < depth_) close_gap(level);
  // The frame goes first, so that a kill in between cannot leave a range both open and counted.
  live::publish(shown_.depth, --depth_);
  last_closed_ = &own;
  if (as == live::role::timed) {
    finish(own, begin, now, value);
  } else if (as == live::role::untimed) {
    count_only(own);
  }
}

// Ranges of other domains that outlive a closed one move down, and what they enclose from now on
// no longer has it in its path. Otherwise two domains that take turns would nest without end.
[[gnu::noinline]] void thread_log::close_gap(std::uint32_t level) {
  for (; level + 1 < depth_; ++level) {
    frame& moved = stack_[level] = stack_[level + 1];
    shown_.frames[level] = shown_.frames[level + 1];

    moved.context = &tree_.child(context_of(level), *moved.own->label, kind::push_pop);
  }
}

// Self time is measured, not derived: it is the time for which a range was the innermost.
void thread_log::charge_self_time(std::uint64_t now) noexcept {
  std::uint64_t since = std::exchange(shown_.last_event_ns, now);
  if (depth_ == 0) return;
  if (shown_.frames[depth_ - 1].as != live::role::inherited && profiled().clip(since, now)) {
    stack_[depth_ - 1].own->statistic.data->self_ns += now - since;
  }
}

void thread_log::finish(node& row, std::uint64_t begin, std::uint64_t end, payload value) {
  if (!profiled().clip(begin, end)) return;
  if (value.present) row.statistic.data->payload.add(value.number, end);
  tree_.add_duration(row, end - begin);
  if (trace_ && row.statistic.id != 0) {
    trace_.send({row.statistic.id, shown_.label.id, 0, value.present, begin, end, value.number});
  }
}

void thread_log::count_only(node& row) noexcept {
  std::uint64_t now = clock_.now();
  if (profiled().clip(now, now)) ++row.statistic.data->count;
}

// The first range past the limit gets the last frame and is timed. Those inside it are counted.
[[gnu::noinline]] int thread_log::push_too_deep(name const* domain) {
  file_.note_fold(live::fold::depth);
  plain_ = false;
  if (depth_ == limits::depth && beyond_stack_.empty()) {
    too_deep_row_ = &tree_.child(stack_[depth_ - 1].context, folded_, kind::push_pop);
    open_frame(domain, *too_deep_row_, {}, live::role::timed);
  } else {
    ++beyond_stack_[domain];
    count_only(too_deep_row_ ? *too_deep_row_ : *stack_[depth_ - 1].own);
  }
  return static_cast<int>(limits::depth);
}

[[gnu::noinline]] bool thread_log::pop_too_deep(name const* domain) {
  auto const open = beyond_stack_.find(domain);
  if (open == beyond_stack_.end()) return false;
  if (--open->second == 0) beyond_stack_.erase(open);
  return true;
}

[[gnu::noinline]] void thread_log::report(live::fault::cause why, node const* range,
                                          name const* domain) {
  cold_section const section;
  file_.count_fault(why, range ? range->statistic.id : 0, domain, shown_.label);
}

}  // namespace x3d2::prof::recorder
