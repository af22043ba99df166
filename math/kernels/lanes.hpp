// What the kernels share. Highway includes this file once for each instruction set, hence the unusual guard.
#if defined(LABELMESH_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef LABELMESH_LANES
#undef LABELMESH_LANES
#else
#define LABELMESH_LANES
#endif

#include <hwy/highway.h>

#include "math/kernels/dispatch.hpp"
#include "math/types.hpp"

#define LABELMESH_UNROLL _Pragma("GCC unroll 8")

HWY_BEFORE_NAMESPACE();
namespace labelmesh::math::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> floats;
constexpr Index lanes = hn::MaxLanes(floats);
using Floats = hn::Vec<hn::ScalableTag<float>>;

/// Loads up to `count` numbers, and zeros after them, without touching the memory beyond.
HWY_INLINE Floats load(const float* from, Index count) {
  if (count >= lanes) return hn::LoadU(floats, from);
#if HWY_MEM_OPS_MIGHT_FAULT
  HWY_ALIGN float padded[lanes] = {};
  std::copy_n(from, count, padded);
  return hn::Load(floats, padded);
#else
  return hn::MaskedLoad(hn::FirstN(floats, count), floats, from);
#endif
}

/// Stores up to `count` numbers.
HWY_INLINE void store(Floats values, float* to, Index count) {
  if (count >= lanes) return hn::StoreU(values, floats, to);
#if HWY_MEM_OPS_MIGHT_FAULT
  HWY_ALIGN float padded[lanes];
  hn::Store(values, floats, padded);
  std::copy_n(padded, count, to);
#else
  hn::BlendedStore(values, hn::FirstN(floats, count), floats, to);
#endif
}

HWY_INLINE float sum(Floats values) { return hn::GetLane(hn::SumOfLanes(floats, values)); }

}  // namespace labelmesh::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
