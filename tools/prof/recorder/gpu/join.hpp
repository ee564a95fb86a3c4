// Feeds the threads' ranges, their CUDA calls and the GPU's records to the rules of charging/. It
// knows nothing of CUPTI.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "charging/ledger.hpp"
#include "recorder/thread_log.hpp"

namespace x3d2::prof::recorder::gpu {

/// Before and after a call, on the thread that makes it. `kernel` is given if its record is due.
void note_call(charging::cuda_call const& call, std::string_view kernel = {}) noexcept;
void note_return(charging::outcome result = charging::outcome::done) noexcept;

struct work_record : charging::work {
  std::string_view name{};
  std::uint32_t stream = 0;
  nvtx::tool::number bytes{};
};

/// Records may come on any thread. A change of no bytes only says that its call has had its record.
void note_work(work_record const& work) noexcept;
void note_memory(charging::memory_change const& change) noexcept;
void note_dropped(std::size_t records) noexcept;

/// Says how far the records have come, and so which kernel the GPU is at.
void note_collected(charging::ledger::collection so_far, bool is_last = false) noexcept;

/// Gives the id that a stream has in records. Null until the GPU is traced.
inline std::atomic<std::optional<std::uint32_t> (*)(void* stream)> id_of_stream;

void note_stream_name(void* stream, std::string_view name) noexcept;

/// Says that the program uses CUDA and, with a `problem`, why its GPU times will be missing.
void note_start(std::string_view problem) noexcept;

/// Gives a thread's log its journal if the GPU is traced. The caller holds a cold_section.
void follow(thread_log& log);

}  // namespace x3d2::prof::recorder::gpu
