#include "recorder/live_writer.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <new>

#include <x3d2/nvtx/detail/settings/filter.hpp>

#include "recorder/connection.hpp"
#include "tool/definitions.hpp"

namespace x3d2::prof::recorder {
namespace {

constexpr std::size_t smallest_growth = 64U << 10;  // A multiple of every page size.
constexpr std::size_t largest_growth = 4U << 20;

constexpr std::size_t round_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

// Blocks are reserved now, because a store to a hole on a full disk is a SIGBUS in the program.
int reserve(int descriptor, std::uint64_t offset, std::size_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (offset + bytes > limit.rlim_cur) return EFBIG;  // Trying would raise SIGXFSZ.
  int error = 0;
  do {
    error = posix_fallocate(descriptor, static_cast<off_t>(offset), static_cast<off_t>(bytes));
  } while (error == EINTR);
  return error;
}

// A malformed setting is ignored, so the profile must not claim it.
void copy_environment(live::header& to) {
  std::string_view const filter = text_or_empty(std::getenv("X3D2_NVTX_FILTER"));
  if (!nvtx::detail::check_filter(filter).fault) copy_text(to.filter, filter);
  copy_text(to.capture, capture::setting());
  copy_text(to.launcher, launcher_settings());
}

}  // namespace

std::string launcher_settings() {
  std::string launcher;
  for (char const* variable : live::launcher_variables) {
    char const* const value = std::getenv(variable);
    if (value) launcher.append(variable).append("=").append(value).append("\n");
  }
  return launcher;
}

live_writer::live_writer(std::string const& directory, live::control& control)
    : control_{control},
      path_{directory + '/' + live::process_file_prefix + std::to_string(getpid()) + "-XXXXXX"} {
  // The mapping keeps the lock after the descriptor is closed, and loses it at exit or exec. That
  // tells readers who is alive, with no descriptor for the program to close or inherit.
  int const descriptor = mkostemp(path_.data(), O_CLOEXEC);
  struct stat like_control {};
  if (stat((directory + '/' + live::control_file).c_str(), &like_control) == 0) {
    fchmod(descriptor, like_control.st_mode & ACCESSPERMS);
  }
  if (descriptor >= 0) flock(descriptor, LOCK_EX);
  char* const first = map_more(descriptor, smallest_growth);
  header_ = reinterpret_cast<live::header*>(first ? first : zeroed_memory(sizeof(live::header)));
  if (first) next_ += sizeof(live::header);
  used_ = sizeof(live::header);

  header_->format = live::current;
  header_->pid = getpid();
  if (struct stat own{}; stat(live::pid_namespace_path, &own) == 0)
    header_->pid_namespace = own.st_ino;
  header_->profiled = capture::profiled();
  header_->run_start_ns = control.start_ns;
  header_->start_ns = shared_clock().now();
  copy_environment(*header_);
  live::publish(header_->used_bytes, used_);
  __atomic_fetch_add(&control.processes_begun, 1, __ATOMIC_RELEASE);
}

live_writer::live_writer(live::control& control) : control_{control}, failed_{true} {
  header_ = reinterpret_cast<live::header*>(zeroed_memory(sizeof(live::header)));
  header_->profiled = {0, window::never};
}

void live_writer::note_fold(live::fold why) const noexcept {
  if ((live::observe(header_->folds) & why) == 0) {
    __atomic_fetch_or(&header_->folds, why, __ATOMIC_RELAXED);
  }
}

live::record_id live_writer::id_of(name const* of) {
  if (!of) return 0;
  if (of->copy.to != this) {
    live::record_id const domain = id_of(of->domain);
    auto const fill = [&](live::name& record) {
      record.domain = domain;
      record.length = static_cast<std::uint32_t>(of->text.size());
    };
    of->copy = {this, append<live::name>(fill, of->text).id};
  }
  return of->copy.record;
}

live::record_id live_writer::id_of(site const* of) {
  if (!of) return 0;
  if (of->copy.to != this) {
    live::record_id const file = id_of(of->file);
    auto const fill = [&](live::site& record) {
      record = {record.head, file, of->line, of->offset};
    };
    of->copy = {this, append<live::site>(fill).id};
  }
  return of->copy.record;
}

void live_writer::write_category_name(name const* domain, std::uint32_t category) {
  std::string_view const text = nvtx::tool::name_of_category(domain, category);
  if (text.empty() || std::exchange(category_names_[{domain, category}], text) == text) return;
  live::record_id const domain_id = id_of(domain);
  auto const fill = [&](live::category_name& record) {
    record = {record.head, domain_id, category, static_cast<std::uint32_t>(text.size())};
  };
  append<live::category_name>(fill, text);
}

void live_writer::count_fault(live::fault::cause why, live::record_id statistic, name const* domain,
                              live::thread_label const& thread) {
  decltype(faults_)::key_type key{why, statistic, domain, thread.name.data()};
  if (auto const known = faults_.find(key); known != faults_.end()) {
    ++known->second->count;
  } else if (faults_.size() == limits::faults) {
    ++header_->unlisted_faults;
  } else {
    live::record_id const domain_id = id_of(domain);
    auto const fill = [&](live::fault& record) {
      record = {record.head, why, statistic, domain_id, thread, 1};
    };
    faults_.emplace(std::move(key), append<live::fault>(fill).data);
  }
}

char* live_writer::zeroed_memory(std::size_t bytes) {
  return reinterpret_cast<char*>(unwritten_.emplace_back(bytes / live::alignment).data());
}

stored<char> live_writer::allocate(live::type of, std::size_t bytes) {
  bytes = round_up(bytes, live::alignment);
  if (failed_ || (used_ + bytes > size_ && !grow(bytes))) return {zeroed_memory(bytes), 0};
  stored<char> const place{next_, static_cast<live::record_id>(used_ / live::alignment)};
  new (next_) live::record{of, static_cast<std::uint32_t>(bytes)};
  next_ += bytes;
  used_ += bytes;
  return place;
}

bool live_writer::grow(std::size_t bytes) {
  if (used_ < size_) allocate(live::type::padding, size_ - used_);
  std::size_t const wanted = std::max(bytes, std::min<std::size_t>(size_, largest_growth));
  return map_more(open(path_.c_str(), O_RDWR | O_CLOEXEC), round_up(wanted, smallest_growth));
}

char* live_writer::map_more(int descriptor, std::size_t bytes) {
  int error = descriptor < 0 ? errno : reserve(descriptor, size_, bytes);
  void* address = MAP_FAILED;
  if (error == 0) {
    address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                   static_cast<off_t>(size_));
    error = errno;
  }
  if (descriptor >= 0) close(descriptor);
  if (address == MAP_FAILED) {
    failed_ = true;
    live::publish(control_.recorder_errno, error);
    return nullptr;
  }
  madvise(address, bytes, MADV_DONTFORK);  // A child would keep the file locked.
  next_ = static_cast<char*>(address);
  size_ += bytes;
  return next_;
}

}  // namespace x3d2::prof::recorder
