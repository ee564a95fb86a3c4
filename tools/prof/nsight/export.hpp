#pragma once

#include "nsight/database.hpp"
#include "nsight/report.hpp"

namespace x3d2::prof::nsight {

/// Has the nsys on PATH export a .nsys-rep into a private temporary folder, which is gone once the
/// export is open. Throws if nsys is missing or fails.
database export_report(fs::path const& report, progress_sink const& tell);

}  // namespace x3d2::prof::nsight
