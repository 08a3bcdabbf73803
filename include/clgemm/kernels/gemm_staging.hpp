#pragma once

namespace clgemm::detail::kernels {

/// Carries a tile from global memory, through registers, to local memory, where it is TILE_K lines
/// along p.
inline constexpr const char* gemm_staging = R"CL(
// Items along k write to the same banks of local memory, so only four of them are neighbours.
#define NEAR(across, k_fast) ((k_fast) && (across) % 4 == 0 ? 4 : (across))

// In aligned patches, a run of channels is all inside the image or all outside.
INLINE void gather(Tiling t, input* held, const Stream* stream, int k_left) {
  const int run = t.aligned && t.k_fast ? MOVE_WIDTH(t.vector) : 1;
  UNROLLED(round, rounds(t)) UNROLLED(i, t.vector / run) {
    const int2 step = round_place(t, round);
    input* const to = held + round * t.vector + i * run;
    global const input* from;
    UNROLLED(e, run) to[e] = 0;
    if (find_in_images(t, stream, step + (int2)(i * run, 0), k_left, &from))
      read_input(to, from, run, run);
  }
}

// Starts the loads of the next tile. What lies beyond the operand becomes zero.
INLINE void fetch(Tiling t, input* held, Stream* stream, int k_left) {
  const int2 own = own_place(t);
  const int2 edge = edge_of(t, stream, k_left);
  const int count = t.vector * PARTS;
  if (IS_GATHERED(t.access)) {
    gather(t, held, stream, k_left);
  } else if (edge.x >= t.length && edge.y >= t.lines) {
    UNROLLED(round, rounds(t)) {
      const int2 step = round_place(t, round);
      if (in_tile(t, own + step))
        read_input(held + round * count, element_at(t, stream, step),
                   count, t.aligned ? MOVE_WIDTH(count) : 1);
    }
  } else {
    const int2 room = min(edge, (int2)(t.length, t.lines)) - own;
    UNROLLED(round, rounds(t)) {
      const int2 step = round_place(t, round);
      global const input* from = element_at(t, stream, step);
      UNROLLED(i, count)
        held[round * count + i] = step.y < room.y && step.x + i / PARTS < room.x ? from[i] : 0;
    }
  }
  advance(t, stream);
}

// Writes the fetched elements to the local tile, with their imaginary parts times `sign`.
INLINE void stage(Tiling t, local real* tile, const input* held, real sign) {
  const int2 own = own_place(t);
  const int run = t.k_fast ? 1 : t.vector;  // elements that stay adjacent
  tile += (t.k_fast ? own.x * t.pitch + own.y : own.y * t.pitch + own.x) * PARTS;
  UNROLLED(round, rounds(t)) {
    const int2 step = round_place(t, round);
    if (!in_tile(t, own + step)) continue;
    real wide[16 * PARTS];
    UNROLLED(i, t.vector * PARTS)
      wide[i] = widen(held[round * t.vector * PARTS + i]) * (i % PARTS == 1 ? sign : 1);
    UNROLLED(i, t.vector / run) {
      const int at = t.k_fast ? (step.x + i) * t.pitch + step.y : step.y * t.pitch + step.x;
      write_local(tile + at * PARTS, wide + i * PARTS, run * PARTS,
                  MOVE_WIDTH((run | t.pitch) * PARTS));
    }
  }
}
)CL";

}  // namespace clgemm::detail::kernels
