"""What the compiler must accept, refuse, warn of and generate."""

import os
import re

import pytest
from compiling import COMPILED, INCLUDE, NVTX, PRELUDE, STRICT, compile_cxx, every_way
from harness import SOURCE_DIR, run, tool


@pytest.mark.parametrize("flags", [[], ["-DX3D2_NVTX=0"], ["-DX3D2_NVTX", "-DNVTX_DISABLE"]])
def test_compiled_out_includes_no_nvtx(flags):
    included = compile_cxx(PRELUDE + "#include <x3d2/nvtx.h>", "-E", "-M", *flags).stdout
    assert "scoped_range.hpp" in included and "nvToolsExt" not in included


def test_nvtx_disable_is_never_defined():
    for switch in (NVTX, []):
        assert "define NVTX_DISABLE" not in compile_cxx(PRELUDE, "-E", "-dM", *switch).stdout


@pytest.mark.parametrize("flags", [NVTX, [], [*NVTX, "-D__CUDA_ARCH__"]])
def test_a_macro_takes_one_counter_value_on_host_and_device(flags):
    source = '#include <x3d2/nvtx.hpp>\nX3D2_NVTX_RANGE("a"); __COUNTER__'
    assert compile_cxx(source, "-E", "-P", *flags).stdout.split()[-1] == "1"


@pytest.mark.parametrize("value", ["ON", "OFF", "2", "-1", "true", ""])
def test_any_other_switch_value_is_an_error_that_says_so(value):
    result = compile_cxx("#include <x3d2/nvtx.h>", f"-DX3D2_NVTX={value}", status=1)
    assert "X3D2_NVTX must be 1" in result.stderr


def test_nvidias_headers_may_come_before_or_after():
    has_wrapper = os.path.exists(f"{NVTX[-1]}/nvtx3/nvtx3.hpp")
    theirs = f"#include <nvtx3/{'nvtx3.hpp' if has_wrapper else 'nvToolsExt.h'}>\n"
    use = 'void f() { X3D2_NVTX_RANGE("ours"); nvtxMarkA("theirs"); }'
    for source in (theirs + PRELUDE, PRELUDE + theirs):
        compile_cxx(source + use, *NVTX, *STRICT)


MISUSE = {
    'nvtx::scoped_range a{"a"}; auto b = static_cast<nvtx::scoped_range&&>(a);': "deleted",
    'nvtx::async_range a{"a"}; auto b = a;': "deleted",
    'nvtx::scoped_range a{"a", 3};': "may follow the name",
    'X3D2_NVTX_RANGE("a", nvtx::color{1}, nvtx::color{2});': "given twice",
    'nvtx::mark("a", nvtx::rgb{1, 2, 3}, nvtx::color{2});': "given twice",
    'nvtx::mark("a", nvtx::bytes{1}, nvtx::flops{2});': "given twice",
    'nvtx::mark("a", nvtx::payload{"text"});': "one integer or floating-point number",
    'nvtx::mark("a", nvtx::field{"at", &f});': "a number, an enumerator or text",
    'nvtx::mark("a", nvtx::field{1, 2});': "a field's name is text",
    'X3D2_NVTX_FUNC_RANGE("a name");': "may follow the name",
    'X3D2_NVTX_MARK_IN(io, nvtx::domain{"b"}, "a");': "not both",
    'nvtx::push<int>("a");': "a domain tag needs",
    "struct t {}; X3D2_NVTX_FUNC_RANGE_IN(t);": "tag needs",
    'nvtx::scoped_range_in<io> a{nvtx::domain{"b"}, "a"};': "not both",
    'X3D2_NVTX_RANGE_FMT("{} {}", 1);': "argument not found|on_error",
    'X3D2_NVTX_RANGE_FMT("{:d}", "text");': "invalid (type|format) specifier|on_error",
    'nvtx::scoped_range{"ends at once"};': "nodiscard",
    'nvtx::async_range{"ends at once"};': "nodiscard",
}


@every_way
@pytest.mark.parametrize("misuse", MISUSE)
def test_misuse_does_not_compile(misuse, switch):
    prelude = PRELUDE if "FMT" in misuse else PRELUDE.partition("\n")[2]
    prelude += "#include <x3d2/nvtx/fields.hpp>\n"
    tag = 'struct io { static constexpr char const* name = "io"; };'
    mode = ["-S", "-o", os.devnull]  # GCC looks for discarded values only when it generates code
    result = compile_cxx(
        f"{prelude}{tag} void f() {{ {misuse} }}", *switch, *mode, "-Werror", status=1
    )
    assert re.search(MISUSE[misuse], result.stderr), result.stderr


PLACES = [
    'void f(int i) { switch (i) { case 1: { X3D2_NVTX_RANGE("a"); break; } default: break; } }',
    'void f(int i) { switch (i) { case 1: break; default: X3D2_NVTX_RANGE("last case"); } }',
    'void f(int i) { if (i) X3D2_NVTX_RANGE("a"); else X3D2_NVTX_RANGE_IF(i, "b"); }',
    "template <class T> constexpr T f(T tag) { X3D2_NVTX_FUNC_RANGE_IN(T); return tag; }",
    'int f() { return [](auto i) { X3D2_NVTX_RANGE("a"); return i; }(1); }',
]


@every_way
def test_the_places_that_the_manual_allows_for_a_macro(switch):
    source = "".join(f"namespace n{index} {{ {place} }}\n" for index, place in enumerate(PLACES))
    compile_cxx(PRELUDE + source, *switch, *STRICT)


