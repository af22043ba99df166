#include "math/random.hpp"

#include <boost/random/normal_distribution.hpp>

namespace labelmesh::math {

Matrix gaussian(Index rows, Index columns, Random& random) {
  // Unlike the standard library's, Boost's distribution is the same on every host.
  boost::random::normal_distribution<float> normal;
  Matrix numbers(rows, columns);
  for (float& number : std::span(numbers.data(), numbers.size())) number = normal(random);
  return numbers;
}

std::vector<RowId> sample(Index size, Index count, Random& random) {
  std::vector<RowId> chosen;
  chosen.reserve(std::min(size, count));
  for (Index row = 0; row < size; ++row)
    if (static_cast<Index>(random() % (size - row)) < count - std::ssize(chosen)) chosen.push_back(row);
  return chosen;
}

}  // namespace labelmesh::math
