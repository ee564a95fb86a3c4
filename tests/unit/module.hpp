// What module.cpp exports. It is built several times, with hidden visibility, under other names.
#pragma once

#include <x3d2/nvtx/status.hpp>

struct module_api {
  void (*range)(char const* name);
  void (*push)(char const* name);
  void (*pop)();
  void (*set_enabled)(bool on);
  int (*status)();
};

extern "C" {
__attribute__((visibility("default"))) module_api linked_module();
__attribute__((visibility("default"))) module_api compiled_out_module();
__attribute__((visibility("default"))) module_api plugin_module();
}
