#pragma once

#include <map>
#include <tuple>

#include "recorder/cold_section.hpp"
#include "recorder/gpu/journal_reader.hpp"

namespace x3d2::prof::recorder::gpu {

/// Counts GPU work by its name and by the range that launched it. Calls must not overlap.
class launch_tally {
 public:
  void add(charging::place const& where, gpu_work const& work, live_writer& file) {
    name const* const label = &intern(nullptr, work.name);
    where.visit_innermost([&](charging::account const& range, bool other_threads) {
      if (auto* const share = find_or_add({node_of(&range), label, work.of, other_threads}, file)) {
        ++share->count;
        share->total_ns += work.end_ns - work.begin_ns;
      }
    });
  }

 private:
  using key = std::tuple<node const*, name const*, kind, bool>;

  /// Null past the limit. The range's GPU time still includes such work.
  live::launch_share* find_or_add(key const& which, live_writer& file) {
    if (auto const known = shares_.find(which); known != shares_.end()) return known->second;
    if (shares_.size() == limits::launch_shares) return nullptr;
    cold_section const section;
    live::record_id const name_id = file.id_of(std::get<name const*>(which));
    auto const fill = [&](live::launch_share& record) {
      record.statistic = std::get<node const*>(which)->statistic.id;
      record.name = name_id;
      record.of = std::get<kind>(which);
      record.other_threads = std::get<bool>(which);
    };
    return shares_[which] = file.append<live::launch_share>(fill).data;
  }

  std::map<key, live::launch_share*> shares_;
};

}  // namespace x3d2::prof::recorder::gpu
