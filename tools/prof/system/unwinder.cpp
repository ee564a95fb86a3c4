// libdw sees one made-up process, which serves all of the run's. Each module has a place in it by
// its index, and the stack that is being walked lies above them all.
#include "system/unwinder.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <utility>

#include "system/elf_index.hpp"

namespace x3d2::prof {
namespace {

constexpr Dwarf_Addr module_bytes = Dwarf_Addr{1} << sampling::offset_bits;
constexpr Dwarf_Addr stack_base = module_bytes << sampling::module_bits;
constexpr pid_t only_thread = 1;

// The program runs on this kernel, so its vDSO is the same as ours.
Elf* open_vdso() {
  static std::string image = [] {
    auto const* const header = reinterpret_cast<ElfW(Ehdr) const*>(getauxval(AT_SYSINFO_EHDR));
    if (!header) return std::string{};
    return std::string{reinterpret_cast<char const*>(header),
                       header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize};
  }();
  return elf_memory(image.data(), image.size());
}

struct placed_module {
  Dwfl_Module* handle = nullptr;
  int descriptor = -1;             ///< Open until the index is made.
  std::optional<elf_index> index;  ///< Made at need, since many pointers are left-overs.
};

// The file is read and not mapped, since it may be overwritten while its last samples wait.
int open_module(Dwfl_Module*, void** placed, char const* name, Dwarf_Addr, char** file, Elf** elf) {
  int& descriptor = static_cast<placed_module*>(*placed)->descriptor;
  if (std::strcmp(name, "[vdso]") == 0) {
    *elf = open_vdso();
  } else if ((descriptor = open(name, O_RDONLY | O_CLOEXEC)) >= 0) {
    *elf = elf_begin(descriptor, ELF_C_READ, nullptr);
    if (*elf) *file = strdup(name);
  }
  return -1;
}

// A run may have more modules than a process may have descriptors.
void read_and_close(placed_module& module) {
  module.index.emplace(module.handle);
  Dwarf_Addr bias = 0;
  dwfl_module_eh_cfi(module.handle, &bias);
  if (module.descriptor < 0) return;
  elf_cntl(dwfl_module_getelf(module.handle, &bias), ELF_C_FDDONE);
  close(std::exchange(module.descriptor, -1));
}

// libdw ends a walk alike at the start of a thread, and where it could not read a return address.
bool has_no_caller(Dwfl_Module* module, Dwarf_Addr address) {
  Dwarf_Addr bias = 0;
  Dwarf_CFI* const table = dwfl_module_eh_cfi(module, &bias);
  Dwarf_Frame* found = nullptr;
  if (!table || dwarf_cfi_addrframe(table, address - bias, &found) != 0) return false;
  std::unique_ptr<Dwarf_Frame, void (*)(void*)> const frame{found, std::free};
  std::array<Dwarf_Op, 3> room{};
  Dwarf_Op* rule = nullptr;
  std::size_t steps = 0;
  int const return_address = dwarf_frame_info(found, nullptr, nullptr, nullptr);
  return dwarf_frame_register(found, return_address, room.data(), &rule, &steps) == 0 &&
         steps == 0 && rule == room.data();
}

}  // namespace

class unwinder::session {
 public:
  explicit session(module_finder path_of) : path_of_{std::move(path_of)} {}

  stack unwind(sampling::stack_copy const& copy) {
    std::size_t const room = copy.pointers.size();
    registers_ = copy.pointers.data();
    words_ = registers_ + std::min<std::size_t>(copy.registers, room);
    end_ = registers_ + std::min<std::size_t>(std::size_t{copy.registers} + copy.words, room);
    addresses_.clear();
    addresses_.reserve(most_frames);
    // libdw takes no new module in the middle of a walk.
    for (auto const* each = registers_; each != end_; ++each) {
      if (each->is_code) place(each->module);
    }
    if (is_attached_) dwfl_getthread_frames(dwfl_.get(), only_thread, take_frame, this);

    stack found{{}, false};
    for (Dwarf_Addr const address : addresses_) found.functions.push_back(function_at(address));
    if (addresses_.empty()) {
      found.functions.push_back({0, static_cast<sampling::name_index>(copy.leaf.module)});
    } else {
      Dwfl_Module* const outermost = modules_[found.functions.back().module].handle;
      found.is_whole = outermost && has_no_caller(outermost, addresses_.back());
    }
    return found;
  }

