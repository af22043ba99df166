#pragma once

#include "math/kernels/dispatch.hpp"

namespace labelmesh::test {

/// Runs `check` as if on each kind of processor that this one can stand in for, from the oldest up to its own.
template <class Check>
void on_each_instruction_set(Check&& check) {
  for (int set = 0; set <= static_cast<int>(math::widest_instruction_set()); ++set) {
    math::instruction_set = static_cast<math::InstructionSet>(set);
    check();
  }
}

}  // namespace labelmesh::test
