// Without a GPU, clang and CUDA's assembler show whether the kernels are valid and fit each card.

#include <unistd.h>

#include <clgemm/engines/quantized/tiles.hpp>
#include <filesystem>
#include <fstream>

#include "../support/catch.hpp"
#include "../support/planning.hpp"
#include "../support/process.hpp"
#include "../support/units.hpp"

namespace detail = clgemm::detail;
using test::contains;

namespace {

const std::string built_ins = "/usr/lib/clc/nvptx64--nvidiacl.bc";

/// The name of a clang that reads the installed libclc, which may be of a later LLVM than the
/// default clang. Empty if there is none.
std::string find_clang() {
  const auto reads_built_ins = [](const std::string& clang) {
    return test::run(clang + " -x cl -target nvptx64-nvidia-nvcl -cl-no-stdinc -S -o - /dev/null " +
                     "-Xclang -mlink-builtin-bitcode -Xclang " + built_ins)
               .status == 0;
  };
  if (reads_built_ins("clang")) return "clang";
  for (int version = 14; version < 40; ++version) {
    std::string clang = "clang-" + std::to_string(version);
    if (reads_built_ins(clang)) return clang;
  }
  return "";
}

const std::string& fitting_clang() {
  static const std::string name = find_clang();
  return name;
}

bool can_assemble() { return test::run("ptxas --version").status == 0 && !fitting_clang().empty(); }

class Assembler {
 public:
  Assembler() = default;
  Assembler(const Assembler&) = delete;
  Assembler& operator=(const Assembler&) = delete;
  ~Assembler() {
    std::error_code ignored;
    std::filesystem::remove(file_, ignored);
  }

  /// The PTX, as NVIDIA's front end would mark it for Hopper.
  std::string compile(const detail::Recipe& recipe, clgemm::Index items) const {
    std::ofstream(file_) << recipe.source();
    // NVIDIA's front end takes pointers for generic, as OpenCL C 2.0 does.
    const std::string clang =
        fitting_clang() + " -x cl -target nvptx64-nvidia-nvcl -cl-no-stdinc -include opencl-c.h " +
        "-D__NV_CL_C_VERSION=120 '" + file_ + "' ";
    succeeding(clang + "-cl-std=CL2.0 -fsyntax-only");
    std::string ptx =
        succeeding(
            clang +
            "-cl-std=CL1.2 -O3 -S -o - -march=sm_80 -Xclang -mlink-builtin-bitcode -Xclang " +
            built_ins)
            .output;
    const std::size_t body = ptx.find("\n{", ptx.find(".entry"));
    ptx.insert(body, "\n.reqntid " + std::to_string(items));
    const std::size_t head = ptx.find(".address_size");
    return ".version 8.3\n.target sm_90\n" + ptx.substr(head);
  }

  /// The assembler's report.
  std::string assemble(std::string ptx, const std::string& target) const {
    const std::size_t place = ptx.find("sm_90");
    std::ofstream(file_) << ptx.replace(place, ptx.find('\n', place) - place, target);
    return succeeding("ptxas -v -o /dev/null -arch=" + target + " '" + file_ + "'").errors;
  }

 private:
  static test::Outcome succeeding(const std::string& command) {
    test::Outcome outcome = test::run(command);
    INFO(command << "\n" << outcome.errors);
    REQUIRE(outcome.status == 0);
    return outcome;
  }

  std::string file_ =
      std::filesystem::temp_directory_path() / ("clgemm-kernel-" + std::to_string(getpid()));
};

/// A main kernel on matrix units, and the product that it does.
struct Loop {
  detail::GemmConfig config;
  detail::GemmShape shape;

  Loop(const test::GemmValues& values, const detail::DeviceInfo& device,
       const detail::GemmShape& product)
      : config(config_for(detail::gemm_families<true>(), values, product, device.capabilities)
                   .value()),
        shape(detail::Passes(device, product, config, detail::largest_index).main_loop()) {}

  bool is_wgmma() const { return config.family == &detail::wgmma_family; }

