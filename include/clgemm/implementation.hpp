#pragma once

// The engines, compiled once. Define CLGEMM_SEPARATE_COMPILATION for all of a program's files, and
// include this in one of them.

#include "core/bindings.hpp"
#include "engines/conv/convolution.hpp"
#include "engines/conv/im2col.hpp"
#include "engines/entry_points.hpp"
#include "engines/gemm/general.hpp"
#include "engines/lapack/cholesky.hpp"
#include "engines/lapack/lu.hpp"
#include "engines/lapack/qr.hpp"
#include "engines/lapack/shrink.hpp"
#include "engines/level1/map.hpp"
#include "engines/level1/reduce.hpp"
#include "engines/level2/general_gemv.hpp"
#include "engines/level2/ger.hpp"
#include "engines/level2/trsv.hpp"
#include "engines/level3/symm.hpp"
#include "engines/level3/syrk.hpp"
#include "engines/level3/trsm_batch.hpp"
#include "runtime/device_list.hpp"

namespace clgemm::detail {

template struct Runtime<>;

template struct Engine<MapProblem>;
template struct Engine<Batched<MapProblem>>;
template struct Engine<ReduceProblem>;
template struct Engine<Batched<ReduceProblem>>;
template void reduce_to_host<>(const Call&, ReduceProblem, void*);

template struct Engine<GemvProblem>;
template struct Engine<Batched<GemvProblem>>;
template struct Engine<GeneralGemvProblem>;
template struct Engine<TrsvProblem>;
template struct Engine<GerProblem>;

template const GemmFamilies& gemm_families<false>();
template const GemmFamilies& gemm_families<true>();
template struct Engine<GemmProblem>;
template struct Engine<GeneralGemmProblem>;
template struct Engine<QuantizedGemmProblem>;
template PackedBuffer pack_operand<>(const Call&, Operand, Role);

template struct Engine<SymmProblem>;
template struct Engine<SyrkProblem>;
template struct Engine<TrsmProblem>;
template struct Engine<BatchedTrsmProblem>;
template struct Engine<CopyProblem>;
template struct Engine<DequantizeProblem>;
template struct Engine<ConvolutionProblem>;
template FilterBuffer pack_filters<>(const Call&, ImagesOperand, Index);
template struct Engine<Im2colProblem>;

template struct Engine<PotrfProblem>;
template struct Engine<PotrsProblem>;
template struct Engine<GetrfProblem>;
template struct Engine<GetrsProblem>;
template struct Engine<LaswpProblem>;
template struct Engine<GeqrfProblem>;
template struct Engine<OrmqrProblem>;
template struct Engine<GelsProblem>;

template void warm_up_smaller(const Call&, MapProblem);
template void warm_up_smaller(const Call&, Batched<MapProblem>);
template void warm_up_smaller(const Call&, ReduceProblem);
template void warm_up_smaller(const Call&, Batched<ReduceProblem>);
template void warm_up_smaller(const Call&, GemvProblem);
template void warm_up_smaller(const Call&, Batched<GemvProblem>);
template void warm_up_smaller(const Call&, GeneralGemvProblem);
template void warm_up_smaller(const Call&, TrsvProblem);
template void warm_up_smaller(const Call&, GerProblem);
template void warm_up_smaller(const Call&, GemmProblem);
template void warm_up_smaller(const Call&, GeneralGemmProblem);
template void warm_up_smaller(const Call&, QuantizedGemmProblem);
template void warm_up_smaller(const Call&, SymmProblem);
template void warm_up_smaller(const Call&, SyrkProblem);
template void warm_up_smaller(const Call&, TrsmProblem);
template void warm_up_smaller(const Call&, BatchedTrsmProblem);
template void warm_up_smaller(const Call&, CopyProblem);
template void warm_up_smaller(const Call&, DequantizeProblem);
template void warm_up_smaller(const Call&, ConvolutionProblem);
template void warm_up_smaller(const Call&, Im2colProblem);
template void warm_up_smaller(const Call&, PotrfProblem);
template void warm_up_smaller(const Call&, PotrsProblem);
template void warm_up_smaller(const Call&, GetrfProblem);
template void warm_up_smaller(const Call&, GetrsProblem);
template void warm_up_smaller(const Call&, LaswpProblem);
template void warm_up_smaller(const Call&, GeqrfProblem);
template void warm_up_smaller(const Call&, OrmqrProblem);
template void warm_up_smaller(const Call&, GelsProblem);

}  // namespace clgemm::detail
