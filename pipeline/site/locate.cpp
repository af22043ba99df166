#include "pipeline/site/locate.hpp"

#include "math/completion/anchors.hpp"
#include "math/completion/references.hpp"

namespace labelmesh::pipeline {
namespace {

Matrix scaled_rows(const math::Features& features, const math::Scaling& scaling) {
  Matrix rows(features.rows(), features.columns());
  features.read(0, rows);
  scaling.apply(rows);
  return rows;
}

}  // namespace

messages::Positions locate(const math::Features& features, const Agreement& agreement,
                           const config::Completion& settings) {
  if (settings.exact && agreement.basis.size() == 0) return {scaled_rows(features, agreement.scaling)};
  messages::Positions positions{math::coordinates(features, agreement.scaling, agreement.basis)};
  if (settings.method == config::CompletionMethod::descent)
    positions.distances =
        math::measure(scaled_rows(features, agreement.scaling), agreement.basis, positions.coordinates);
  return positions;
}

messages::Positions locate(const io::SiteDistances& distances, const Agreement& agreement,
                           const config::Completion& settings) {
  const math::ReferenceFrame frame{agreement.scaling.centre, agreement.basis};
  Matrix to_anchors = (distances.to_references / agreement.unit).cwiseAbs2();
  messages::Positions positions{math::trilaterate(to_anchors, frame)};
  if (settings.method == config::CompletionMethod::descent)
    positions.distances = {math::squared_triangle(distances.own, agreement.unit), std::move(to_anchors),
                           math::trilaterate((distances.references.distances / agreement.unit).cwiseAbs2(), frame)};
  return positions;
}

void forget_anchors(messages::Positions& positions, std::uint64_t seed) {
  positions.distances = {std::move(positions.distances.own)};
  positions.coordinates =
      math::random_places(positions.distances.own, positions.coordinates.rows(), positions.coordinates.cols(), seed);
}

}  // namespace labelmesh::pipeline
