// Executables, shared libraries and plugins share one state, and each has its own NVTX.
#include "support.hpp"

#include "../support/counting_tool.hpp"
#include "module.hpp"

#include <dlfcn.h>

namespace {

class plugin {
 public:
  plugin() : handle_{dlopen(PLUGIN_PATH, RTLD_NOW | RTLD_LOCAL)} {}
  ~plugin() { dlclose(handle_); }

  [[nodiscard]] module_api api() const {
    return reinterpret_cast<module_api (*)()>(dlsym(handle_, "plugin_module"))();
  }

 private:
  void* handle_;
};

}  // namespace

TEST(modules, share_the_switch_and_the_stacks) {
  plugin const loaded;
  for (module_api const other : {linked_module(), loaded.api()}) {
    spy watcher;
    other.push("there");
    nvtx::set_enabled(false);
    other.range("off");
    nvtx::pop();
    other.set_enabled(true);
    nvtx::push("here");
    other.pop();
    EXPECT_EQ(watcher.transcript(), (lines{"push there", "pop there", "push here", "pop here"}));
  }
}

TEST(modules, share_the_filter_and_the_capture_count) {
  in_new_process({{"X3D2_NVTX_CAPTURE", "a:3"}, {"X3D2_NVTX_FILTER", "-a"}}, [] {
    spy watcher;
    { nvtx::scoped_range range{"a"}; }
    unsetenv("X3D2_NVTX_FILTER");
    linked_module().range("a");
    EXPECT_EQ(watcher.transcript(), lines{});
    plugin{}.api().range("a");
    EXPECT_EQ(watcher.transcript(), (lines{"start capture@x3d2", "end capture@x3d2"}));
  });
}

TEST(modules, one_with_no_tool_does_not_silence_another) {
  in_new_process({}, [] {
    counting_tool::attach();
    EXPECT_EQ(linked_module().status(), static_cast<int>(nvtx::state::no_tool));
    EXPECT_EQ(nvtx::status(), nvtx::state::active);

    nvtx::push("sent");
    linked_module().push("unsent");
    nvtx::pop();
    EXPECT_EQ(counting_tool::pops, 0);
    linked_module().pop();
    EXPECT_EQ(std::pair(counting_tool::pushes, counting_tool::pops), std::pair(1L, 1L));
  });
}

TEST(modules, one_compiled_out_links_beside_one_compiled_in) {
  spy watcher;
  compiled_out_module().range("out");
  compiled_out_module().set_enabled(false);
  nvtx::mark("in");
  EXPECT_EQ(compiled_out_module().status(), static_cast<int>(nvtx::state::compiled_out));
  EXPECT_EQ(watcher.transcript(), lines{"mark in"});
}

TEST(modules, an_unloaded_plugin_leaves_nothing_dangling) {
  in_new_process({{"ANNOTATE_GLOBALS", "1"}}, [] {
    spy watcher;
    for (int round = 0; round < 3; ++round) {
      plugin{}.api().push("outlives the plugin");
      EXPECT_EQ(dlopen(PLUGIN_PATH, RTLD_NOW | RTLD_NOLOAD), nullptr);
      nvtx::set_enabled(false);
      nvtx::set_enabled(true);
      nvtx::pop();
    }
    EXPECT_TRUE(watcher.saw("module constructor", 3));
    EXPECT_TRUE(watcher.saw("module destructor", 3));
    EXPECT_TRUE(watcher.balanced());
  });
}

TEST(modules, the_spy_sees_a_library_that_annotates_before_main) {
  // The variable must be there as the new process loads, and the spy's must not.
  std::string const spy_path = std::getenv("NVTX_INJECTION64_PATH");
  if (std::getenv("ANNOTATE_GLOBALS") == nullptr) unsetenv("NVTX_INJECTION64_PATH");
  setenv("ANNOTATE_GLOBALS", "1", 1);
  in_new_process({}, [] {
    spy watcher;
    linked_module().range("later");
    EXPECT_TRUE(watcher.saw("later", 1));
  });
  unsetenv("ANNOTATE_GLOBALS");
  setenv("NVTX_INJECTION64_PATH", spy_path.c_str(), 1);
}
