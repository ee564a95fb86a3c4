// Writes the stored form of a profile.
#include <algorithm>
#include <ctime>

#include "formats/course_text.hpp"
#include "formats/diagnostic_text.hpp"
#include "formats/histogram_text.hpp"
#include "formats/json_text.hpp"
#include "formats/profile_json.hpp"
#include "formats/profile_schema.hpp"

namespace x3d2::prof {
namespace {

std::string start_text(std::optional<std::int64_t> unix_ns) {
  if (!unix_ns) return "";
  std::time_t const seconds = *unix_ns / 1'000'000'000;
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), schema::start_format, gmtime_r(&seconds, &parts));
  return text.data();
}

// One row a line, so that the file suits grep and diff.
class profile_writer {
 public:
  profile_writer(profile const& written, text_sink const& sink) : written_{written}, sink_{sink} {}

  void write() {
    out_.open('{').key("version").natural(schema::version).new_line();
    write_run(written_.run);
    auto const& rows = written_.tree.rows;
    write_row_sections(rows, [&](auto const& row) {
      return std::pair{static_cast<std::size_t>(&row - rows.data()), &row.measured};
    });
    write_list("open", written_.open, &profile_writer::write_open);
    write_list("unbalanced", written_.imbalances, &profile_writer::write_imbalance);
    write_main_thread(written_.main_thread);
    write_gpu_use(written_.gpu);
    if (!written_.memory.empty()) {
      write_list("peak_memory", written_.memory, &profile_writer::write_memory_peak);
    }
    if (!written_.threads.empty()) write_threads(written_.threads);
    // One thread's work would only repeat the ranges, and slow the merging of a large job.
    if (written_.work_by_thread.size() > (written_.run.end.how == ending::way::running ? 0U : 1U)) {
      write_list("work_by_thread", written_.work_by_thread, &profile_writer::write_thread_work);
    }
    if (written_.samples.period_ns != 0) write_samples(written_.samples);
    if (!written_.samples.stacks.empty()) write_stacks(written_.samples);
    out_.new_line().key("notes").strings(sentences_of(written_.notes));
    in_ranks_ = true;
    if (!written_.ranks.empty()) write_list("ranks", written_.ranks, &profile_writer::write_rank);
    sink_(out_.close('}').text += '\n');
  }

 private:
  void begin_item() {
    constexpr std::size_t piece_bytes = 256U << 10;
    if (out_.text.size() > piece_bytes) {
      sink_(out_.text);
      out_.text.clear();
    }
    out_.new_line().open('{');
  }

  template <class Item>
  void write_list(char const* key, std::vector<Item> const& items,
                  void (profile_writer::*write_item)(Item const&)) {
    out_.new_line().key(key).open('[');
    for (auto const& item : items) {
      begin_item();
      (this->*write_item)(item);
      out_.close('}');
    }
    out_.close(']');
  }

  // `locate` gives an item's place in the tree, and its figures.
  template <class Items, class Locate>
  void write_row_sections(Items const& items, Locate locate) {
    for (std::size_t section = 0; section < schema::row_sections.size(); ++section) {
      out_.new_line().key(schema::row_sections[section]).open('[');
      for (auto const& item : items) {
        auto const [index, measured] = locate(item);
        if (schema::section_of(written_.tree.rows[index].of) != section) continue;
        if (!measured->is_empty()) write_row(index, *measured);
      }
      out_.close(']');
    }
  }

