#include "io/archive.hpp"

#include <cmath>

#include "tests/support/checks.hpp"

namespace labelmesh::io {
BOOST_AUTO_TEST_SUITE(packing)

struct Empty {};
struct Parcel {
  bool flag = false;
  std::vector<std::string> names;
  Matrix numbers;
  VectorD column;
  math::SparseMatrix sparse;
  std::variant<Empty, std::int64_t> choice;
};

Parcel parcel() {
  return {true, {"a", ""}, Matrix{{INFINITY, NAN}, {1e-42F, -0.0F}}, VectorD::Ones(3), {{0, 1}, {{7, 0.5F}}}, 9};
}

BOOST_AUTO_TEST_CASE(every_bit_comes_back) {
  const auto back = unpack<Parcel>(pack(parcel()));
  BOOST_TEST(std::isinf(back.numbers(0, 0)));
  BOOST_TEST(std::isnan(back.numbers(0, 1)));
  BOOST_TEST(back.sparse.row(0)[0].column == 7);
  BOOST_TEST(std::get<1>(back.choice) == 9);
  BOOST_TEST(pack(back) == pack(parcel()));
}

BOOST_AUTO_TEST_CASE(cut_or_padded_bytes_are_refused) {
  auto bytes = pack(parcel());
  for (std::size_t size = 0; size < bytes.size(); ++size)
    BOOST_CHECK_THROW(unpack<Parcel>(ByteView(bytes).first(size)), Malformed);
  bytes.push_back(0);
  BOOST_CHECK_THROW(unpack<Parcel>(bytes), Malformed);
}

BOOST_AUTO_TEST_CASE(a_count_is_checked_before_memory_is_taken) {
  BOOST_CHECK_THROW(unpack<std::vector<double>>(pack(UINT64_MAX / 8)), Malformed);
  BOOST_CHECK_THROW(unpack<Matrix>(pack(std::array<std::uint64_t, 2>{INT32_MAX, INT32_MAX})), Malformed);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::io
