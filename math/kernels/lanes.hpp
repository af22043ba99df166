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

/// A tile of a product's sums fills the registers: 6 x 4 of AVX-512's 32, or 6 x 2 of 16.
constexpr Index tile_rows = 6;
constexpr Index tile_vectors = lanes == 16 ? 4 : 2;

/// Whether a masked load or store at this address leaves the other lanes' memory alone. AVX2's may fault there on some
/// processors, but not within the page of the first lane.
HWY_INLINE bool can_mask(const void* address, Index count) {
  if constexpr (HWY_TARGET == HWY_AVX2)
    return count > 0 && reinterpret_cast<std::uintptr_t>(address) % 4096 <= 4096 - sizeof(Floats);
  return HWY_TARGET != HWY_SCALAR && !HWY_MEM_OPS_MIGHT_FAULT;
}

/// Loads up to `count` numbers, and zeros after them, without touching the memory beyond.
HWY_INLINE Floats load(const float* from, Index count) {
  if (count >= lanes) return hn::LoadU(floats, from);
  if (can_mask(from, count)) [[likely]]
    return hn::MaskedLoad(hn::FirstN(floats, count), floats, from);
  HWY_ALIGN float padded[lanes] = {};
  LABELMESH_UNROLL for (Index j = 0; j + 1 < lanes; ++j) if (j < count) padded[j] = from[j];
  return hn::Load(floats, padded);
}

/// Stores up to `count` numbers.
template <class Number>
HWY_INLINE void store(hn::Vec<hn::ScalableTag<Number>> values, Number* to, Index count) {
  const hn::ScalableTag<Number> numbers;
  if (count >= lanes) return hn::StoreU(values, numbers, to);
  if (can_mask(to, count)) [[likely]]
    return hn::BlendedStore(values, hn::FirstN(numbers, count), numbers, to);
  HWY_ALIGN Number padded[lanes];
  hn::Store(values, numbers, padded);
  LABELMESH_UNROLL for (Index j = 0; j + 1 < lanes; ++j) if (j < count) to[j] = padded[j];
}

HWY_INLINE float sum(Floats values) { return hn::GetLane(hn::SumOfLanes(floats, values)); }

}  // namespace labelmesh::math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
