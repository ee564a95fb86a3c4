#include "live/gpu_reader.hpp"

namespace x3d2::prof {
namespace {

// A process that is running may have named records that were not scanned.
void note_awaited_kernel(live_file const& file, std::uint64_t end_ns, profile& into) {
  live::awaited_kernel const awaited = file.header().awaited;
  if (!file.holds(awaited.kernel)) return;
  call_path range;
  if (file.holds(awaited.statistic)) {
    range = {file.label_of(file.get<live::statistic>(awaited.statistic).name)};
  }
  into.note({diagnostic::awaited_kernel, elapsed(awaited.launched_ns, end_ns),
             file.label_of(awaited.kernel).name, range});
}

}  // namespace

void read_gpu(live_file const& file, std::uint64_t end_ns, profile& into) {
  live::header const& header = file.header();
  into.add_process(header.pid, header.peak_host_bytes, header.gpu);
  if (header.gpu_problem[0] != 0) {
    into.note({diagnostic::no_gpu_times, 0, std::string{text_in(header.gpu_problem)}});
  }
  if (header.used_gpu != 0 && header.exit_ns == 0) into.note({diagnostic::gpu_exit_missed});
  note_awaited_kernel(file, end_ns, into);
}

}  // namespace x3d2::prof
