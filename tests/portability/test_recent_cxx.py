"""Coroutines and named modules."""

import os

import pytest
from harness import SOURCE_DIR, run
from sharing import NVTX_DIR
from spying import Spied

FLAGS = ["-std=c++20", "-O2", "-DX3D2_NVTX", f"-I{SOURCE_DIR}/include", f"-I{NVTX_DIR}"]

COROUTINE = """
#include <x3d2/nvtx.hpp>
#include <coroutine>
#include <thread>

struct task {
  struct promise_type {
    task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> resume;
};

task fetch() {
  auto whole = X3D2_NVTX_ASYNC_RANGE("whole");
  X3D2_NVTX_RANGE("misplaced");
  co_await std::suspend_always{};
}

int main() {
  task begun;
  {
    x3d2::nvtx::scoped_range outer{"outer"};
    begun = fetch();
  }
  X3D2_NVTX_MARK("later");
  std::thread{begun.resume}.join();
}
"""


def test_a_range_around_a_suspended_coroutine_ends_on_time(tmp_path):
    output = ["-o", tmp_path / "app", "-pthread", "-ldl"]
    run(os.environ["CXX"], *FLAGS, "-x", "c++", "-", *output, input=COROUTINE)
    seen = Spied(tmp_path / "app")
    inner = ["start whole", "push misplaced", "pop misplaced"]
    assert seen.lines == ["push outer", *inner, "pop outer", "mark later", "end whole"]
    assert "ended on another thread" in seen.stderr


MODULE = """module;
#include <x3d2/nvtx.hpp>
#include <x3d2/nvtx/fields.hpp>
export module solver;
export inline void step(int i) { X3D2_NVTX_FUNC_RANGE(x3d2::nvtx::field{"i", i}); }
export template <class Number> void solve(Number n) { X3D2_NVTX_RANGE("solve"); step(n); }
"""


def test_the_compiled_form_in_the_global_fragment_of_a_module(tmp_path):
    compiler = os.environ.get("RECENT_GXX") or pytest.skip("RECENT_GXX does not name a g++ 15")
    (tmp_path / "solver.cpp").write_text(MODULE)
    (tmp_path / "main.cpp").write_text("import solver;\nint main() { solve(1); }\n")
    sources = ["solver.cpp", "main.cpp", SOURCE_DIR / "bindings/implementation.cpp"]
    flags = [*FLAGS, "-fmodules", "-DX3D2_NVTX_COMPILED", "-Wall", "-Werror"]
    run(compiler, *flags, "-c", *sources, cwd=tmp_path)
    run(os.environ["CXX"], "solver.o", "main.o", "implementation.o", "-ldl", cwd=tmp_path)
    assert Spied(tmp_path / "a.out").lines == ["push solve", "push step", "pop step", "pop solve"]
