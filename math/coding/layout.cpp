#include "math/coding/layout.hpp"

#include <algorithm>
#include <set>

#include "math/coding/code.hpp"

namespace labelmesh::math {

Term Layout::block(const Stripe& stripe, Index index) const {
  const Index first = std::min(size, stripe.first_row + index * stripe.block_rows);
  return {first, std::min(stripe.block_rows, size - first), 1};
}

std::vector<Band> Layout::bands(int holder) const {
  std::vector<Band> all;
  Index rows = 0;
  for (const Stripe& stripe : stripes) {
    const auto place = std::ranges::find(stripe.holders, holder);
    if (place == stripe.holders.end()) continue;
    Band band{rows, stripe.block_rows};
    for (Index index = 0; index < stripe.generator.cols(); ++index) {
      Term term = block(stripe, index);
      term.coefficient = float(stripe.generator(place - stripe.holders.begin(), index));
      if (term.coefficient != 0 && term.rows > 0) band.terms.push_back(term);
    }
    rows += band.rows;
    all.push_back(std::move(band));
  }
  return all;
}

Index Layout::share_rows(int holder) const {
  const auto all = bands(holder);
  return all.empty() ? 0 : all.back().first_row + all.back().rows;
}

std::vector<int> shares_present(const Stripe& stripe, const std::vector<bool>& present) {
  std::vector<int> shares;
  for (int share = 0; share < std::ssize(stripe.holders); ++share)
    if (present[stripe.holders[share]]) shares.push_back(share);
  return shares;
}

bool Layout::decodes(const std::vector<bool>& present) const {
  return std::ranges::all_of(stripes, [&](const Stripe& stripe) {
    return decoding_matrix(stripe.generator, shares_present(stripe, present)).has_value();
  });
}

Layout make_layout(Index size, const std::vector<double>& speeds, Index k, const Generator& generator) {
  Layout layout{size, std::ssize(speeds), k};
  const Index spare = layout.holders - k;

  // Each step up in speed adds a stripe for those who reach it, as high as the step. All then finish together.
  std::vector<double> heights;
  double total = 0;
  double below = 0;
  for (const double level : std::set(speeds.begin(), speeds.end())) {
    Stripe stripe;
    for (int holder = 0; holder < layout.holders; ++holder)
      if (speeds[holder] >= level) stripe.holders.push_back(holder);
    const Index n = std::ssize(stripe.holders);
    if (n <= spare) break;
    stripe.generator = generator(n, n - spare);
    layout.stripes.push_back(std::move(stripe));
    heights.push_back(level - std::exchange(below, level));
    total += heights.back() * double(n - spare);
  }

  Index first = 0;
  for (std::size_t i = 0; i < heights.size(); ++i) {
    Stripe& stripe = layout.stripes[i];
    stripe.first_row = first;
    stripe.block_rows = Index(std::ceil(double(size) * heights[i] / total));
    first += stripe.block_rows * stripe.generator.cols();
  }
  return layout;
}

}  // namespace labelmesh::math
