#pragma once

#include <functional>

#include "math/types.hpp"

namespace labelmesh::math {

/// Consecutive rows of the operator, times a coefficient.
struct Term {
  Index first_row = 0;
  Index rows = 0;
  float coefficient = 0;
};

/// Consecutive rows of a share: the sum of its terms. A term with fewer rows is padded with zeros.
struct Band {
  Index first_row = 0;
  Index rows = 0;
  std::vector<Term> terms;
};

/// Consecutive rows of the operator, cut into equal blocks and coded over some of the holders.
struct Stripe {
  Index first_row = 0;
  Index block_rows = 0;
  std::vector<int> holders;  ///< whose share each row of the generator is
  MatrixD generator;
};

/// Who holds what. Holders of equal speed make one stripe. A slower holder sits out some stripes, so its share is
/// smaller; each stripe has as many spare holders as the whole.
struct Layout {
  Index size = 0;
  Index holders = 0;
  Index needed = 0;  ///< k
  std::vector<Stripe> stripes;

  /// A holder's share, stripe by stripe.
  std::vector<Band> bands(int holder) const;
  Index share_rows(int holder) const;

  /// The operator's rows in one block of a stripe.
  Term block(const Stripe& stripe, Index index) const;

  /// Whether the products of the marked holders give the whole product.
  bool decodes(const std::vector<bool>& present) const;
};

using Generator = std::function<MatrixD(Index n, Index k)>;

/// Lays an operator of `size` rows out over holders of the given relative speeds, so that k of them suffice.
Layout make_layout(Index size, const std::vector<double>& speeds, Index k, const Generator& generator);

/// The rows of the stripe's generator that belong to marked holders.
std::vector<int> shares_present(const Stripe& stripe, const std::vector<bool>& present);

}  // namespace labelmesh::math
