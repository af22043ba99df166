#include "io/trust/site_key.hpp"

#include "tests/support/checks.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(site_key)

BOOST_AUTO_TEST_CASE(a_sealed_note_opens_only_unchanged_and_under_its_key) {
  const auto key = io::SiteKey::generate();
  const auto note = io::as_bytes("age, weight, diagnosis");
  io::Bytes sealed = key.seal(note);
  BOOST_TEST(io::as_text(io::SiteKey::from_text(key.text(), "").open(sealed).value()) == io::as_text(note));
  BOOST_TEST(io::as_text(sealed).find("weight") == std::string::npos);
  BOOST_TEST((sealed != key.seal(note)));
  BOOST_TEST(!io::SiteKey::generate().open(sealed));
  BOOST_TEST(!key.open({}));
  for (auto& byte : sealed) {
    byte ^= 1;
    BOOST_TEST(!key.open(sealed));
    byte ^= 1;
  }
}

BOOST_AUTO_TEST_CASE(masked_parts_add_up_to_the_total_at_any_magnitude) {
  const auto key = io::SiteKey::generate();
  check_property(
      [&] {
        const int exponent = *rc::gen::resize(100, rc::gen::inRange(-200, 200));
        io::MaskedSum sum;
        double total = 0;
        for (const int digits : *rc::gen::nonEmpty<std::vector<int>>()) {
          sum += key.mask(MatrixD::Constant(1, 2, std::ldexp(digits, exponent)), io::any_magnitude);
          total += std::ldexp(digits, exponent);
        }
        RC_ASSERT(key.unmask(sum)(0, 1) == total);
      },
      40);
}

BOOST_AUTO_TEST_CASE(masks_are_fresh_and_hide_even_zeros) {
  const auto key = io::SiteKey::generate();
  const io::MaskedSum first = key.mask(MatrixD::Zero(50, 20), {});
  const io::MaskedSum second = key.mask(MatrixD::Zero(50, 20), {});
  int differing_bits = 0;
  for (std::size_t i = 0; i < 1000; ++i) differing_bits += std::popcount(first.words.at(i) ^ second.words.at(i));
  BOOST_TEST(std::abs(differing_bits - 32'000) < 1000);
  BOOST_TEST(io::SiteKey::generate().unmask(first).cwiseAbs().minCoeff() > 0);
}

BOOST_AUTO_TEST_CASE(sums_that_do_not_fit_are_refused) {
  const auto key = io::SiteKey::generate();
  io::MaskedSum sum = key.mask(MatrixD::Ones(2, 3), {});
  BOOST_CHECK_THROW(sum += key.mask(MatrixD::Ones(3, 2), {}), std::invalid_argument);
  BOOST_CHECK_THROW(key.mask(MatrixD::Constant(1, 1, 1e30), {}), std::overflow_error);
  BOOST_CHECK_THROW(key.mask(MatrixD::Constant(1, 1, NAN), {}), std::overflow_error);
}

BOOST_AUTO_TEST_CASE(a_key_survives_line_ends_but_not_a_lost_digit) {
  const auto key = io::SiteKey::generate();
  const std::string bare = key.text().substr(0, key.text().size() - 1);
  BOOST_TEST(io::SiteKey::from_text(bare + "\r\n", "").tag(1) == key.tag(1));
  BOOST_TEST(io::SiteKey::generate().tag(1) != key.tag(1));
  BOOST_TEST(contains(input_error([&] { io::SiteKey::from_text(bare.substr(0, bare.size() - 1), "ours.key"); }),
                      "ours.key is not a site key"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
