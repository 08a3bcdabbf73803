// Shipped and custom parameters, all on the device under test, whichever device they are meant for.

#include "../support/check.hpp"
#include "../support/made_up.hpp"
#include "../support/white_box.hpp"

using namespace test;

namespace params = clgemm::params;
using clgemm::Gemm;

namespace {

/// Shapes with whole tiles and ragged edges, and smaller than any tile. They share one program.
template <class T>
void check_choice(const GemmValues& choice, std::size_t turn) {
  INFO(choice.description());
  const Routine gemm = gemm_with<T>(choice);
  const char* layout = every_layout[turn % 4];
  for (Problem problem : {laid_out(layout, 139, 131, 301), laid_out(layout, 3, 2, 5)}) {
    if (turn % 3 > 0) {  // lines that allow vector loads
      problem.a.padding = 8 - (problem.a.row_major ? problem.k : problem.m) % 8;
      problem.b.padding = 8 - (problem.b.row_major ? problem.n : problem.k) % 8;
    } else {
      problem.a.offset = problem.b.offset = 1;
    }
    problem.alpha = {2, 1};
    problem.beta = -1;
    check(gemm, problem);
  }
}

template <class T>
std::vector<GemmValues> presets() {
  return {
      {params::GemmCpu128<T>()},   {params::GemmCpu256<T>()},    {params::GemmCpu512<T>()},
      {params::GemmGpuLarge<T>()}, {params::GemmGpuMedium<T>()}, {params::GemmGpuSkinny<T>()},
      {params::GemmMobile()},      {params::GemmMinimal()},      {params::GemmDirect()},
      {params::GemmReshaped()},    {params::GemmAmd<T>()},       {params::GemmIntel<T>()},
      {params::GemmRdna<T>()},     {params::GemmIntelXe2<T>()},  {params::GemmMali<T>()},
      {params::GemmApple<T>()},    {params::GemmAdreno<T>()},    {params::GemmNvidiaSmall<T>()}};
}

/// Runs every `step`th choice from `first`, and names those that the device is too small for.
template <class T>
void check_choices(const std::vector<GemmValues>& choices, std::size_t first = 0,
                   std::size_t step = 1) {
  for (std::size_t turn = first; turn < choices.size(); turn += step) {
    if (choices[turn].fits(facts(), clgemm::detail::arithmetic_of<T>)) {
      check_choice<T>(choices[turn], turn);
    } else {
      WARN("too large for this device: " << choices[turn].description());
    }
  }
}

/// Where a precision's sample starts, so that the five samples differ.
template <class T>
constexpr std::size_t sample_start() {
  constexpr auto format = clgemm::detail::format_of<T>();
  return format.parts == 2 ? (format.is_double() ? 4 : 0)
                           : static_cast<std::size_t>(format.storage);
}

template <class T>
std::vector<GemmValues> tall_tiles() {
  std::vector<GemmValues> choices;
  for (const auto& tile : gpu_tiles_for(clgemm::detail::format_of<T>())) choices.emplace_back(tile);
  return choices;
}

template <int M, int N>
struct Tile : params::GemmDirect {
  constexpr Tile() {
    tile_m = M;
    tile_n = N;
  }
};

struct Wide : params::GemmDirect {
  static constexpr int tile_n = 128;
  constexpr Wide() { pad_a = 1; }
};

struct Derived : params::GemmCpu256<float> {
  constexpr Derived() { block_n = 3; }
};

}  // namespace

TEST_CASE("every preset is right in float", "[preset][long]") {
  check_choices<float>(presets<float>());
}

TEST_CASE("every GPU tile is right in float", "[preset][long]") {
  check_choices<float>(tall_tiles<float>());
}

TEST_CASE("every GPU tile for a wide C is right in float", "[preset][long]") {
  std::vector<GemmValues> choices;
  for (const auto& tall : clgemm::detail::gpu_tiles<float>) {
    const auto wide = clgemm::detail::for_wide_c(tall);
    if (wide.tile_m != tall.tile_m) choices.emplace_back(wide);
  }
  REQUIRE(!choices.empty());
  check_choices<float>(choices);
}

TEST_CASE("Hopper's own float tile is right", "[preset][long]") {
  const GemmValues large{clgemm::detail::HopperLargeTile()};
  CHECK(broken_rule(large, clgemm::detail::arithmetic_of<float>) == "none");
  check_choices<float>({large, large});
}

