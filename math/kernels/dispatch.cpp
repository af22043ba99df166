#include "math/kernels/dispatch.hpp"

namespace labelmesh::math {

InstructionSet widest_instruction_set() {
#ifdef __x86_64__
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  if (avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw"))
    return InstructionSet::avx512;
  if (avx2) return InstructionSet::avx2;
  if (__builtin_cpu_supports("ssse3")) return InstructionSet::ssse3;
#endif
  return InstructionSet::baseline;
}

}  // namespace labelmesh::math
