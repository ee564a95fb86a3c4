#include "live/live_directory.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "common/sample_format.hpp"
#include "common/untimed_mpi.h"
#include "formats/numbers.hpp"
#include "formats/profile_json.hpp"
#include "live/live_reader.hpp"
#include "terminal/printable.hpp"

namespace x3d2::prof {
namespace {

// A reader holds a lock on the control file for a moment, to see whether its owner lives.
constexpr std::chrono::milliseconds longest_probe{200};

fs::path temporary_files() {
  char const* const chosen = std::getenv("TMPDIR");
  return chosen && *chosen ? chosen : "/tmp";
}

fs::path unique_directory_in(fs::path const& parent, char const* prefix) {
  std::error_code unused;  // mkdtemp reports what matters.
  fs::create_directories(parent, unused);
  std::string name = (fs::absolute(parent) / prefix).string() + "XXXXXX";
  if (!mkdtemp(name.data())) fail_on("cannot make live files in", parent);
  return name;
}

fs::path hidden_directory_beside(fs::path const& path) {
  return unique_directory_in(fs::absolute(path).parent_path(), temporary_prefix);
}

// Takes a folder or a link from its place in one step, so that neither a reader nor the next run
// finds part of it. Returns where the files are now.
fs::path withdraw(fs::path const& path) {
  std::error_code error;
  if (fs::is_symlink(path, error)) {
    fs::path target = fs::canonical(path, error);
    fs::remove(path, error);
    return target;
  }
  try {
    fs::path hidden = hidden_directory_beside(path);
    if (rename(path.c_str(), hidden.c_str()) == 0) return hidden;
    rmdir(hidden.c_str());
  } catch (std::exception const&) {
    // On a full disk it has to be emptied where it is.
  }
  return path;
}

// Removes only the files that x3d2-prof makes. The description goes first: without it, readers
// turn to the finished profile.
void remove_files(fs::path const& directory) noexcept try {
  std::error_code unused;
  for (char const* prefix :
       {live::description_file, live::control_file, live::process_file_prefix, ended_file_prefix,
        windows_file, sampling::file_name, X3D2_PROF_MPI_FILE_PREFIX, temporary_prefix}) {
    for (auto const& file : files_in(directory, prefix)) fs::remove(file, unused);
  }
  rmdir(directory.c_str());
} catch (std::exception const&) {
  // It is gone already.
}

// Live files from a killed run are its profile, and last until this run has one to replace it.
void settle_earlier_run(fs::path const& output) {
  fs::path const earlier = live_path_of(output), control = earlier / live::control_file;
  std::runtime_error const in_use{
      formatted("another run is writing {}; choose another name, or remove {}", output.string(),
                earlier.string())};
  if (std::error_code unused; !is_live_directory(earlier)) {
    if (!fs::exists(earlier, unused) && fs::is_symlink(earlier, unused)) unlink(earlier.c_str());
    rmdir(earlier.c_str());
    return;
  }
  std::optional<file_lock> claim{std::in_place, control, file_lock::mode::exclusive, longest_probe};
  if (claim->is_held_by_another()) throw std::runtime_error{in_use};
  if (claim->is_held() && !claim->is_on(control)) return;  // Another run has settled it.

  std::optional<profile> left;
  try {
    left = read_live(earlier, claim->is_held());
  } catch (std::exception const& error) {
    if (!is_live_directory(earlier)) return;
    print_error(formatted("discarding an earlier run's live files: {}", cause_of(error)));
  }
  if (left && left->run.end.how == ending::way::running) throw std::runtime_error{in_use};
  if (left) write_profile(output, *left);
  fs::path const files = withdraw(earlier);
  claim.reset();
  remove_files(files);
}

}  // namespace

live_directory::live_directory(fs::path const& output, fs::path const& parent,
                               profile const& description, bool tracing) {
  bool beside_output = parent.empty() && !output.empty();
  if (beside_output) {
    beside_output = fill(hidden_directory_beside(output), description, tracing);
    if (!beside_output) {
      print_error(
          formatted("the file system of {} has no shared mappings, so the live files go to "
                    "{}; --live-dir chooses another place",
                    output.string(), temporary_files().string()));
    }
  }
  fs::path const elsewhere = parent.empty() ? temporary_files() : parent;
  if (!beside_output && !fill(unique_directory_in(elsewhere, "x3d2-prof-"), description, tracing)) {
    throw std::runtime_error{
        formatted("cannot keep live files in {}: its file system has no shared "
                  "mappings; choose another folder with --live-dir",
                  elsewhere.string())};
  }
  try {
    if (!output.empty()) publish(output, beside_output);
  } catch (std::exception const&) {
    remove(path_);
    throw;
  }
}

live_directory::~live_directory() {
  if (keep_) return;
  // If they were removed in mid-run, the names may belong to another run by now.
  std::error_code unused;
  if (!link_.empty() && fs::read_symlink(link_, unused) == path_) fs::remove(link_, unused);
  if (is_intact()) {
    remove(withdraw(path_));
  } else if (!fs::exists(path_ / live::control_file, unused)) {
    remove(path_);
  }
}

bool live_directory::is_intact() const { return ownership_->is_on(path_ / live::control_file); }

// NFS cannot remove a directory while a file in it is open.
void live_directory::remove(fs::path const& place) noexcept {
  control_.reset();
  ownership_.reset();
  remove_files(place);
}

bool live_directory::fill(fs::path place, profile const& description, bool tracing) {
  path_ = std::move(place);
  fs::path const control_path = path_ / live::control_file;
  live::control first{};
  first.format = live::current;
  first.boot = live::this_boot();
  first.clock = run_clock::calibrated();
  first.start_ns = first.clock.now();
  first.tracing = tracing;
  try {
    replace_file(control_path, {reinterpret_cast<char const*>(&first), sizeof first});
    control_.emplace(control_path, mapped_file::access::write);
    ownership_.emplace(control_path, file_lock::mode::exclusive);
    pulse();
    write_profile(path_ / live::description_file, description);
    return true;
  } catch (std::system_error const& error) {
    remove(path_);
    if (error.code() == std::errc::no_such_device) return false;
    throw;
  }
}

// The folder gets its public name whole and locked, by a call that fails if the name is taken. So
// of two runs with one output, exactly one goes ahead.
void live_directory::publish(fs::path const& output, bool by_renaming) {
  constexpr int most_attempts = 3;
  fs::path const name = fs::absolute(live_path_of(output));
  if (by_renaming) chmod(path_.c_str(), masked(ACCESSPERMS));
  auto const make_name = by_renaming ? rename : symlink;
  for (int attempt = 1; make_name(path_.c_str(), name.c_str()) != 0; ++attempt) {
    bool const taken = errno == EEXIST || errno == ENOTEMPTY || errno == ENOTDIR;
    bool const has_no_links = errno == EPERM || errno == ENOTSUP || errno == ENOSYS;
    if (!by_renaming && has_no_links) return;
    if (!taken || attempt == most_attempts) fail_on("cannot make", live_path_of(output));
    settle_earlier_run(output);
  }
  (by_renaming ? path_ : link_) = name;
}

void live_directory::pulse() const {
  live::publish(control().pulse_ns, control().clock.now());
  live::publish(control().pulse_wall_ns, read_clock(CLOCK_REALTIME));
}

void live_directory::record_end(int wait_status) const {
  pulse();
  control().wait_status = wait_status;
  live::publish(control().ended, 1U);
}

}  // namespace x3d2::prof
