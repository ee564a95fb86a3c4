#include "nsight/export.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "formats/numbers.hpp"

namespace x3d2::prof::nsight {
namespace {

class scratch_folder {
 public:
  scratch_folder() {
    std::string name = fs::absolute(fs::temp_directory_path() / "x3d2-prof-XXXXXX");
    if (!mkdtemp(name.data())) fail_on("cannot make a folder in", fs::path{name}.parent_path());
    path = name;
  }
  scratch_folder(scratch_folder const&) = delete;
  ~scratch_folder() {
    std::error_code unused;
    fs::remove_all(path, unused);
  }

  fs::path path;
};

// The shell removes the folder if Ctrl-C ends this command first. nsys gives a meaning to some
// letters of a name, so it sees the report only through a link.
constexpr char const* export_script =
    R"(trap 'rm -rf "$0"; exit 1' HUP INT TERM; exec >"$0/log" 2>&1 </dev/null; )"
    R"(nsys export --type sqlite --quiet true --output "$0/r.sqlite" "$0/r.nsys-rep")";
constexpr int not_found_status = 127;

int run_nsys(fs::path const& folder, progress_sink const& tell) {
  std::array<char const*, 5> const words{"sh", "-c", export_script, folder.c_str(), nullptr};
  pid_t shell = 0;
  errno =
      posix_spawn(&shell, "/bin/sh", nullptr, nullptr, const_cast<char**>(words.data()), environ);
  if (errno != 0) fail_on("cannot run", "/bin/sh");
  int status = 0;
  while (waitpid(shell, &status, WNOHANG) == 0) {
    tell("Exporting with nsys", 0, 0);
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

std::string on_one_line(std::string const& text) {
  constexpr std::size_t longest = 300;
  std::string line;
  for (char const letter : text.substr(0, longest)) {
    bool const is_space = static_cast<unsigned char>(letter) <= ' ';
    if (!is_space || (!line.empty() && line.back() != ' ')) line += is_space ? ' ' : letter;
  }
  return line.erase(line.find_last_not_of(' ') + 1);
}

}  // namespace

database export_report(fs::path const& report, progress_sink const& tell) {
  scratch_folder const folder;
  fs::create_symlink(fs::absolute(report), folder.path / "r.nsys-rep");
  int const status = run_nsys(folder.path, tell);
  if (status == not_found_status) {
    throw std::runtime_error{
        "a .nsys-rep needs nsys, which is not on PATH; or give the result of `nsys export -t "
        "sqlite`"};
  }
  if (status != 0 || !fs::exists(folder.path / "r.sqlite")) {
    throw std::runtime_error{
        formatted("nsys could not export it, so it is cut short or from a newer nsys, or TMPDIR is "
                  "full. nsys says: {}",
                  on_one_line(read_file(folder.path / "log")))};
  }
  return database{folder.path / "r.sqlite"};
}

}  // namespace x3d2::prof::nsight
