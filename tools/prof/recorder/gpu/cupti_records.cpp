#ifdef X3D2_PROF_BUILD_CUPTI
#include "recorder/gpu/cupti_records.hpp"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>
#include <thread>

#include "recorder/connection.hpp"
#include "recorder/gpu/join.hpp"
#include "recorder/unobtrusive.hpp"

namespace x3d2::prof::recorder::gpu {
namespace {

constexpr std::size_t buffer_bytes = 256U << 10;
constexpr std::chrono::milliseconds flush_period{250};

cupti_library const* cupti;
pid_t traced_process;  // CUDA does not survive a fork, so a child must leave CUPTI alone.
std::mutex flush_mutex;
bool exiting;

/// How far a buffer that CUPTI still holds has been read, in records.
struct progress {
  std::size_t forwarded = 0, complete = 0;
};

// CUPTI asks for a buffer on the program's threads, so `lent_mutex` is never held for long. No
// buffer is freed, and no progress changes, without `reading_mutex`, which is taken first.
std::mutex reading_mutex, lent_mutex;
auto& lent_buffers = *new std::map<std::uint8_t*, progress>;

static_assert(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD == 1 && CUPTI_ACTIVITY_MEMCPY_KIND_ATOH == 4 &&
              CUPTI_ACTIVITY_MEMCPY_KIND_HTOH == 9 && CUPTI_ACTIVITY_MEMCPY_KIND_PTOP == 10);

template <class Record>
void forward(Record const& record, kind of, std::string_view name, nvtx::tool::number bytes,
             std::uint64_t pageable_bytes = 0) {
  note_work({{record.correlationId, of, record.start, record.end, record.deviceId, record.graphId,
              pageable_bytes},
             name,
             record.streamId,
             bytes});
}

template <class Record>
void forward_copy(CUpti_Activity const& activity) {
  auto const& copy = reinterpret_cast<Record const&>(activity);
  bool const is_pageable = charging::is_between_host_and_device(copy.copyKind) &&
                           (copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                            copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE);
  forward(copy, kind::copy, charging::copy_name(copy.copyKind),
          nvtx::tool::number::from(copy.bytes), is_pageable ? copy.bytes : 0);
}

void forward_memory(CUpti_ActivityMemory3 const& change) {
  bool const is_on_device = change.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE ||
                            change.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_ARRAY ||
                            change.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC;
  note_memory({change.correlationId, change.timestamp, change.address,
               is_on_device ? change.bytes : 0,
               change.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE});
}

// Later versions of these records only add fields at the end.
void forward(CUpti_Activity const& activity) {
  if (activity.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    auto const& kernel = reinterpret_cast<CUpti_ActivityKernel9 const&>(activity);
    forward(kernel, kind::kernel, text_or_empty(kernel.name), {});
  } else if (activity.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    forward_copy<CUpti_ActivityMemcpy5>(activity);
  } else if (activity.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    forward_copy<CUpti_ActivityMemcpyPtoP4>(activity);
  } else if (activity.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    auto const& fill = reinterpret_cast<CUpti_ActivityMemset4 const&>(activity);
    forward(fill, kind::memset, "memset", nvtx::tool::number::from(fill.bytes));
  } else if (activity.kind == CUPTI_ACTIVITY_KIND_MEMORY2) {
    forward_memory(reinterpret_cast<CUpti_ActivityMemory3 const&>(activity));
  }
}

// Returns how many complete records the buffer begins with, and forwards those from `first` to
// before `last`.
std::size_t read_records(std::uint8_t* buffer, std::size_t bytes, std::size_t first,
                         std::size_t last) {
  std::size_t count = 0;
  CUpti_Activity* activity = nullptr;
  for (; cupti->ActivityGetNextRecord(buffer, bytes, &activity) == CUPTI_SUCCESS; ++count) {
    if (count >= first && count < last) forward(*activity);
  }
  return count;
}

void on_buffer_wanted(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  errno_guard const programs_errno;
  *buffer = static_cast<std::uint8_t*>(std::calloc(buffer_bytes, 1));
  *size = *buffer ? buffer_bytes : 0;
  *most_records = 0;
  try {
    std::lock_guard const lock{lent_mutex};
    if (*buffer) lent_buffers[*buffer] = {};
  } catch (std::bad_alloc const&) {
    report_out_of_memory();
  }
}

std::map<std::uint8_t*, progress> held_buffers() {
  std::lock_guard const lock{lent_mutex};
  return lent_buffers;
}

// The buffer counts as held until it has been read, so that no record is taken for lost meanwhile.
void on_buffer_filled(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t,
                      std::size_t used) {
  std::lock_guard const reading{reading_mutex};
  std::unique_lock lock{lent_mutex};
  auto const lent = lent_buffers.find(buffer);
  std::size_t const forwarded = lent == lent_buffers.end() ? 0 : lent->second.forwarded;
  lock.unlock();
  read_records(buffer, used, forwarded, SIZE_MAX);
  std::size_t dropped = 0;
  if (cupti->ActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS) {
    note_dropped(dropped);
  }
  lock.lock();
  lent_buffers.erase(buffer);
  std::free(buffer);
}

// CUPTI does not document this, and offers nothing in its place. An ordinary flush holds back the
// whole buffer of one unfinished kernel, so a program that hangs or is killed would lose all the
// work before it. A forced flush hands that kernel over with no end, and never reports it again, so
// every flush of a busy GPU would lose time. Therefore the records are read where they lie, and
// only once they have been complete for a whole period, since CUPTI may still be writing one that
// has just appeared. Nothing is written to the buffer.
void read_held_buffers() {
  std::lock_guard const reading{reading_mutex};
  for (auto const& [buffer, read] : held_buffers()) {
    progress const now{read.complete,
                       read_records(buffer, buffer_bytes, read.forwarded, read.complete)};
    std::lock_guard const lock{lent_mutex};
    lent_buffers[buffer] = now;
  }
}

// A launch takes its record's place in a buffer before it returns, so once a flush leaves CUPTI
// with none, no record is to come. Returns the time up to which that holds, or zero.
std::uint64_t flush() {
  std::uint64_t const now = shared_clock().now();
  return cupti->ActivityFlushAll(0) == CUPTI_SUCCESS && held_buffers().empty() ? now : 0;
}

// CUPTI by itself hands over only full buffers, and a killed program would lose the rest.
void flush_until_exit() try {
  pthread_setname_np(pthread_self(), "x3d2-prof");
  for (std::uint64_t previous_flush = 0;;) {
    std::this_thread::sleep_for(flush_period);
    std::lock_guard const lock{flush_mutex};
    if (exiting) return;
    std::uint64_t const finished_ns = std::exchange(previous_flush, shared_clock().now());
    std::uint64_t const launched_ns = flush();
    read_held_buffers();
    note_collected({finished_ns, launched_ns});
  }
} catch (std::bad_alloc const&) {
  report_out_of_memory();
}

std::optional<std::uint32_t> look_up_stream(void* stream) {
  std::uint32_t id = 0;
  bool const found =
      getpid() == traced_process &&
      cupti->GetStreamIdEx(nullptr, static_cast<CUstream>(stream), 0, &id) == CUPTI_SUCCESS;
  return found ? std::optional{id} : std::nullopt;
}

[[gnu::destructor]] void flush_at_exit() {
  if (getpid() != traced_process) return;
  std::uint64_t const now = shared_clock().now();
  cupti->ActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  note_collected({now, now}, /*is_last=*/true);
}

}  // namespace

void collect_after_wait(std::uint64_t wait_ns) noexcept try {
  constexpr std::uint64_t shortest_ns = 20'000'000, waits_per_cost = 100;
  static std::uint64_t cost_ns = 0;
  if (wait_ns < shortest_ns || getpid() != traced_process) return;
  unobtrusive const quiet;
  std::unique_lock const lock{flush_mutex, std::try_to_lock};
  if (!lock || exiting || wait_ns < waits_per_cost * cost_ns) return;
  std::uint64_t const begin_ns = shared_clock().now();
  note_collected({0, flush()});
  cost_ns = shared_clock().now() - begin_ns;
} catch (std::bad_alloc const&) {
  report_out_of_memory();
}

void collect_records(cupti_library const& library) {
  cupti = &library;
  std::uint8_t zeroed = 1;
  std::size_t size = sizeof zeroed;
  cupti->ActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &zeroed);
  cupti->check(cupti->ActivityRegisterTimestampCallback([] { return shared_clock().now(); }),
               "CUPTI refused the clock");
  cupti->check(cupti->ActivityRegisterCallbacks(on_buffer_wanted, on_buffer_filled),
               "CUPTI refused the buffers");
  // The plain KERNEL kind would make kernels run one at a time.
  for (auto const activity :
       {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
        CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMORY2}) {
    cupti->check(cupti->ActivityEnable(activity), "CUPTI cannot trace this GPU");
  }
  traced_process = getpid();
  id_of_stream = look_up_stream;
  std::thread{flush_until_exit}.detach();
  std::atexit([] {
    if (getpid() != traced_process) return;
    std::lock_guard const lock{flush_mutex};
    exiting = true;
  });
}

}  // namespace x3d2::prof::recorder::gpu
#endif
