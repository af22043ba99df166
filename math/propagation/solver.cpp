#include "math/propagation/solver.hpp"

#include <algorithm>

namespace labelmesh::math {

double default_tolerance(Index nodes) { return std::clamp(3e-3 * std::pow(double(nodes) / 60'000, 2), 1e-4, 3e-3); }

double relative_size(const System& system, const VectorD& squared_change, const Matrix& iterate) {
  const Eigen::ArrayXd sizes = (squared_change / double(iterate.rows())).array().sqrt();
  return (sizes / system.spread(iterate).array().max(1e-30)).maxCoeff<Eigen::PropagateNaN>();
}

}  // namespace labelmesh::math
