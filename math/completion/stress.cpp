#include "math/completion/stress.hpp"

#include <numeric>

#include <Eigen/Cholesky>

#include "math/kernels/product.hpp"
#include "math/parallel.hpp"

namespace labelmesh::math {
namespace {

Matrix about_mean(const MatrixView& rows) {
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(rows.cols());
  for (const auto row : rows.rowwise()) sum += row.cast<double>();
  return rows.rowwise() - (sum / double(rows.rows())).cast<float>().eval();
}

Matrix cross(const MatrixView& a, const MatrixView& b) {
  Matrix c(a.cols(), b.cols());
  multiply_transposed(a, b, c);
  return c;
}

Vector row_dots(const MatrixView& a, const MatrixView& b) { return a.cwiseProduct(b).rowwise().sum(); }
double inner(const Vector& a, const Vector& b) { return a.cast<double>().dot(b.cast<double>()); }
double total(const Vector& a) { return a.cast<double>().sum(); }
double frobenius(const MatrixView& a, const MatrixView& b) { return total(row_dots(a, b)); }

}  // namespace

Stress::Stress(std::vector<Distances> sites, const std::vector<Index>& rows) {
  double sum = 0;
  double count = 0;
  for (const Distances& site : sites) {
    sum += std::accumulate(site.own.begin(), site.own.end(), 0.0);
    count += double(site.own.size());
  }
  if (sum > 0) unit_ = float(std::sqrt(sum / count / 2));
  const float factor = 1 / unit_ / unit_;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const Distances measured = std::move(sites[i]);
    Site site{laplacian_->size(), rows[i], factor * measured.to_anchors, measured.anchors / unit_};
    site.squares = laplacian_->add(measured.own, site.rows, factor);
    // Only the anchors hold a site in place, so together they weigh as much as its own rows.
    if (site.anchors.rows() > 0) site.weight = std::max(1.0F, float(site.rows) / float(site.anchors.rows()));
    observed_ += site.squares / 4 + site.weight / 2 * frobenius(site.to_anchors, site.to_anchors);
    sites_.push_back(std::move(site));
  }
}

Matrix Stress::centred(Matrix x) const {
  for (const Site& site : sites_) x.middleRows(site.first, site.rows) = about_mean(x.middleRows(site.first, site.rows));
  return x;
}

StressAt::StressAt(const Stress& stress, const Matrix& places, const Matrix& image)
    : sites_(stress.sites_), places_(places), moments_(sites_.size()), gradient_(places.rows(), places.cols()) {
  const auto part = [&](Index site, Index) -> MatrixD {
    const double block = add_block(site, image);
    return MatrixD::Constant(1, 1, block + add_anchors(site));
  };
  value_ = parallel_sum(std::ssize(sites_), 1, part).sum();
}

/// For M centred rows uᵢ with nᵢ = |uᵢ|² and S = UᵀU, row i of WV is 2 ((M nᵢ + Σ nⱼ) uᵢ − Σ nⱼuⱼ + 2 S uᵢ), and
/// |χ(UUᵀ)|² = 2M Σ nᵢ² + 2 (Σ nᵢ)² + 4 |S|².
double StressAt::add_block(std::size_t site, const Matrix& image) {
  const Stress::Site& own = sites_[site];
  auto& [u, squares, scatter, excess] = moments_[site];
  u = about_mean(places_.middleRows(own.first, own.rows));
  squares = row_dots(u, u);
  scatter = cross(u, u);
  const auto rows = double(own.rows);
  const double sum = total(squares);
  const auto pull = image.middleRows(own.first, own.rows);

  auto gradient = gradient_.middleRows(own.first, own.rows);
  multiply(u, Packed::of(4 * scatter), gradient);
  const Vector stretch = 2 * (float(rows) * squares.array() + float(sum));
  gradient += stretch.asDiagonal() * u - pull;
  gradient.rowwise() -= (2 * squares.transpose() * u).eval();
  const double modelled = 2 * rows * inner(squares, squares) + 2 * sum * sum + 4 * frobenius(scatter, scatter);
  return (modelled - 2 * frobenius(u, pull) + own.squares) / 4;
}