@every_way
def test_names_of_the_users_own_types(switch):
    source = """namespace own {
          template <class Result, class Value> Result accept(Value const&);
          struct text { constexpr operator std::string_view() const { return "a"; } };
          struct fixed : text { constexpr operator char const*() const { return "a"; } };
          struct named { operator char const*() const; operator nvtx::label() const; };
          struct tag { static constexpr fixed name{}; };
        }
        void f() { X3D2_NVTX_RANGE_IN(own::tag, own::text{}); X3D2_NVTX_RANGE(own::named{}); }"""
    compile_cxx(PRELUDE + source, *switch, *STRICT)


def test_places_that_build_with_one_setting_only_still_do():
    compile_cxx(
        PRELUDE + 'struct s { X3D2_NVTX_RANGE("a"); }; X3D2_NVTX_RANGE("b");', *NVTX, *STRICT
    )
    source = 'void f(int i) { switch (i) { case 1: X3D2_NVTX_RANGE("a"); break; case 2: break; } }'
    compile_cxx(PRELUDE + source, *STRICT)


def test_compiled_out_is_the_same_machine_code():
    annotations = [
        'X3D2_NVTX_FUNC_RANGE(); X3D2_NVTX_RANGE(describe(i)); X3D2_NVTX_RANGE_FMT("{}", i);',
        "nvtx::scoped_range range{field, nvtx::payload{i}};",
        'X3D2_NVTX_QUALIFIED_FUNC_RANGE(); X3D2_NVTX_RANGE_IF(describe(i).empty(), "a");',
        'nvtx::mark("a", nvtx::bytes{i}, nvtx::category{i, field}, nvtx::rgb{i, i, i});',
        'nvtx::name_thread(field); nvtx::pop_named("a");',
        'nvtx::async_range range{nvtx::domain{field}, "a"};',
        'nvtx::push("a"); nvtx::pop(); nvtx::mark("b");',
        'nvtx::counter("c", i);',
        "X3D2_NVTX_MARK(describe(i)); auto range = X3D2_NVTX_ASYNC_RANGE(describe(i));",
        'nvtx::mark("a", nvtx::field{"i", i}, nvtx::field{"field", field});',
    ]
    source = PRELUDE + "#include <x3d2/nvtx/fields.hpp>\n#include <string>\n"
    source += "void work(int); std::string describe(int);\n"
    for index, annotation in enumerate(annotations):
        source += f"""void step{index}(int count, std::string const& field) {{
            for (int i = 0; i < count; ++i) {{ ANNOTATE({annotation}) work(i + {index}); }} }}"""

    def instructions(definition):
        text = compile_cxx(source, definition, "-O2", "-S", "-o", "-").stdout
        return re.findall(r"^\t[a-z].*", re.sub(r"\.L\w+|\s*#.*", "", text), re.MULTILINE)

    annotated = instructions("-DANNOTATE(...)=__VA_ARGS__")
    assert annotated == instructions("-DANNOTATE(...)=")
    assert sum("work" in line for line in annotated) == len(annotations)


def test_the_users_function_is_not_taken_for_cold():
    source = 'void work(); void hot() { X3D2_NVTX_RANGE("a"); nvtx::scoped_range b{"b"}; work(); }'
    text = compile_cxx(PRELUDE + source, *NVTX, "-O2", "-S", "-o", "-").stdout
    before = text[: text.index("\n_Z3hotv:")]
    assert re.findall(r"^\t(?:\.section\t)?(\.text[^,\s]*)", before, re.MULTILINE)[-1] == ".text"


def test_a_shared_library_exports_one_variable_and_nothing_that_calls_nvtx(tmp_path):
    library = tmp_path / "library.so"
    source = SOURCE_DIR / "tests/unit/whole_api.cpp"
    compiler = [os.environ["CXX"], "-std=c++17", f"-I{INCLUDE}", *NVTX]
    run(*compiler, "-shared", "-fPIC", source, "-o", library)
    exported = run(tool("nm"), "-DC", "--defined-only", library).stdout
    ours = set(re.findall(r" [uVWTDB] (?:\w+ )?(x3d2(?:_|::nvtx::)[\w:~]+)[(<\n]", exported))
    stateless = "x3d2::nvtx::v1_on::detail::async_handle::async_handle"
    assert ours - {stateless} == {"x3d2_nvtx_process_v1"}


def test_the_compiled_forms_header_needs_no_nvtx_and_nothing_of_the_operating_system():
    source = "#include <x3d2/nvtx.hpp>\n#include <x3d2/nvtx/fields.hpp>\n"
    source += 'void f(int i) { X3D2_NVTX_RANGE("a", x3d2::nvtx::field{"i", i}); }'
    compile_cxx(source, "-DX3D2_NVTX", *COMPILED, *STRICT)
    included = compile_cxx(source, "-E", "-M", *NVTX, *COMPILED).stdout
    assert not re.search(r"nvtx3|runtime/|unistd|pthread\.h|dlfcn|stdio", included)


def test_the_compiled_form_takes_views_whose_header_comes_later():
    source = """#include <x3d2/nvtx.hpp>
        void early() { x3d2::nvtx::scoped_range range{x3d2::nvtx::domain{"io"}, "a"}; }
        #include <string>
        struct tag { static constexpr std::string_view name = "io"; };
        static_assert(x3d2::nvtx::label{std::string_view{"ab", 1}}.text() == "a");
        void late(std::string const& text) {
          x3d2::nvtx::mark<tag>(text);
          x3d2::nvtx::mark(x3d2::nvtx::domain{text}, std::string_view{text});
        }"""
    compile_cxx(source, *NVTX, *COMPILED, *STRICT)


def test_the_implementation_says_if_the_form_is_not_chosen():
    result = compile_cxx("#include <x3d2/nvtx/implementation.hpp>", *NVTX, status=1)
    assert "define X3D2_NVTX_COMPILED" in result.stderr