  void write_run(run_description const& run) {
    if (!run.job.empty()) out_.key("job").string(run.job);
    if (run.rank) out_.key("rank").integer(*run.rank);
    if (run.world_size) out_.key("world_size").integer(*run.world_size);
    out_.key("host").string(run.host).key("command").strings(run.command);
    out_.key("start").string(start_text(run.start_unix_ns));
    if (run.start_unix_ns) out_.key("start_unix_ns").integer(*run.start_unix_ns);
    out_.key("duration_ns").natural(run.duration_ns);
    if (run.cpu_ns != 0) out_.key("cpu_ns").natural(run.cpu_ns);
    if (auto const [running_ns, queued_ns] = run.scheduled; running_ns != 0) {
      out_.key("running_ns").natural(running_ns).key("queued_ns").natural(queued_ns);
    }
    out_.key("filter").string(run.filter).key("capture").string(run.capture);
    out_.key("switched_off").boolean(run.switched_off).key("gpu").boolean(run.gpu);
    if (run.window_ns) out_.key("window_ns").natural(*run.window_ns);
    if (run.range_cost_ns != 0) out_.key("range_cost_ns").natural(run.range_cost_ns);
    for (auto const [key, flag] : schema::optional_flags) {
      if (run.*flag) out_.key(key).boolean(true);
    }
    if (!run.user_notes.empty()) {
      out_.key("user_notes").open('{');
      for (auto const& [key, value] : run.user_notes) out_.key(key).string(value);
      out_.close('}');
    }
    out_.key("end").open('{');
    out_.key("how").string(schema::ending_names[static_cast<std::size_t>(run.end.how)]);
    if (run.end.how == ending::way::exited) out_.key("status").integer(run.end.code);
    if (run.end.how == ending::way::signalled) out_.key("signal").integer(run.end.code);
    out_.close('}');
  }

  void write_kind(kind of) {
    out_.key("kind").string(schema::kind_names[static_cast<std::size_t>(of)]);
  }

  void write_path(call_path const& path, char const* key = "path") {
    out_.key(key).open('[');
    for (label const& each : path) out_.string(each.name);
    out_.close(']');
    if (std::all_of(path.begin(), path.end(), [](auto& each) { return each.domain.empty(); })) {
      return;
    }
    out_.key("domains").open('[');
    for (label const& each : path) out_.string(each.domain);
    out_.close(']');
  }

  void write_row(std::size_t index, statistics const& measured) {
    auto const& row = written_.tree.rows[index];
    begin_item();
    write_path(written_.tree.path_of(index));
    write_kind(row.of);
    write_statistics(row.of, measured);
    if (!row.file.empty() && !in_ranks_) {
      out_.key("file").string(row.file).key("line").natural(row.line);
    }
    if (!row.launched.items.empty() && !in_ranks_) write_launched(row.launched);
    out_.close('}');
  }

  void write_launched(launched_work const& launched) {
    out_.key("launched").open('[');
    for (auto const& [which, amount] : launched.items) {
      out_.open('{').key("name").string(which.name);
      write_kind(which.of);
      if (which.other_threads) out_.key("other_threads").boolean(true);
      out_.key("count").natural(amount.count).key("total_ns").natural(amount.total_ns).close('}');
    }
    out_.close(']');
  }

  void write_statistics(kind of, statistics const& measured) {
    out_.key("count").natural(measured.count);
    if (is_range(of) || is_gpu_work(of)) {
      out_.key("total_ns").natural(measured.total_ns);
      out_.key("min_ns").natural(measured.least_ns()).key("max_ns").natural(measured.max_ns);
      out_.key("squares_ns2").real(measured.squares);
      if (!in_ranks_) out_.key("histogram").string(histogram_text(measured.durations));
    }
    if (!measured.over_time.empty()) out_.key("course").string(course_text(measured.over_time));
    if (of == kind::push_pop) out_.key("self_ns").natural(measured.self_ns);
    for (auto const [key, figure] : schema::optional_figures) {
      if (measured.*figure != 0) out_.key(key).natural(measured.*figure);
    }
    if (values const& seen = measured.payload; seen.count != 0) {
      out_.key("values").open('{').key("count").natural(seen.count).key("sum").real(seen.sum);
      out_.key("min").real(seen.min).key("max").real(seen.max).key("last").real(seen.last);
      if (unit const common = measured.units.common(); common != unit::none) {
        out_.key("unit").string(schema::unit_names[static_cast<std::size_t>(common)]);
      }
      out_.close('}');
    }
    write_pauses(measured.paused);
    write_gpu_time("gpu", measured.gpu);
    if (!measured.categories.empty()) write_categories(measured);
  }