double StressAt::add_anchors(std::size_t site) {
  const Stress::Site& own = sites_[site];
  if (own.weight == 0) return 0;
  const auto v = places_.middleRows(own.first, own.rows);
  Matrix& excess = moments_[site].excess;
  excess = product(v, Packed::of_transposed(-2 * own.anchors)) - own.to_anchors;
  excess.colwise() += row_dots(v, v);
  excess.rowwise() += row_dots(own.anchors, own.anchors).transpose();

  auto gradient = gradient_.middleRows(own.first, own.rows);
  const Vector stretch = 2 * own.weight * excess.rowwise().sum();
  gradient += stretch.asDiagonal() * v;
  multiply(excess, Packed::of(-2 * own.weight * own.anchors), gradient, Update::add);
  return own.weight / 2 * frobenius(excess, excess);
}

Quartic StressAt::along(const Matrix& direction, const Matrix& image) const {
  // Each of n, S and the excess is a quadratic in α, and f is a sum of their squares. Suffixes give the power.
  const auto higher_terms = [&](Index site, Index) -> MatrixD {
    const Stress::Site& own = sites_[site];
    const auto& [u, n0, s0, e0] = moments_[site];
    const auto p = direction.middleRows(own.first, own.rows);
    const Matrix q = about_mean(p);
    const Vector n1 = 2 * row_dots(u, q);
    const Vector n2 = row_dots(q, q);
    const Matrix half = cross(u, q);
    const Matrix s1 = half + half.transpose();
    const Matrix s2 = cross(q, q);
    const auto pair = [&](const Vector& na, const Matrix& sa, const Vector& nb, const Matrix& sb) {
      return (double(own.rows) * inner(na, nb) + total(na) * total(nb)) / 2 + frobenius(sa, sb);
    };
    Eigen::RowVector3d terms(pair(n1, s1, n1, s1) + 2 * pair(n0, s0, n2, s2), 2 * pair(n1, s1, n2, s2),
                             pair(n2, s2, n2, s2));
    terms[0] -= frobenius(q, image.middleRows(own.first, own.rows)) / 2;
    if (own.weight == 0) return terms;

    Matrix e1 = product(p, Packed::of_transposed(-2 * own.anchors));
    e1.colwise() += (2 * row_dots(places_.middleRows(own.first, own.rows), p)).eval();
    const Vector e2 = row_dots(p, p);
    const Eigen::RowVector3d of_anchors(frobenius(e1, e1) + 2 * inner(e0.rowwise().sum(), e2),
                                        2 * inner(e1.rowwise().sum(), e2), double(e1.cols()) * inner(e2, e2));
    return terms + own.weight / 2 * of_anchors;
  };
  const MatrixD terms = parallel_sum(std::ssize(sites_), 1, higher_terms);
  return {value_, frobenius(gradient_, direction), terms(0), terms(1), terms(2)};
}

Matrix StressAt::precondition(const Matrix& x) const {
  // Row i's block is 4 Σⱼ (vᵢ − vⱼ)(vᵢ − vⱼ)ᵀ over rows and weighted anchors. Taken about the site's mean, that is a
  // matrix that all its rows share plus a multiple of uᵢuᵢᵀ, which the Sherman-Morrison formula inverts.
  Matrix y(x.rows(), x.cols());
  parallel_for(std::ssize(sites_), 1, [&](Index site, Index) {
    const Stress::Site& own = sites_[site];
    const Matrix& u = moments_[site].centred;
    Eigen::MatrixXf shared = moments_[site].scatter;
    if (own.weight > 0) {
      const Matrix anchors = own.anchors.rowwise() - (places_.row(own.first) - u.row(0));
      shared += own.weight * cross(anchors, anchors);
    }
    shared.diagonal().array() += 1e-5F * shared.trace() + 1e-12F;
    const Packed inverse = Packed::of(shared.llt().solve(Eigen::MatrixXf::Identity(u.cols(), u.cols())) / 4);
    const float lean = 4 * (float(own.rows) + own.weight * float(own.anchors.rows()));

    auto result = y.middleRows(own.first, own.rows);
    multiply(x.middleRows(own.first, own.rows), inverse, result);
    const Matrix solved = product(u, inverse);
    const Vector along_row = row_dots(u, result).array() / (1 / lean + row_dots(u, solved).array());
    result -= along_row.asDiagonal() * solved;
  });
  return y;
}

}  // namespace labelmesh::math
