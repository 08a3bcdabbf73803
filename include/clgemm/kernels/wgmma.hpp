#pragma once

namespace clgemm::detail::kernels {

/// Hopper's `wgmma`, by which four warps multiply TILE_M rows of A with 64 columns of B, both in
/// local memory as the copy engine leaves them.
inline constexpr const char* wgmma = R"CL(
// An operand's tile, of `extent` along p, in PIECES planes. If k is fast it is one box whose lines
// are TILE_K elements. If not, it is a box of TILE_K lines for every 64 along p.
#define LINE_BYTES (TILE_K * INPUT_BYTES)
#define SLOW_BOX_BYTES (PIECES * TILE_K * 128)

// The descriptor's fields, in units of 16 bytes: the address, the distance between boxes, the
// distance between groups of 8 lines, and the swizzle.
INLINE ulong descriptor(uint tile, int extent, bool k_fast, uint p, int piece, int step) {
  const ulong line = k_fast ? LINE_BYTES : 128;
  const uint offset = k_fast ? (piece * extent + p) * LINE_BYTES + step * 32
                             : p / 64 * SLOW_BOX_BYTES + (piece * TILE_K + step * STEP_K) * 128;
  const uint low = (tile & 0x3FFFF) / 16 + offset / 16 + (SLOW_BOX_BYTES / 16 << 16);
  return low | line * 8 / 16 << 32 | 128 / line << 62;
}

#define REGISTERS_64 \
  "%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18," \
  "%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34"
#define REGISTERS_128 REGISTERS_64 \
  ",%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50," \
  "%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66"
#define REGISTERS_192 REGISTERS_128 \
  ",%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82," \
  "%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98"
#define REGISTERS_256 REGISTERS_192 \
  ",%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111,%112,%113,%114," \
  "%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127,%128,%129,%130"

#define SUMS_2(x) SUM_REGISTER((x)[0]), SUM_REGISTER((x)[1])
#define SUMS_4(x) SUMS_2(x), SUMS_2(x + 2)
#define SUMS_16(x) SUMS_4(x), SUMS_4(x + 4), SUMS_4(x + 8), SUMS_4(x + 12)
#define SUMS_OF_64(x) SUMS_16(x), SUMS_16(x + 16)
#define SUMS_OF_128(x) SUMS_OF_64(x), SUMS_OF_64(x + 32)
#define SUMS_OF_192(x) SUMS_OF_128(x), SUMS_OF_64(x + 64)
#define SUMS_OF_256(x) SUMS_OF_128(x), SUMS_OF_128(x + 64)

#define SPELL(words) #words
#define SPELT(macro) SPELL(macro)
#define TRANSPOSED_0 ", 1"
#define TRANSPOSED_1 ", 0"
#if INPUT == INT8
#define PTX_OPTIONS ""
#elif INPUT == BINARY32
#define PTX_OPTIONS ", 1, 1"
#else
#define PTX_OPTIONS ", 1, 1" JOIN(TRANSPOSED_, K_FAST_B) JOIN(TRANSPOSED_, K_FAST_A)
#endif

// Starts sums = b * a, or with `adds` sums += b * a. Listing the inputs as outputs keeps their
// numbers the same for every TILE_M.
INLINE void start_product(real* sums, ulong b, ulong a, uint adds) {
  ASM("//@@{ .reg .pred adds; setp.ne.b32 adds, %2, 0; wgmma.mma_async.sync.aligned.m64n"
      SPELT(TILE_M) PTX_DEPTH PTX_SUM PTX_INPUTS " {" JOIN(REGISTERS_, TILE_M) "}, %0, %1, adds"
      PTX_OPTIONS "; }\n"
      : "+l"(b), "+l"(a), "+r"(adds), JOIN(SUMS_OF_, TILE_M)(sums));
}

INLINE void begin_products(void) { ASM("//@@wgmma.fence.sync.aligned;\n" ::: "memory"); }
INLINE void end_product_group(void) { ASM("//@@wgmma.commit_group.sync.aligned;\n" ::: "memory"); }

// Returns when at most that many groups are still at work.
#define AWAIT_PRODUCTS(pending) \
  ASM("//@@wgmma.wait_group.sync.aligned " #pending ";\n" ::: "memory")

// Keeps the compiler from using the sums before the wait that precedes this.
INLINE void receive(real* sums) { ASM("" : JOIN(SUMS_OF_, TILE_M)(sums) :: "memory"); }
)CL";

}  // namespace clgemm::detail::kernels
