#pragma once

/// Chooses among the builds of a kernel. Highway's own dispatch would do, but loading its library calibrates a timer,
/// which costs each process 3 ms. So only its headers are used.
namespace labelmesh::math {

enum class InstructionSet { baseline, ssse3, avx2, avx512 };

InstructionSet widest_instruction_set();

/// What the kernels run on: the widest set, unless a test has lowered it.
inline InstructionSet instruction_set = widest_instruction_set();

}  // namespace labelmesh::math

#ifdef __x86_64__
#define LABELMESH_DISPATCH(kernel)                               \
  (instruction_set == InstructionSet::avx512  ? &N_AVX3::kernel  \
   : instruction_set == InstructionSet::avx2  ? &N_AVX2::kernel  \
   : instruction_set == InstructionSet::ssse3 ? &N_SSSE3::kernel \
                                              : &HWY_STATIC_DISPATCH(kernel))
#else
#define LABELMESH_DISPATCH(kernel) HWY_STATIC_DISPATCH(kernel)
#endif
