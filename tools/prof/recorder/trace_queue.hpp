// Hands one thread's events to the command, which writes the timeline.
#pragma once

#include <algorithm>
#include <cstring>
#include <ctime>

#include "recorder/cold_section.hpp"
#include "recorder/live_writer.hpp"

namespace x3d2::prof::recorder {

class trace_queue {
 public:
  /// The caller holds a cold_section.
  explicit trace_queue(live_writer& file) : file_{file} {
    if (!file.is_tracing()) return;
    auto const ring = file.append<live::trace_ring>([](live::trace_ring&) {});
    if (ring.id != 0) ring_ = ring.data;
  }

  explicit operator bool() const noexcept { return ring_ != nullptr; }

  void send(live::trace_event event, std::string_view fields = {}) noexcept {
    std::uint64_t written = ring_->written;
    while (written - read_ + live::slots_for(fields.size()) >= ring_->events.size()) {
      if (wait_for_room()) continue;
      __atomic_fetch_add(&file_.header().lost_trace_events, 1, __ATOMIC_RELAXED);
      return;
    }
    auto const next_slot = [&] { return &ring_->events[written++ % ring_->events.size()]; };
    if (!fields.empty()) event.detail = static_cast<std::uint32_t>(fields.size());
    *next_slot() = event;
    for (std::size_t at = 0; at < fields.size(); at += sizeof event) {
      std::memcpy(static_cast<void*>(next_slot()), &fields[at],
                  std::min(sizeof event, fields.size() - at));
    }
    live::publish(ring_->written, written);
  }

 private:
  // A slow disk holds the program back. A command that has stopped reading does so only once.
  [[gnu::noinline]] bool wait_for_room() noexcept {
    constexpr timespec pause{0, 200'000};
    constexpr int patience = 25'000;  // Five seconds.
    for (; live::observe(ring_->read) == read_; ++pauses_) {
      if (pauses_ == patience || live::observe(file_.control().ended) != 0) return false;
      unobtrusive const quiet;
      nanosleep(&pause, nullptr);
    }
    pauses_ = 0;
    read_ = live::observe(ring_->read);
    return true;
  }

  live_writer& file_;
  live::trace_ring* ring_ = nullptr;
  std::uint64_t read_ = 0;
  int pauses_ = 0;
};

}  // namespace x3d2::prof::recorder
