#include "live/process_reader.hpp"

#include <algorithm>

#include "live/call_sites.hpp"
#include "live/category_names.hpp"
#include "live/course_reader.hpp"
#include "live/gpu_reader.hpp"
#include "live/thread_reader.hpp"

namespace x3d2::prof {
namespace {

// Adds one process's file to a profile.
class process_reader {
 public:
  process_reader(live_file& file, std::uint64_t end_ns, profile& into,
                 std::vector<open_interval>* intervals)
      : file_{file}, end_ns_{end_ns}, into_{into}, intervals_{intervals} {}

  void read(std::vector<live::record_id> const& records) {
    for (auto const id : records) {
      if (file_.type_of(id) != live::type::course) continue;
      auto const& kept = file_.get<live::course>(id);
      courses_[kept.statistic] = &kept;
    }
    for (auto const id : records) {
      if (file_.type_of(id) == live::type::statistic) add_statistic(id);
      if (file_.type_of(id) == live::type::histogram_row) add_histogram_row(id);
      categories_.read(file_, id);
    }
    for (auto const id : records) {
      if (file_.type_of(id) == live::type::thread) add_stack(file_.get<live::thread>(id));
      if (file_.type_of(id) == live::type::spans) add_spans(file_.get<live::spans>(id));
      if (file_.type_of(id) == live::type::fault) add_fault(file_.get<live::fault>(id));
      if (file_.type_of(id) == live::type::category_share) {
        add_category(file_.get<live::category_share>(id));
      }
      if (file_.type_of(id) == live::type::launch_share) {
        add_launched(file_.get<live::launch_share>(id));
      }
      if (file_.type_of(id) == live::type::ended_threads) {
        threads_.add(file_.get<live::ended_threads>(id));
      }
    }
    threads_.finish(into_, end_ns_);
    read_gpu(file_, end_ns_, into_);
  }

 private:
  std::size_t place_of(live::record_id statistic) const {
    auto const found = places_.find(statistic);
    file_.require(found != places_.end());
    return found->second;
  }

  row_tree::row& row_of(live::record_id statistic) const {
    return into_.tree.rows[place_of(statistic)];
  }

  bool is_main(live::thread const& thread) const {
    return static_cast<std::int32_t>(thread.label.id) == file_.header().pid;
  }

  void add_statistic(live::record_id id) {
    live::statistic const from = file_.get<live::statistic>(id);
    file_.require(from.of <= kind::memset);
    std::size_t const parent = from.parent == 0 ? row_tree::root : place_of(from.parent);
    places_[id] = into_.tree.find_or_add(parent, from.of, file_.label_of(from.name));
    row_tree::row& row = row_of(id);
    statistics measured;
    measured.count = from.count;
    if (is_range(from.of) && is_main(file_.get<live::thread>(from.thread))) {
      measured.on_main_thread = from.count;
    }
    measured.total_ns = from.total_ns;
    measured.self_ns = from.self_ns;
    measured.min_ns = from.min_ns;
    measured.max_ns = from.max_ns;
    if (live::course const* const kept = courses_[id]; kept && kept->ended_calls != 0) {
      measured.min_ns = std::min(from.min_ns, kept->ended_min_ns);
      measured.slower_callers_ns =
          elapsed(from.count * measured.min_ns,
                  kept->ended_floor_ns + elapsed(kept->ended_calls, from.count) * from.min_ns);
    }
    measured.paused = from.paused;
    measured.recursions = from.is_recursion != 0;
    measured.squares = static_cast<double>(from.squares);
    measured.payload = from.payload;
    measured.units = from.units;
    measured.gpu = from.gpu;
    row.measured.add(measured);
    row.measured.over_time.add(course_of(file_.header(), from, courses_[id]));
    threads_.add(from.thread, places_[id], measured, from.ends_ns);
    if (from.site != 0 && row.file.empty()) add_site(file_.get<live::site>(from.site), row);
  }

  void add_site(live::site const& site, row_tree::row& row) const {
    source_frame source{"", file_.label_of(site.file).name, site.line};
    if (site.offset != 0) {
      source = source_of_call(std::string{file_.text_of<live::name>(site.file)}, site.offset);
    }
    row.file = source.file;
    row.line = source.line;
  }

  void add_category(live::category_share const& share) {
    statistics part;
    part.categories[categories_.find(file_, share.statistic, share.category)] = {share.count,
                                                                                 share.total_ns};
    row_of(share.statistic).measured.add(part);
  }

  void add_launched(live::launch_share const& share) {
    file_.require(is_gpu_work(share.of) && share.of <= kind::memset);
    launched_work::item const which{file_.label_of(share.name).name, share.of,
                                    share.other_threads != 0};
    row_of(share.statistic).launched.add(which, {share.count, share.total_ns});
  }

