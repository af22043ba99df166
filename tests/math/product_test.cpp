#include "math/kernels/product.hpp"

#include "math/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/instruction_sets.hpp"

namespace labelmesh::math {
BOOST_AUTO_TEST_SUITE(products)

BOOST_AUTO_TEST_CASE(dense_products_match_eigen_for_any_shape) {
  test::on_each_instruction_set([] {
    test::check_property(
        [](std::uint64_t seed) {
          Random random(seed);
          const Index rows = 1 + random() % 120;
          const Index depth = 1 + random() % 300;
          const Index columns = 1 + random() % 150;
          const Matrix a = gaussian(rows, depth, random);
          const Matrix b = gaussian(depth, columns, random);
          const Matrix expected = a * b;
          const auto is = [](const Matrix& found, const Matrix& wanted) {
            return (found - wanted).cwiseAbs().maxCoeff() < 1e-3;
          };
          RC_ASSERT(is(product(a, Packed::of(b)), expected));
          RC_ASSERT(is(product(a, Packed::of_transposed(Matrix(b.transpose()))), expected));

          Matrix wide = Matrix::Ones(rows, columns + 2);
          multiply_transposed(Matrix(a.transpose()), b, wide.middleCols(1, columns), Update::add);
          add_dot_products(a, Matrix(b.transpose()), wide.middleCols(1, columns));
          RC_ASSERT(is(wide.middleCols(1, columns), 2 * expected.array() + 1));
          RC_ASSERT(wide.col(0).isOnes() && wide.col(columns + 1).isOnes());
        },
        30);
  });
}

BOOST_AUTO_TEST_CASE(sparse_products_match_dense_ones) {
  test::on_each_instruction_set([] {
    test::check_property(
        [](std::uint64_t seed) {
          Random random(seed);
          Matrix b = gaussian(20, 1 + random() % 150, random);
          SparseMatrix sparse;
          Matrix dense = Matrix::Zero(9, 20);
          for (Index i = 0; i < dense.rows(); ++i, sparse.end_row())
            for (Index e = 0; e < i; ++e) {
              sparse.entries.push_back({RowId(random() % 20), float(e + 1)});
              dense(i, sparse.entries.back().column) += sparse.entries.back().value;
            }
          RC_ASSERT(product(sparse, b).isApprox(dense * b, 1e-5F));
          const Matrix differences = dense * b - dense.rowwise().sum().asDiagonal() * b.topRows(9);
          RC_ASSERT(weighted_differences(sparse, b).isApprox(differences, 1e-5F));

          round_to_narrow(b);
          NarrowMatrix padded = NarrowMatrix::Zero(20 + narrow_padding, b.cols());
          padded.topRows(20) = std::get<NarrowMatrix>(compact(b));
          Matrix found(9, b.cols());
          multiply_narrow(sparse, padded, found);
          RC_ASSERT(found.isApprox(dense * b, 1e-5F));
        },
        30);
  });
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::math