  detail::Recipe recipe(const detail::DeviceInfo& device, const char* expression = nullptr) const {
    return main_recipe(config, device, shape, expression);
  }
};

/// Every `step`th of Auto's kernels for that device, counted from the largest, in changing layouts.
template <class T>
std::vector<Loop> loops_for(const detail::DeviceInfo& device, std::size_t step,
                            detail::Triangle of_c = {}) {
  const auto tiles = test::units_tiles<T>(device, false);
  std::vector<Loop> loops;
  for (std::size_t turn = 0; turn * step < tiles.size(); ++turn) {
    const clgemm::Index size = turn % 3 == 2 ? 1001 : 1024;
    auto shape = test::shape_of<T>(test::laid_out(test::every_layout[turn % 4], size, size, size));
    shape.c.triangle = of_c;
    loops.emplace_back(
        test::GemmValues(tiles[tiles.size() - 1 - turn * step], turn % 5 == 4 ? 2 : 1), device,
        shape);
  }
  return loops;
}

template <class T>
constexpr std::size_t sample_step = std::is_same_v<T, clgemm::half> ? 1 : 3;

using Targets = std::initializer_list<const char*>;

void check_assembles(const detail::Recipe& recipe, clgemm::Index items, bool is_wgmma,
                     Targets targets) {
  INFO(recipe.description());
  const Assembler assembler;
  const std::string ptx = assembler.compile(recipe, items);
  CHECK(!contains(ptx, "__local_depot"));  // an array that is not in registers
  for (const char* target : targets) {
    const std::string report = assembler.assemble(is_wgmma ? detail::retargeted(ptx) : ptx, target);
    INFO(report);
    CHECK(contains(report, "registers"));
    CHECK(!contains(report, "Performance Loss"));  // serialised wgmma, or setmaxnreg ignored
    // Accumulators that move while wgmma is at work. A wait injected before an mbarrier's trap does
    // no harm.
    CHECK(!contains(report, "warpgroup.arrive is injected"));
  }
}

void check_assembles(const Loop& loop, const detail::DeviceInfo& device, Targets targets,
                     const char* expression = nullptr) {
  check_assembles(loop.recipe(device, expression), loop.config.tile.group_size, loop.is_wgmma(),
                  targets);
}

/// Auto's kernel for a large layer, which must be on matrix units.
template <class T>
void check_fused_assembles(const char* name, Targets targets, clgemm::Quant format,
                           clgemm::Index tokens) {
  const auto& device = test::made_up_devices().at(name);
  auto problem = test::problem_of<T>(test::laid_out("TN", 14336, tokens, 4096));
  problem.a.format = detail::format_of(format);
  const auto tile = detail::choose_fused(device, problem, detail::most_scratch_bytes).tile;
  CAPTURE(name, format, tokens);
  REQUIRE(!tile.needs.empty());
  check_assembles(fused_recipe(tile, device, problem), tile.group_size, tile.is_wgmma(), targets);
}

/// With the default struct, for Hopper and for an earlier card.
void check_default_assembles(const detail::GemmProblem& problem) {
  for (const auto& [name, target] : {std::pair{"Hopper", "sm_90a"}, std::pair{"A100", "sm_80"}}) {
    const auto& device = test::made_up_devices().at(name);
    check_assembles({test::GemmMatrixUnits(), device, detail::GemmShape::of(problem)}, device,
                    {target}, problem.expression);
  }
}

}  // namespace

TEMPLATE_TEST_CASE("every kernel on matrix units has its source", "[units]", UNITS_PRECISIONS) {
  const auto& device = test::made_up_devices().at("Hopper");
  const auto loops = loops_for<TestType>(device, 1);
  REQUIRE(!loops.empty());
  for (const auto& loop : loops) {
    CHECK(contains(loop.recipe(device).source(),
                   loop.is_wgmma() ? "void gemm_wgmma(" : "void gemm_mma("));
  }
}

TEST_CASE("the default kernel of each loop assembles", "[assembly]") {
  if (!can_assemble()) SKIP("it needs ptxas, libclc and a clang that reads it");
  check_default_assembles(test::problem_of<clgemm::half>({1024, 1024, 1024}));
}

TEMPLATE_TEST_CASE("Hopper's kernels assemble", "[assembly][long]", UNITS_PRECISIONS) {
  if (!can_assemble()) SKIP("it needs ptxas, libclc and a clang that reads it");
  const auto& device = test::made_up_devices().at("Hopper");
  for (const auto& loop : loops_for<TestType>(device, sample_step<TestType>))
    check_assembles(loop, device, {"sm_90a"});
}

TEMPLATE_TEST_CASE("the mma.sync loop assembles for earlier cards", "[assembly][long]", double,
                   test::ComplexDouble, clgemm::half, test::BfloatToFloat, test::Int8ToInt32,
                   clgemm::Tf32) {
  if (!can_assemble()) SKIP("it needs ptxas, libclc and a clang that reads it");
  const auto& device = test::made_up_devices().at("A100");
  // For these targets the assembler itself refuses more than 48 KB.
  for (const auto& loop : loops_for<TestType>(device, sample_step<TestType>))
    check_assembles(loop, device, {"sm_80", "sm_86", "sm_89"});
}

