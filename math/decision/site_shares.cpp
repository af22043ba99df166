#include "math/decision/site_shares.hpp"

namespace labelmesh::math {

Blend with_site_shares(Blend blend, const OpenRows& open, const Vector& means_of_all_sites) {
  const Index classes = means_of_all_sites.size();
  if (open.rows == 0 || classes == 0) return blend;
  const Eigen::ArrayXf usual = means_of_all_sites.array().max(1e-6F);
  const Eigen::ArrayXf own = blend.answers(open.scores).leftCols(classes).colwise().mean();
  // As if the site also had so many typical rows, or more where a class is so rare that these would hold none of it.
  const Eigen::ArrayXf typical = (3 / usual).max(20);
  const auto rows = float(open.rows);
  blend.bias.head(classes).array() += ((rows * own + typical * usual) / (rows + typical) / usual).log();
  return blend;
}

}  // namespace labelmesh::math
