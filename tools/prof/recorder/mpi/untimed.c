// Tells the command, as a process ends, of calls that the wrappers cannot have seen.
//
// It only reads names, because the MPI's destructors may have run by then.
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/untimed_mpi.h"
#include "recorder/mpi/wrappers.h"

struct survey {
  bool has_mpi, offers_large_counts, uses_large_counts;
};

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers.
static word dynamic_value(struct dl_phdr_info const* module, ElfW(Sxword) tag) {
  for (int index = 0; index < module->dlpi_phnum; ++index) {
    ElfW(Phdr) const* const segment = &module->dlpi_phdr[index];
    if (segment->p_type != PT_DYNAMIC) continue;
    ElfW(Dyn) const* entry = (ElfW(Dyn) const*)(module->dlpi_addr + segment->p_vaddr);
    for (; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
  }
  return 0;
}

// Whether the module defines or uses an MPI or PMPI name that ends so.
static bool has_mpi_name(struct dl_phdr_info const* module, char const* ending) {
  word const address = dynamic_value(module, DT_STRTAB);
  // The loader makes this address absolute only where it can write to the dynamic section.
  char const* name = (char const*)(address + (address < module->dlpi_addr ? module->dlpi_addr : 0));
  for (char const* const end = name + dynamic_value(module, DT_STRSZ); name < end; ++name) {
    size_t const length = strlen(name);
    bool const is_of_mpi = strncmp(name + (*name == 'P'), "MPI_", 4) == 0;
    name += length;
    if (is_of_mpi && length > strlen(ending) && strcmp(name - strlen(ending), ending) == 0) {
      return true;
    }
  }
  return false;
}
// NOLINTEND(performance-no-int-to-ptr)

static int survey_module(struct dl_phdr_info* module, size_t size, void* data) {
  (void)size;
  struct survey* const found = data;
  if (strncmp(basename(module->dlpi_name), "libmpi", strlen("libmpi")) == 0) {
    found->has_mpi |= has_mpi_name(module, "_Init");
    found->offers_large_counts |= has_mpi_name(module, "_c");
  } else if (has_forwarded()) {
    found->uses_large_counts |= has_mpi_name(module, "_c");
  }
  return 0;
}

static void leave_file(char const* name) {
  char const* const folder = getenv("X3D2_PROF_LIVE");
  char path[PATH_MAX];
  if (!folder || snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_MAX) return;
  int const file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (file >= 0) close(file);
}

static pid_t loaded_in;

__attribute__((constructor)) static void note_process(void) { loaded_in = getpid(); }

__attribute__((destructor)) static void report_untimed_calls(void) {
  if (getpid() != loaded_in) return;  // In a forked child, the loader's lock may be held for good.
  struct survey found = {0};
  dl_iterate_phdr(survey_module, &found);
  if (found.has_mpi && !has_forwarded()) leave_file(X3D2_PROF_MPI_BYPASSED_FILE);
  if (found.offers_large_counts && found.uses_large_counts) {
    leave_file(X3D2_PROF_MPI_LARGE_COUNTS_FILE);
  }
}
