// Appends records to this process's live file.
#pragma once

#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "common/live_format.hpp"
#include "recorder/names.hpp"

namespace x3d2::prof::recorder {

template <class Record>
struct stored {
  Record* data;
  live::record_id id;
};

template <std::size_t Size>
void copy_text(std::array<char, Size>& field, std::string_view text) noexcept {
  field = {};
  text.copy(field.data(), Size - 1);
}

/// Lines of NAME=value, for those of the launchers' variables that are set.
std::string launcher_settings();

/// Callers hold a cold_section, except to use header() and control().
///
/// When the disk is full, records go to ordinary memory and have no id. The program runs on, and
/// the command reports the loss.
class live_writer {
 public:
  live_writer(std::string const& directory, live::control& control);

  /// Writes no file, and no reader sees its records.
  explicit live_writer(live::control& control);

  live::header& header() const noexcept { return *header_; }
  live::control& control() const noexcept { return control_; }
  bool is_tracing() const noexcept { return control_.tracing != 0 && !path_.empty(); }
  void note_fold(live::fold why) const noexcept;

  /// `fill` sets the fields that a reader needs at once. `text` follows the record.
  template <class Record, class Fill>
  stored<Record> append(Fill fill, std::string_view text = {}) {
    auto const [bytes, id] = allocate(Record::tag, sizeof(Record) + text.size());
    auto* record = reinterpret_cast<Record*>(bytes);
    fill(*record);
    text.copy(bytes + sizeof(Record), text.size());
    live::publish(header_->used_bytes, used_);
    return {record, id};
  }

  live::record_id id_of(name const* of);
  live::record_id id_of(site const* of);
  void write_category_name(name const* domain, std::uint32_t category);
  void count_fault(live::fault::cause why, live::record_id statistic, name const* domain,
                   live::thread_label const& thread);

 private:
  struct alignas(live::alignment) cache_line {
    std::array<char, live::alignment> bytes;
  };

  char* zeroed_memory(std::size_t bytes);
  stored<char> allocate(live::type of, std::size_t bytes);
  char* map_more(int descriptor, std::size_t bytes);
  bool grow(std::size_t bytes);

  live::control& control_;
  std::string path_;
  live::header* header_ = nullptr;
  char* next_ = nullptr;
  std::uint64_t used_ = 0, size_ = 0;
  bool failed_ = false;
  std::vector<std::vector<cache_line>> unwritten_;  ///< What is in no file.
  std::map<std::tuple<live::fault::cause, live::record_id, name const*, std::string>, live::fault*>
      faults_;
  std::map<std::pair<name const*, std::uint32_t>, std::string_view> category_names_;
};

}  // namespace x3d2::prof::recorder
