#include "live/trace_reader.hpp"

#include <algorithm>

#include "system/launcher.hpp"

namespace x3d2::prof {
namespace {

std::string bytes_from(live::trace_ring const& ring, std::uint64_t slot, std::size_t size) {
  std::string bytes;
  for (; bytes.size() < size; ++slot) {
    bytes.append(reinterpret_cast<char const*>(&ring.events[slot % ring.events.size()]),
                 std::min(sizeof(live::trace_event), size - bytes.size()));
  }
  return bytes;
}

}  // namespace

void trace_reader::find_rings(live_file& file) {
  for (auto const id : file.new_records()) {
    if (file.type_of(id) == live::type::trace_ring) rings_.push_back(id);
    categories_.read(file, id);
  }
}

bool trace_reader::drain(live_file& file, timeline& trace) {
  find_rings(file);
  std::int64_t const process = file.header().pid;
  if (!std::exchange(announced_, true)) {
    trace.name_process(process, placement_from(text_in(file.header().launcher)).rank);
  }

  bool any = false;
  for (std::size_t index = 0; index < rings_.size(); ++index) {
    std::uint64_t const written = live::observe(file.get<live::trace_ring>(rings_[index]).written);
    find_rings(file);  // For the names that those events refer to.
    auto& ring = file.get<live::trace_ring>(rings_[index]);
    file.require(written - ring.read <= ring.events.size());
    for (std::uint64_t next = ring.read; next != written; ++next) {
      live::trace_event const event = ring.events[next % ring.events.size()];
      any = true;
      if (event.statistic == 0) {
        std::string given = file.label_of(event.detail).name;
        if (event.names_stream()) {
          trace.name_stream(process, event.track, std::move(given));
        } else {
          trace.name_thread(process, event.track, std::move(given));
        }
        continue;
      }
      auto const [name, added] = names_.try_emplace(event.statistic);
      if (added) {
        auto const& row = file.get<live::statistic>(event.statistic);
        name->second = timeline::name_for(row.of, file.label_of(row.name));
      }
      std::optional<std::string> field_args{std::in_place};
      if (event.detail != 0 && !is_gpu_work(name->second.of)) {
        file.require(live::slots_for(event.detail) < written - next);
        field_args = timeline::args_of(bytes_from(ring, next + 1, event.detail));
        file.require(field_args.has_value());
        next += live::slots_for(event.detail);
      }
      trace.add(process, name->second, event,
                event.category == 0 ? category{}
                                    : categories_.find(file, event.statistic, event.category),
                *field_args);
    }
    if (ring.read != written) live::publish(ring.read, written);
  }
  return any;
}

}  // namespace x3d2::prof