TEMPLATE_TEST_CASE("the kernels that write one triangle assemble", "[assembly][level3][long]",
                   UNITS_PRECISIONS) {
  if (!can_assemble()) SKIP("it needs ptxas, libclc and a clang that reads it");
  for (const auto& [name, target] : {std::pair{"Hopper", "sm_90a"}, std::pair{"A100", "sm_80"}}) {
    const auto& device = test::made_up_devices().at(name);
    for (const auto& loop : loops_for<TestType>(device, 3 * sample_step<TestType>, {1})) {
      REQUIRE(contains(loop.recipe(device).source(), "#define MASKED 1"));
      check_assembles(loop, device, {target});
    }
  }
}

TEMPLATE_TEST_CASE("the kernels with batches, planes and epilogues assemble",
                   "[assembly][networks][long]", double, clgemm::half, test::Int8ToInt32) {
  if (!can_assemble()) SKIP("it needs ptxas, libclc and a clang that reads it");
  detail::GemmProblem problem = test::problem_of<TestType>(test::laid_out("TN", 1024, 1024, 1024));
  const bool is_int8 = problem.format().is_integer();
  problem.features.batching = detail::Batching::strided;
  detail::EpilogueForm& epilogue = problem.features.epilogue;
  epilogue.is_present = true;
  epilogue.row_bias = static_cast<int>(problem.c.format.storage);
  epilogue.scales = is_int8 ? detail::Dimension::both : detail::Dimension::none;
  epilogue.activation = detail::ActivationKind::relu;
  check_default_assembles(problem);

  if (is_int8) problem.c.format = problem.format();
  problem.features.batching = detail::Batching::listed;
  problem.b.form = detail::Form::in_planes;
  problem.b.planes = problem.c.planes = {100, 10, 1024};
  epilogue.has_addend = epilogue.is_strided = true;
  epilogue.activation = detail::ActivationKind::gelu;
  problem.expression = "col > row ? 0 : value";
  check_default_assembles(problem);
}

TEMPLATE_TEST_CASE("the kernels that gather patches assemble", "[assembly][networks][long]",
                   clgemm::half, test::Int8ToInt32, clgemm::Tf32) {
  if (!can_assemble()) SKIP("it needs ptxas, libclc and a clang that reads it");
  auto nhwc = test::problem_of<TestType>(test::laid_out("TN", 1024, 1024, 1024));
  nhwc.b.form = detail::Form::nhwc_patches;
  check_default_assembles(nhwc);

  auto nchw = test::problem_of<TestType>(test::laid_out("NN", 1024, 1024, 1024));
  nchw.a.form = detail::Form::nchw_patches;
  nchw.a.ld = 1;
  nchw.c.planes = {128, 7, 1024, false};
  check_default_assembles(nchw);

  if constexpr (std::is_same_v<TestType, test::Int8ToInt32>) {
    nhwc.features.zero_points = nhwc.features.uint8_inputs = detail::Dimension::both;
    check_default_assembles(nhwc);
  }
}

TEMPLATE_TEST_CASE("the kernels for quantized weights assemble", "[assembly][long]", float,
                   clgemm::half, clgemm::bfloat16) {
  if (!can_assemble()) SKIP("it needs ptxas, libclc and a clang that reads it");
  using clgemm::Quant;
  for (const Quant format : {Quant::q4_0, Quant::q5_0, Quant::q8_0, Quant::q4_k, Quant::q5_k,
                             Quant::q6_k, Quant::mxfp4}) {
    for (const clgemm::Index tokens : {1, 64}) {
      check_fused_assembles<TestType>("Hopper", {"sm_90a"}, format, tokens);
      check_fused_assembles<TestType>("A100", {"sm_80", "sm_86", "sm_89"}, format, tokens);
    }
  }
}

TEMPLATE_TEST_CASE("the repacking kernel assembles", "[assembly][long]", clgemm::half,
                   test::Int8ToInt32, clgemm::Tf32, clgemm::SplitFloat) {
  if (!can_assemble()) SKIP("it needs ptxas, libclc and a clang that reads it");
  const auto shape = test::shape_of<TestType>({1001, 1001, 1001});
  const Assembler assembler;
  for (const detail::Role role : {detail::Role::a, detail::Role::b}) {
    const detail::Repacker repacker({}, shape, role);
    REQUIRE(repacker.copies());
    const std::string ptx = assembler.compile(repacker.recipe(), repacker.group_size());
    CHECK(contains(assembler.assemble(ptx, "sm_80"), " 0 bytes stack frame"));
  }
}