  void write_categories(statistics const& measured) {
    out_.key("categories").open('[');
    for (auto const& [which, share] : measured.categories) {
      out_.open('{').key("id").natural(which.id);
      if (!which.name.empty()) out_.key("name").string(which.name);
      out_.key("count").natural(share.count).key("total_ns").natural(share.total_ns).close('}');
    }
    out_.close(']');
  }

  template <class Owner, class Figures>
  void write_figures(Owner const& of, Figures const& figures) {
    for (auto const& each : figures) {
      if (each.stored_if_zero || of.*each.member != 0) out_.key(each.key).natural(of.*each.member);
    }
  }

  void write_pauses(pauses const& paused) {
    if (paused.all_ns() == 0) return;
    out_.key("pauses").open('{');
    write_figures(paused, schema::pause_figures);
    out_.close('}');
  }

  void write_gpu_time(char const* key, gpu_time const& gpu) {
    if (gpu.is_empty()) return;
    out_.key(key).open('{');
    write_figures(gpu, gpu_figures);
    out_.close('}');
  }

  void write_gpu_use(gpu_use const& gpu) {
    if (gpu.busy_ns == 0) return;
    out_.new_line().key("gpu_time").open('{');
    write_figures(gpu, use_figures);
    out_.close('}');
    write_gpu_time("gpu_in_no_range", gpu.no_range);
  }

  void write_memory_peak(memory_peak const& peak) {
    if (peak.rank) out_.key("rank").integer(*peak.rank);
    out_.key("pid").integer(peak.process);
    if (peak.host_bytes != 0) out_.key("host_bytes").natural(peak.host_bytes);
    if (peak.gpu_bytes != 0) out_.key("gpu_bytes").natural(peak.gpu_bytes);
  }

  void write_thread(thread_id const& where) {
    if (where.rank) out_.key("rank").integer(*where.rank);
    out_.key("pid").integer(where.process).key("tid").integer(where.thread);
    out_.key("thread").string(where.name);
  }

  void write_open(open_ranges const& open) {
    write_thread(open.where);
    write_kind(open.of);
    write_path(open.path);
    out_.key("ages_ns").open('[');
    for (std::uint64_t const age : open.ages_ns) out_.natural(age);
    out_.close(']');
    if (open.repeats != 0) out_.key("repeats").natural(open.repeats);
  }

  void write_imbalance(imbalance const& fault) {
    out_.key("fault").string(fault.surplus_pop ? "surplus_pop" : "unclosed");
    out_.key("count").natural(fault.count);
    write_thread(fault.where);
    write_path(fault.path);
    if (fault.surplus_pop) out_.key("domain").string(fault.domain);
  }

  void write_main_thread(main_thread_time const& main) {
    if (!main.is_known()) return;
    out_.new_line().key("main_thread").open('{').key("outside_mpi_ns").natural(main.outside_mpi_ns);
    out_.key("outside_ranges_ns").natural(main.outside_ranges_ns);
    out_.key("queued_ns").natural(main.queued_ns).key("probes").natural(main.probes);
    out_.key("probe_ns").natural(main.probe_ns);
    write_pauses(main.paused);
    out_.close('}');
  }

  void write_threads(thread_spreads const& spreads) {
    auto const write_time = [&](work_shares::time const& time) {
      out_.key("work_ns").natural(time.work_ns).key("undisturbed_ns").natural(time.undisturbed_ns);
      out_.key("computing_ns").natural(time.computing_ns);
    };
    out_.new_line().key("threads").open('[');
    for (auto const& [range, spread] : spreads) {
      begin_item();
      write_path({range});
      out_.key("threads").natural(spread.shares.threads);
      write_time(spread.shares.all);
      out_.key("least_undisturbed_ns").natural(spread.shares.least_undisturbed_ns);
      out_.key("least_computing_ns").natural(spread.shares.least_computing_ns);
      out_.key("slowest").open('{');
      write_thread(spread.slowest);
      write_time(spread.shares.most);
      if (spread.left_later_ns) out_.key("left_later_ns").natural(*spread.left_later_ns);
      out_.close('}').close('}');
    }
    out_.close(']');
  }

