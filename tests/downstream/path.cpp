// Another project's use of the installed mathematics: labels ten points on a line from its two ends.
#include <iostream>

#include "math/graph/weights.hpp"
#include "math/propagation/solver.hpp"

int main() {
  using namespace labelmesh;
  const Matrix points = Vector::LinSpaced(10, 0, 9);
  const auto graph = math::sparse_graph(math::neighbour_weights(math::nearest_rows(points, points, 3).rightCols(2)));
  const math::Given given{{0, 9}, Matrix::Identity(2, 2)};
  const math::LabelledGraph labelled(*graph, given);
  const math::System system(labelled, math::harmonic(labelled));
  const Matrix scores = math::conjugate_gradients(system, *system.graph(), {}).scores;
  for (const auto& row : scores.rowwise()) std::cout << (row[0] > row[1] ? 'A' : 'B');
}
