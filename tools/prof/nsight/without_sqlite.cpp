#include <stdexcept>

#include "nsight/report.hpp"

namespace x3d2::prof::nsight {

profile read_report(fs::path const& path, progress_sink const&) {
  throw std::runtime_error{"cannot read " + path.string() +
                           ": x3d2-prof was built without SQLite. Install libsqlite3-dev (Debian, "
                           "Ubuntu) or sqlite-devel (Red Hat), and build it again"};
}

}  // namespace x3d2::prof::nsight