TIERED_TEST_CASE("the GPU tiles are right with dot products", "[preset][int8]") {
  std::vector<GemmValues> choices;
  for (params::GemmDirect tile : clgemm::detail::gpu_tiles<float>) {
    tile.dot_product = true;
    tile.unroll_k = 2;  // which builds much sooner
    choices.emplace_back(tile, choices.size() % 5 == 4 ? 2 : 1);
  }
  check_choices<Int8ToInt32>(choices, tier.pick(8U, 0U), tier.pick(choices.size(), std::size_t{1}));
}

TEMPLATE_TEST_CASE("the tiles whose steps Intel's older GPUs halve are right", "[preset][long]",
                   ComplexFloat, Int8ToInt32) {
  using clgemm::detail::TileKind;
  constexpr bool is_int8 = std::is_same_v<TestType, Int8ToInt32>;
  std::vector<GemmValues> choices;
  for (auto tile : gpu_tiles_for(clgemm::detail::arithmetic_of<TestType>.input)) {
    if (tile.kind != (is_int8 ? TileKind::stand_in : TileKind::for_batches)) continue;
    tile.tile_k = tile.unroll_k = tile.tile_k / 2;
    tile.dot_product = is_int8;
    choices.insert(choices.end(), 4, GemmValues(tile));  // one for each layout
    choices.insert(choices.end(), 4, GemmValues(for_wide_c(tile)));
  }
  REQUIRE(choices.size() == 8);
  check_choices<TestType>(choices);
}

TEMPLATE_TEST_CASE("sub-groups that share their columns are right", "[preset][sub-groups]", float,
                   ComplexFloat, clgemm::half, Int8ToInt32) {
  if (!facts().can_require_sub_group(16)) SKIP("it needs a required size of sub-group");
  std::vector<GemmValues> choices;
  for (params::GemmDirect tile : std::initializer_list<params::GemmDirect>{
           params::GemmIntel<TestType>(), params::GemmIntelXe2<TestType>(),
           params::GemmGpuSkinny<TestType>(), params::GemmGpuMedium<TestType>()}) {
    tile.sub_group = std::max({tile.sub_group, facts().least_sub_group, 8});
    tile.dot_product = true;
    choices.emplace_back(tile);
  }
  // Intel's CPU runtime takes minutes to build the larger tiles with dot products.
  if (std::is_same_v<TestType, Int8ToInt32>) choices.erase(choices.begin() + 1, choices.end());
  check_choices<TestType>(choices);
}

TEMPLATE_TEST_CASE("a sample of presets and GPU tiles is right", "[preset][long]", double,
                   ComplexFloat, ComplexDouble, clgemm::half, clgemm::bfloat16) {
  if (!supports<TestType>()) SKIP("no double precision");
  check_choices<TestType>(presets<TestType>(), sample_start<TestType>(), 5);
  check_choices<TestType>(tall_tiles<TestType>(), sample_start<TestType>() + 1, 5);
}

TEMPLATE_TEST_CASE("every preset keeps its struct's rules", "[preset]", ALL_PRECISIONS) {
  for (const auto& choice : presets<TestType>())
    CHECK(broken_rule(choice, clgemm::detail::arithmetic_of<TestType>) == "none");
}

TEST_CASE("tiles of 32 x 64 and 64 x 32 give the exact product", "[preset]") {
  check(rows::gemm<float, Tile<32, 64>>(), {65, 129, 33});
  check(rows::gemm<float, Tile<64, 32>>(), {65, 129, 33});
}

TEST_CASE("the source starts with a custom struct's values", "[preset]") {
  const std::string wide = Gemm<float, Wide>(queue()).source();
  CHECK(wide.rfind("#define ", 0) == 0);
  CHECK(contains(wide, "#define TILE_N 128\n"));
  CHECK(contains(wide, "#define PAD_A 1\n"));
  CHECK(contains(wide, "gemm_direct("));

  const std::string derived = Gemm<float, Derived>(queue()).source();
  CHECK(contains(derived, "#define BLOCK_N 3\n"));
  CHECK(contains(derived, "#define BLOCK_M " + std::to_string(Derived().block_m) + "\n"));
}

TEST_CASE("the source builds as it stands", "[preset]") {
  const cl::Program program(context_of(queue()), Gemm<float>(queue()).source());
  CHECK(program.build("-w") == CL_SUCCESS);
}