 private:
  void place(sampling::name_index index) {
    static constexpr Dwfl_Thread_Callbacks callbacks{next_thread,   nullptr, read_word,
                                                     set_registers, nullptr, nullptr};
    auto const [entry, is_new] = modules_.try_emplace(index);
    std::string const path = is_new ? path_of_(index) : "";
    if (path.empty()) return;
    dwfl_report_begin_add(dwfl_.get());
    // A gap keeps libdw from taking one module's start for the end of the one before.
    entry->second.handle = dwfl_report_module(dwfl_.get(), path.c_str(), index * module_bytes,
                                              index * module_bytes + module_bytes / 2);
    dwfl_report_end(dwfl_.get(), nullptr, nullptr);
    void** own_data = nullptr;
    dwfl_module_info(entry->second.handle, &own_data, nullptr, nullptr, nullptr, nullptr, nullptr,
                     nullptr);
    if (own_data) *own_data = &entry->second;
    is_attached_ =
        is_attached_ || dwfl_attach_state(dwfl_.get(), nullptr, only_thread, &callbacks, this);
  }

  elf_index& index_of(sampling::name_index index) {
    placed_module& module = modules_[index];
    if (!module.index) read_and_close(module);
    return *module.index;
  }

  Dwarf_Word value_of(sampling::pointer const& pointer) {
    if (!pointer.is_code) return stack_base + pointer.offset;
    Dwarf_Addr const unreadable = pointer.module * module_bytes + module_bytes / 2 + 2;
    return index_of(pointer.module).address_of(pointer.offset).value_or(unreadable);
  }

  function function_at(Dwarf_Addr address) {
    auto const module = static_cast<sampling::name_index>(address / module_bytes);
    elf_index& index = index_of(module);
    auto const* const symbol = index.function_at(address);
    return {symbol ? symbol->file_offset : 0, module};
  }

  static pid_t next_thread(Dwfl*, void* own, void** thread) {
    return std::exchange(*thread, own) ? 0 : only_thread;
  }

  static bool set_registers(Dwfl_Thread* thread, void* own) {
    auto& self = *static_cast<session*>(own);
    std::array<Dwarf_Word, sampling::register_count> values{};
    for (auto const* each = self.registers_; each != self.words_; ++each) {
      if (each->position < values.size()) values[each->position] = self.value_of(*each);
    }
    dwfl_thread_state_register_pc(thread, values.back());
    return dwfl_thread_state_registers(thread, 0, sampling::register_count, values.data());
  }

  // A word that was not kept reads as zero, which as a return address ends the walk.
  static bool read_word(Dwfl*, Dwarf_Addr address, Dwarf_Word* value, void* own) {
    auto& self = *static_cast<session*>(own);
    Dwarf_Addr const position = (address - stack_base) / sizeof *value;
    auto const* const word = std::partition_point(
        self.words_, self.end_, [&](auto const& each) { return each.position < position; });
    *value = word != self.end_ && word->position == position ? self.value_of(*word) : 0;
    return true;
  }

  static int take_frame(Dwfl_Frame* frame, void* own) {
    auto& addresses = static_cast<session*>(own)->addresses_;
    Dwarf_Addr address = 0;
    bool was_interrupted = false;
    if (!dwfl_frame_pc(frame, &address, &was_interrupted) || address == 0 ||
        address >= stack_base) {
      return DWARF_CB_ABORT;
    }
    // A call may be the last instruction of its function, and return into the next.
    addresses.push_back(was_interrupted ? address : address - 1);
    return addresses.size() < most_frames ? DWARF_CB_OK : DWARF_CB_ABORT;
  }

  static constexpr Dwfl_Callbacks file_callbacks{open_module, find_local_debug_file, nullptr,
                                                 nullptr};

  module_finder path_of_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> dwfl_{dwfl_begin(&file_callbacks), dwfl_end};
  bool is_attached_ = false;
  std::map<sampling::name_index, placed_module> modules_;
  sampling::pointer const *registers_ = nullptr, *words_ = nullptr, *end_ = nullptr;
  std::vector<Dwarf_Addr> addresses_;
};

unwinder::unwinder(module_finder const& path_of) : session_{std::make_unique<session>(path_of)} {}

unwinder::~unwinder() = default;

unwinder::stack unwinder::unwind(sampling::stack_copy const& copy) {
  return session_->unwind(copy);
}

}  // namespace x3d2::prof