  void write_thread_work(thread_work const& thread) {
    write_thread(thread.where);
    std::vector<label> names;
    out_.key("work_ns").open('[');
    for (auto const& [range, ns] : thread.work_ns) {
      names.push_back(range);
      out_.natural(ns);
    }
    out_.close(']');
    write_path(names, "names");
  }

  void write_frame(source_frame const& frame) {
    if (!frame.function.empty()) out_.key("function").string(frame.function);
    if (frame.line != 0) out_.key("file").string(frame.file).key("line").natural(frame.line);
  }

  void write_location(code_location const& location) {
    out_.key("module").string(location.module);
    if (!location.frames.empty()) write_frame(location.frames[0]);
    if (location.frames.size() < 2) return;
    out_.key("inlined_into").open('[');
    for (std::size_t index = 1; index < location.frames.size(); ++index) {
      out_.open('{');
      write_frame(location.frames[index]);
      out_.close('}');
    }
    out_.close(']');
  }

  void write_samples(cpu_samples const& samples) {
    out_.new_line().key("sample_period_ns").natural(samples.period_ns).key("samples").open('[');
    for (auto const& [range, times] : samples.ranges) {
      for (auto const& [location, ns] : times) {
        begin_item();
        write_path(range.path);
        // System time is not the function's own, so a script that sums by function must miss it.
        if (location.system_time)
          out_.key("module").string("[kernel]").key("entered_from").open('{');
        write_location(location);
        if (location.system_time) out_.close('}');
        if (range.other_threads) out_.key("other_threads").boolean(true);
        out_.key("count").natural(samples.count_of(ns)).close('}');
      }
    }
    out_.close(']');
  }

  void write_sample_count(sampled_range const& range, std::uint64_t ns) {
    write_path(range.path);
    if (range.other_threads) out_.key("other_threads").boolean(true);
    out_.key("count").natural(written_.samples.count_of(ns)).close('}');
  }

  void write_stacks(cpu_samples const& samples) {
    std::map<sampled_function, std::size_t> places;
    std::vector<sampled_function> functions;
    auto const write_place = [&](sampled_function const& function) {
      auto const [place, is_new] = places.try_emplace(function, functions.size());
      if (is_new) functions.push_back(function);
      out_.natural(place->second);
    };
    out_.new_line().key("stacks").open('[');
    for (auto const& [stack, ns] : samples.stacks) {
      begin_item();
      out_.key("functions").open('[');
      std::for_each(stack.functions.begin(), stack.functions.end(), write_place);
      out_.close(']');
      if (stack.system_time) out_.key("system_time").boolean(true);
      if (stack.cut_short) out_.key("cut_short").boolean(true);
      write_sample_count(stack.range, ns);
    }
    out_.close(']').new_line().key("samples_by_thread").open('[');
    for (auto const& [thread, parts] : samples.threads) {
      for (auto const& [part, ns] : parts) {
        begin_item();
        write_thread({thread.process, thread.thread, thread.name, thread.rank});
        out_.key("activity").string(activity_names[static_cast<std::size_t>(part.doing)]);
        if (part.function) {
          out_.key("function");
          write_place(*part.function);
        }
        write_sample_count(part.range, ns);
      }
    }
    out_.close(']');
    write_list("stack_functions", functions, &profile_writer::write_function);
  }

  void write_function(sampled_function const& function) {
    out_.key("module").string(function.module());
    write_frame({function.name(), "", 0});
  }

  void write_rank(rank_profile const& rank) {
    write_run(rank.run);
    write_main_thread(rank.main_thread);
    write_row_sections(rank.figures, [](auto const& figure) {
      return std::pair{figure.row, &figure.measured};
    });
    out_.new_line().key("notes").strings(sentences_of(rank.notes));
  }

  profile const& written_;
  text_sink const& sink_;
  json_writer out_;
  bool in_ranks_ = false;  ///< Histograms and source lines are stored for the whole job only.
};

}  // namespace

void write_profile(fs::path const& path, profile const& written) {
  replace_file(path, [&](text_sink const& sink) { profile_writer{written, sink}.write(); });
}

std::string to_json(profile const& written) {
  std::string text;
  profile_writer{written, [&](std::string_view piece) { text += piece; }}.write();
  return text;
}

}  // namespace x3d2::prof