  void add_histogram_row(live::record_id id) {
    live::histogram_row const from = file_.get<live::histogram_row>(id);
    file_.require(from.row < buckets::rows);
    histogram part;
    for (unsigned index = 0; index < buckets::per_row; ++index) {
      part.append(from.row * buckets::per_row + index, from.counts[index]);
    }
    row_of(from.statistic).measured.durations.add(part);
  }

  void time_open(thread_id const& where, row_tree::row& row, std::uint64_t begin) {
    std::uint64_t end = std::max(begin, end_ns_);
    if (!file_.header().profiled.clip(begin, end)) return;
    row.measured.add_open(end - begin);
    if (intervals_) intervals_->push_back({where, row.of, row.id, begin, end});
  }

  // The thread may be running, so its newest frames may name records that were not scanned.
  void add_stack(live::thread const& thread) {
    std::uint32_t const depth = live::observe(thread.depth);
    file_.require(depth <= thread.frames.size());
    open_ranges open{thread_of(file_, thread.label), kind::push_pop, {}, {}};
    open.repeats = thread.repeats;
    bool any_own = false;
    for (std::uint32_t level = 0; level < depth; ++level) {
      live::frame const frame = thread.frames[level];
      if (!file_.holds(frame.statistic)) break;
      row_tree::row& row = row_of(frame.statistic);
      open.path.push_back(row.id);
      open.ages_ns.push_back(elapsed(frame.begin_ns, end_ns_));
      if (frame.as == live::role::inherited) continue;
      any_own = true;
      if (frame.as == live::role::timed) time_open(open.where, row, frame.begin_ns);
      std::uint64_t since = thread.last_event_ns, end = end_ns_;
      if (level + 1 == depth && file_.header().profiled.clip(since, end)) {
        statistics so_far;
        so_far.self_ns = end - since;
        row.measured.add(so_far);
        so_far.paused.asleep_ns = so_far.self_ns;  // Nothing says that the thread computed.
        threads_.add(file_.get<live::statistic>(frame.statistic).thread, place_of(frame.statistic),
                     so_far, 0);
      }
    }
    if (any_own) into_.open.push_back(std::move(open));
  }

  void add_spans(live::spans const& spans) {
    for (live::span const& slot : spans.slots) {
      live::record_id const statistic = live::observe(slot.statistic);
      if (!file_.holds(statistic)) continue;
      row_tree::row& row = row_of(statistic);
      thread_id const where{file_.header().pid, slot.thread_id, ""};
      time_open(where, row, slot.begin_ns);
      if (++spans_listed_ > limits::faults) continue;  // Their rows still count them.
      into_.open.push_back({where, kind::start_end, {row.id}, {elapsed(slot.begin_ns, end_ns_)}});
    }
  }

  void add_fault(live::fault const& fault) {
    into_.imbalances.push_back(
        {fault.why == live::fault::cause::surplus_pop, thread_of(file_, fault.thread),
         fault.statistic == 0 ? call_path{} : into_.tree.path_of(place_of(fault.statistic)),
         fault.domain == 0 ? "" : file_.label_of(fault.domain).name, fault.count});
  }

  live_file& file_;
  std::uint64_t end_ns_;
  profile& into_;
  std::vector<open_interval>* intervals_;
  std::unordered_map<live::record_id, std::size_t> places_;
  std::unordered_map<live::record_id, live::course const*> courses_;
  category_names categories_;
  thread_reader threads_{file_};
  std::size_t spans_listed_ = 0;
};

void note_losses(live::header const& header, profile& into) {
  for (auto const& [fold, why] : {std::pair{live::fold::names, diagnostic::folded_names},
                                  {live::fold::depth, diagnostic::folded_depth},
                                  {live::fold::paths, diagnostic::folded_paths},
                                  {live::fold::recursion, diagnostic::folded_recursion},
                                  {live::fold::categories, diagnostic::folded_categories},
                                  {live::fold::open_ranges, diagnostic::folded_open_ranges}}) {
    if (header.folds & fold) into.note({why});
  }
  into.note_count(diagnostic::unlisted_faults, header.unlisted_faults);
  into.note_count(diagnostic::lost_trace_events, header.lost_trace_events);
  into.note_count(diagnostic::unread_samples, header.unread_samples);
  into.note_count(diagnostic::deferred_events, header.deferred_events);
  into.note_count(diagnostic::unknown_extensions, header.unknown_extensions);
  into.note_count(diagnostic::unread_attributes, header.unread_attributes);
  into.note_count(diagnostic::cut_fields, header.cut_fields);
}

}  // namespace

profile read_process(live_file& file, std::uint64_t end_ns, std::vector<open_interval>* intervals) {
  profile result;
  process_reader{file, end_ns, result, intervals}.read(file.records());
  note_losses(file.header(), result);
  return result;
}

}  // namespace x3d2::prof
