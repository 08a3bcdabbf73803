#pragma once

/* CLBlast's C functions, each as X(name, the C++ template, its argument, T, R, parameters). */

#include "c_parameters.h"

/* clang-format off */
#define CLGEMM_DETAIL_SD(X, name, function, parameters) \
  X(S##name, function, float, float, float, parameters) \
  X(D##name, function, double, double, double, parameters)
#define CLGEMM_DETAIL_CZ(X, name, function, parameters) \
  X(C##name, function, cl_float2, cl_float2, float, parameters) \
  X(Z##name, function, cl_double2, cl_double2, double, parameters)
#define CLGEMM_DETAIL_CZ_BY_PART(X, name, function, parameters) \
  X(C##name, function, float, cl_float2, float, parameters) \
  X(Z##name, function, double, cl_double2, double, parameters)
#define CLGEMM_DETAIL_SDH(X, name, function, parameters) \
  CLGEMM_DETAIL_SD(X, name, function, parameters) \
  X(H##name, function, cl_half, cl_half, cl_half, parameters)
#define CLGEMM_DETAIL_SDCZ(X, name, function, parameters) \
  CLGEMM_DETAIL_SD(X, name, function, parameters) \
  CLGEMM_DETAIL_CZ(X, name, function, parameters)
#define CLGEMM_DETAIL_ALL(X, name, function, parameters) \
  CLGEMM_DETAIL_SDH(X, name, function, parameters) \
  CLGEMM_DETAIL_CZ(X, name, function, parameters)
#define CLGEMM_DETAIL_NORMS(X, name, function, parameters) \
  CLGEMM_DETAIL_SDH(X, name, function, parameters) \
  X(Sc##name, function, cl_float2, cl_float2, float, parameters) \
  X(Dz##name, function, cl_double2, cl_double2, double, parameters)
#define CLGEMM_DETAIL_PLACES(X, name, function, parameters) \
  X(iS##name, function, float, float, float, parameters) \
  X(iD##name, function, double, double, double, parameters) \
  X(iC##name, function, cl_float2, cl_float2, float, parameters) \
  X(iZ##name, function, cl_double2, cl_double2, double, parameters) \
  X(iH##name, function, cl_half, cl_half, cl_half, parameters)

/* One function for each instance of a C++ template. */
#define CLGEMM_DETAIL_INSTANCES(X) \
  CLGEMM_DETAIL_SD(X, rotg, Rotg, CLGEMM_DETAIL_ROTG) \
  CLGEMM_DETAIL_SD(X, rotmg, Rotmg, CLGEMM_DETAIL_ROTMG) \
  CLGEMM_DETAIL_SD(X, rot, Rot, CLGEMM_DETAIL_ROT) \
  CLGEMM_DETAIL_SD(X, rotm, Rotm, CLGEMM_DETAIL_ROTM) \
  CLGEMM_DETAIL_ALL(X, swap, Swap, CLGEMM_DETAIL_COPY) \
  CLGEMM_DETAIL_ALL(X, scal, Scal, CLGEMM_DETAIL_SCAL) \
  CLGEMM_DETAIL_ALL(X, copy, Copy, CLGEMM_DETAIL_COPY) \
  CLGEMM_DETAIL_ALL(X, axpy, Axpy, CLGEMM_DETAIL_AXPY) \
  CLGEMM_DETAIL_ALL(X, had, Had, CLGEMM_DETAIL_HAD) \
  CLGEMM_DETAIL_SDH(X, dot, Dot, CLGEMM_DETAIL_DOT) \
  CLGEMM_DETAIL_CZ(X, dotu, Dotu, CLGEMM_DETAIL_DOT) \
  CLGEMM_DETAIL_CZ(X, dotc, Dotc, CLGEMM_DETAIL_DOT) \
  CLGEMM_DETAIL_NORMS(X, nrm2, Nrm2, CLGEMM_DETAIL_SUM) \
  CLGEMM_DETAIL_NORMS(X, asum, Asum, CLGEMM_DETAIL_SUM) \
  CLGEMM_DETAIL_NORMS(X, sum, Sum, CLGEMM_DETAIL_SUM) \
  CLGEMM_DETAIL_PLACES(X, amax, Amax, CLGEMM_DETAIL_SUM) \
  CLGEMM_DETAIL_PLACES(X, amin, Amin, CLGEMM_DETAIL_SUM) \
  CLGEMM_DETAIL_PLACES(X, max, Max, CLGEMM_DETAIL_SUM) \
  CLGEMM_DETAIL_PLACES(X, min, Min, CLGEMM_DETAIL_SUM) \
  CLGEMM_DETAIL_ALL(X, gemv, Gemv, CLGEMM_DETAIL_GEMV) \
  CLGEMM_DETAIL_ALL(X, gbmv, Gbmv, CLGEMM_DETAIL_GBMV) \
  CLGEMM_DETAIL_CZ(X, hemv, Hemv, CLGEMM_DETAIL_SYMV) \
  CLGEMM_DETAIL_CZ(X, hbmv, Hbmv, CLGEMM_DETAIL_SBMV) \
  CLGEMM_DETAIL_CZ(X, hpmv, Hpmv, CLGEMM_DETAIL_SPMV) \
  CLGEMM_DETAIL_SDH(X, symv, Symv, CLGEMM_DETAIL_SYMV) \
  CLGEMM_DETAIL_SDH(X, sbmv, Sbmv, CLGEMM_DETAIL_SBMV) \
  CLGEMM_DETAIL_SDH(X, spmv, Spmv, CLGEMM_DETAIL_SPMV) \
  CLGEMM_DETAIL_ALL(X, trmv, Trmv, CLGEMM_DETAIL_TRMV) \
  CLGEMM_DETAIL_ALL(X, tbmv, Tbmv, CLGEMM_DETAIL_TBMV) \
  CLGEMM_DETAIL_ALL(X, tpmv, Tpmv, CLGEMM_DETAIL_TPMV) \
  CLGEMM_DETAIL_SDCZ(X, trsv, Trsv, CLGEMM_DETAIL_TRMV) \
  CLGEMM_DETAIL_SDCZ(X, tbsv, Tbsv, CLGEMM_DETAIL_TBMV) \
  CLGEMM_DETAIL_SDCZ(X, tpsv, Tpsv, CLGEMM_DETAIL_TPMV) \
  CLGEMM_DETAIL_SDH(X, ger, Ger, CLGEMM_DETAIL_GER) \
  CLGEMM_DETAIL_CZ(X, geru, Geru, CLGEMM_DETAIL_GER) \
  CLGEMM_DETAIL_CZ(X, gerc, Gerc, CLGEMM_DETAIL_GER) \
  CLGEMM_DETAIL_CZ_BY_PART(X, her, Her, CLGEMM_DETAIL_SYR) \
  CLGEMM_DETAIL_CZ_BY_PART(X, hpr, Hpr, CLGEMM_DETAIL_SPR) \
  CLGEMM_DETAIL_CZ(X, her2, Her2, CLGEMM_DETAIL_SYR2) \
  CLGEMM_DETAIL_CZ(X, hpr2, Hpr2, CLGEMM_DETAIL_SPR2) \
  CLGEMM_DETAIL_SDH(X, syr, Syr, CLGEMM_DETAIL_SYR) \
  CLGEMM_DETAIL_SDH(X, spr, Spr, CLGEMM_DETAIL_SPR) \
  CLGEMM_DETAIL_SDH(X, syr2, Syr2, CLGEMM_DETAIL_SYR2) \
  CLGEMM_DETAIL_SDH(X, spr2, Spr2, CLGEMM_DETAIL_SPR2) \
  CLGEMM_DETAIL_ALL(X, gemmWithTempBuffer, Gemm, CLGEMM_DETAIL_GEMM_WITH_TEMP) \
  CLGEMM_DETAIL_ALL(X, symm, Symm, CLGEMM_DETAIL_SYMM) \
  CLGEMM_DETAIL_CZ(X, hemm, Hemm, CLGEMM_DETAIL_SYMM) \
  CLGEMM_DETAIL_ALL(X, syrk, Syrk, CLGEMM_DETAIL_SYRK) \
  CLGEMM_DETAIL_CZ_BY_PART(X, herk, Herk, CLGEMM_DETAIL_HERK) \
  CLGEMM_DETAIL_ALL(X, syr2k, Syr2k, CLGEMM_DETAIL_SYR2K) \
  CLGEMM_DETAIL_CZ(X, her2k, Her2k, CLGEMM_DETAIL_HER2K) \
  CLGEMM_DETAIL_ALL(X, trmm, Trmm, CLGEMM_DETAIL_TRMM) \
  CLGEMM_DETAIL_SDCZ(X, trsm, Trsm, CLGEMM_DETAIL_TRMM) \
  CLGEMM_DETAIL_ALL(X, omatcopy, Omatcopy, CLGEMM_DETAIL_OMATCOPY) \
  CLGEMM_DETAIL_ALL(X, im2col, Im2col, CLGEMM_DETAIL_IM2COL) \
  CLGEMM_DETAIL_ALL(X, col2im, Col2im, CLGEMM_DETAIL_COL2IM) \
  CLGEMM_DETAIL_SDH(X, convgemm, Convgemm, CLGEMM_DETAIL_CONVGEMM) \
  CLGEMM_DETAIL_ALL(X, axpyBatched, AxpyBatched, CLGEMM_DETAIL_AXPY_BATCHED) \
  CLGEMM_DETAIL_ALL(X, gemmBatched, GemmBatched, CLGEMM_DETAIL_GEMM_BATCHED) \
  CLGEMM_DETAIL_ALL(X, gemmStridedBatched, GemmStridedBatched, CLGEMM_DETAIL_GEMM_STRIDED) \
  CLGEMM_DETAIL_ALL(X, GemmTempBufferSize, GemmTempBufferSize, CLGEMM_DETAIL_GEMM_TEMP_SIZE)

/* C has no default arguments, and so a second function for Gemm. */
#define CLGEMM_DETAIL_C_ROUTINES(X) \
  CLGEMM_DETAIL_INSTANCES(X) \
  CLGEMM_DETAIL_ALL(X, gemm, Gemm, CLGEMM_DETAIL_GEMM)
/* clang-format on */
