#include <clgemm/kernels/common/vector.hpp>
#include <clgemm/runtime/handle.hpp>
#include <string>
#include <type_traits>

#include "../support/catch.hpp"
#include "../support/device.hpp"

namespace {

using clgemm::detail::Recipe;
using clgemm::detail::Source;

Recipe float_recipe(const char* kernel, const Source& main) {
  constexpr auto format = clgemm::detail::format_of<float>();
  return Recipe(kernel, main).define_formats(format, format);
}

bool same_key(const Recipe& x, const Recipe& y) {
  return !(x.key() < y.key() || y.key() < x.key());
}

}  // namespace

TEST_CASE("recipes of one name and different text get different programs", "[recipe]") {
  const Source one({}, {"one", 1, "kernel void set(global int* x) { *x = 1; }"});
  const Source same({}, {"one", 1, "kernel void set(global int* x) { *x = 1; }"});
  const Source two({}, {"one", 1, "kernel void set(global int* x) { *x = 2; }"});
  const clgemm::detail::Handle handle(test::queue());
  const auto* const first = &handle.state().kernel(float_recipe("set", one));
  CHECK(&handle.state().kernel(float_recipe("set", same)) == first);
  CHECK(&handle.state().kernel(float_recipe("set", two)) != first);
}

TEST_CASE("a recipe's key covers all of its source", "[recipe]") {
  const Source one({}, {"", 1, "1"});
  const Source two({}, {"", 1, "2"});
  const Source after_one({&one}, {"", 1, "3"});
  const Source after_two({&two}, {"", 1, "3"});
  const auto plain = [&] { return Recipe("name", one); };
  CHECK(same_key(plain().define("x", 1), plain().define("x", 1)));
  CHECK(!same_key(plain().define("x", 1), plain().define("x", 2)));
  CHECK(!same_key(plain().define("x", 1), plain().define("y", 1)));
  CHECK(!same_key(plain().define("x", 0), plain()));
  CHECK(!same_key(plain().add(two), plain()));
  CHECK(!same_key(plain().define_expression("x"), plain().define_expression("y")));
  CHECK(!same_key(plain().end_with(two, "x"), plain().end_with(two, "y")));
  CHECK(!same_key({"name", after_one}, {"name", after_two}));
  CHECK(!same_key({"a_name_of_more_than_24_letters_1", one},
                  {"a_name_of_more_than_24_letters_2", one}));
}

TEST_CASE("a recipe has each source once, after those that it needs", "[recipe]") {
  const Source base({}, {"base.hpp", 10, "base"});
  const Source optional({&base}, {"optional.hpp", 20, "optional"});
  const Source middle({&base}, {"middle.hpp", 30, "middle"});
  const Source top({&middle, &base}, {"top.hpp", 40, "top"});
  const std::string source = Recipe("name", top).add(optional).source();
  CHECK(source.substr(source.find("#line 10 \"base")) ==
        "#line 10 \"base.hpp\"\nbase\n#line 20 \"optional.hpp\"\noptional\n"
        "#line 30 \"middle.hpp\"\nmiddle\n#line 40 \"top.hpp\"\ntop");
}

TEST_CASE("a build error names the header and its true line", "[recipe]") {
  constexpr int wrong_line = __LINE__ + 4;
  const Source broken({&clgemm::detail::kernels::vectors}, {"kernels/broken.hpp", __LINE__, R"CL(
kernel void broken(global int* x) {
  *x = 1;
  *x = undeclared;
}
)CL"});
  std::string message;
  try {
    clgemm::detail::Handle(test::queue())
        .state()
        .kernel(float_recipe("broken", broken).define("components", 1));
  } catch (const clgemm::BuildError& error) {
    message = error.what();
  }
  INFO(message);
  CHECK(message.find("kernels/broken.hpp:" + std::to_string(wrong_line)) != std::string::npos);
}

TEST_CASE("a log that counts the whole source's lines is given their origins", "[recipe]") {
  const std::string source = "#define N 1\n#line 20 \"a.hpp\"\nx\ny\n#line 7 \"b.hpp\"\nz";
  CHECK(clgemm::detail::with_origins("<kernel>:4:8: error\n<kernel>:6:1: note\n<kernel>:1:9: here",
                                     source) ==
        "a.hpp:21:8: error\nb.hpp:7:1: note\ndefines:1:9: here");
  CHECK(clgemm::detail::with_origins("<kernel>:3:1", "#line 1 \"expression\"\n#line 5\nx") ==
        "expression:5:1");
}

TEST_CASE("a format is read from its row", "[recipe]") {
  using clgemm::detail::Format;
  STATIC_REQUIRE(std::has_unique_object_representations_v<Format>);
  for (const auto& row : clgemm::detail::format_rows) {
    const Format format{row.storage, row.parts};
    CHECK(std::string(format.name()) == row.name);
    CHECK(format.bytes_for(3 * clgemm::Index{row.block_elements}) ==
          3 * clgemm::Index{row.block_bytes});
    CHECK(format.accumulator().accumulator() == format.accumulator());
    CHECK(format.accumulator().is_integer() == format.is_integer());
  }
}
