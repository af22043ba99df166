#include "math/coding/code.hpp"
#include "math/coding/decoding.hpp"
#include "math/coding/verifier.hpp"
#include "math/columns.hpp"
#include "math/narrow.hpp"
#include "tests/math/core/graphs.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::math {
BOOST_AUTO_TEST_SUITE(coding)

/// What each holder would send back.
std::vector<Matrix> products_of(const Encodable& source, const Layout& layout, const Matrix& x) {
  std::vector<Matrix> products;
  for (int holder = 0; holder < layout.holders; ++holder) {
    const ShareMaker maker = source.encode(layout.bands(holder));
    Share share(layout.share_rows(holder), std::ssize(maker.touched));
    for (const auto& piece : maker.pieces) share.add(piece());
    products.push_back(*share.multiply(gather_compact(compact(x), maker.touched), false));
  }
  return products;
}

/// Calls `visit` with each way to mark k of n.
template <class Visit>
void for_each_subset(Index n, Index k, Visit&& visit) {
  std::vector<int> marks(n);
  std::fill(marks.end() - k, marks.end(), 1);
  do visit(std::vector<bool>(marks.begin(), marks.end()));
  while (std::next_permutation(marks.begin(), marks.end()));
}

BOOST_AUTO_TEST_CASE(every_k_subset_decodes_in_any_order_and_no_smaller_one_does) {
  test::check_property(
      [](std::uint64_t seed) {
        Random random(seed);
        const Index n = 1 + random() % 9;
        const Index k = 1 + random() % n;
        std::vector<double> speeds(n, 1);
        if (random() % 2 == 0)
          for (double& speed : speeds) speed = std::exp2(-double(random() % 3));
        const auto graph = random_graph(2 + random() % 90, random() % 2 == 0, random);
        Matrix x = gaussian(graph->size(), 1 + random() % 20, random);
        if (random() % 2 == 0) round_to_narrow(x);
        const Layout layout = make_layout(graph->size(), speeds, k, mds_generator);
        const auto products = products_of(*graph, layout, x);
        const Matrix expected = graph->apply(x);

        for_each_subset(n, k, [&](const std::vector<bool>& present) {
          std::vector<int> order;
          for (int holder = 0; holder < n; ++holder)
            if (present[holder]) order.push_back(holder);
          std::shuffle(order.begin(), order.end(), random);
          Decoding decoding(layout);
          for (const int holder : order) RC_ASSERT(decoding.add(holder, products[holder]) == (holder == order.back()));
          RC_ASSERT((decoding.decode() - expected).norm() <= 1e-4 * expected.norm());
        });
      },
      60);
}

BOOST_AUTO_TEST_CASE(any_28_of_32_decode_with_at_most_five_blocks_a_share) {
  const Layout layout = make_layout(28, std::vector<double>(32, 1), 28, mds_generator);
  BOOST_TEST((layout.stripes[0].generator.array() != 0).rowwise().count().maxCoeff() <= 5);
  int failures = 0;
  for_each_subset(32, 28, [&](const std::vector<bool>& present) { failures += !layout.decodes(present); });
  BOOST_TEST(failures == 0);
}

BOOST_AUTO_TEST_CASE(replication_needs_a_copy_of_each_block) {
  const Layout layout = make_layout(10, std::vector<double>(5, 1), 2, replication_generator);
  BOOST_TEST(layout.decodes({true, false, false, true, false}));
  BOOST_TEST(!layout.decodes({true, false, true, false, true}));
}

BOOST_AUTO_TEST_CASE(a_holder_of_half_the_speed_gets_half_the_rows) {
  const Layout layout = make_layout(7000, {1, 1, 0.5, 1, 1}, 4, mds_generator);
  BOOST_TEST(layout.share_rows(2) == 1000);
  BOOST_TEST(layout.share_rows(0) == 2000);
}

BOOST_AUTO_TEST_CASE(right_products_pass_the_check_and_spoilt_ones_do_not) {
  test::check_property(
      [](std::uint64_t seed) {
        Random random(seed);
        const auto graph = random_graph(100 + random() % 300, random() % 2 == 0, random);
        const Layout layout = make_layout(graph->size(), {1, 0.5, 1, 1, 1}, 2 + random() % 4, mds_generator);
        const Matrix x = gaussian(graph->size(), 3, random);
        const Verifier verifier(*graph, layout, random);
        const auto expected = verifier.expect(x);
        const auto products = products_of(*graph, layout, x);
        for (int holder = 0; holder < 5; ++holder) {
          RC_ASSERT(verifier.accepts(expected, holder, products[holder]));
          RC_ASSERT(!verifier.accepts(expected, holder, products[holder].topRows(3)));
          for (const float error : {NAN, INFINITY, 0.3F * products[holder].cwiseAbs().maxCoeff()}) {
            Matrix spoilt = products[holder];
            spoilt(random() % spoilt.rows(), 1) += error;
            RC_ASSERT(!verifier.accepts(expected, holder, spoilt));
          }
        }
      },
      20);
}

BOOST_AUTO_TEST_CASE(a_piece_that_does_not_fit_is_refused) {
  Share share(2, 3);
  BOOST_CHECK_THROW(share.add(Tile{1, 0, Matrix::Ones(2, 3)}), std::invalid_argument);
  BOOST_CHECK_THROW(share.add(SparseRows{0, {{0, 1}, {{3, 1}}}}), std::invalid_argument);
  BOOST_CHECK_THROW(share.add(SparseRows{0, {{0, 2}, {{0, 1}}}}), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(a_matrix_goes_narrow_only_if_that_loses_nothing) {
  Random random(1);
  const Matrix exact = gaussian(5, 3, random);
  Matrix rounded = exact;
  round_to_narrow(rounded);
  BOOST_TEST(rounded.isApprox(exact, 4e-3F));
  BOOST_TEST(std::holds_alternative<NarrowMatrix>(compact(rounded)));
  for (const Matrix& each : {exact, rounded}) BOOST_TEST((widen(compact(each)) == each));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::math
