#pragma once

// What the routines of lapack.hpp can ask of the engines.

#include "../problems.hpp"

namespace clgemm::detail {

/// One vector of pivots, or a batch of them.
struct PivotsOperand : VectorOperand {
  BatchLayout batch{};
};

struct PotrfProblem {
  const GemmFamilies* families;
  Operand a;
  VectorOperand info;
};

struct PotrsProblem {
  const GemmFamilies* families;
  Operand a;
  Operand b;
};

struct GetrfProblem {
  const GemmFamilies* families;
  Operand a;
  PivotsOperand pivots;
  VectorOperand info;
};

/// B = P * B, or unless it `is_left`, B = B * P.
struct LaswpProblem {
  PivotsOperand pivots;
  Operand b;
  bool is_left;
};

struct GetrsProblem : LaswpProblem {
  const GemmFamilies* families;
  Operand a;
};

struct GeqrfProblem {
  const GemmFamilies* families;
  Operand a;
  VectorOperand tau;
};

/// C = Q * C or C * Q. If it `forms` Q, C counts as the first columns of the identity.
struct OrmqrProblem : GeqrfProblem {
  bool is_adjoint;
  Operand c;
  bool is_left;
  bool forms = false;
};

struct GelsProblem {
  const GemmFamilies* families;
  Operand a;
  Operand b;
  VectorOperand info;
};

}  // namespace clgemm::detail
