#include "pipeline/rounds.hpp"
#include "pipeline/stages.hpp"

namespace labelmesh::pipeline {
namespace {

[[noreturn]] void refuse_positions(const std::string& site) {
  throw std::runtime_error(fmt::format(
      "site {} sent positions that do not fit the others'; install the same labelmesh and cluster file on all hosts",
      site));
}

bool is_sound(const math::Distances& distances, const Matrix& coordinates) {
  return std::ssize(distances.own) == math::triangle_start(coordinates.rows()) &&
         (distances.anchors.rows() == 0 ||
          (distances.anchors.cols() == coordinates.cols() && distances.to_anchors.rows() == coordinates.rows())) &&
         distances.to_anchors.cols() == distances.anchors.rows();
}

bool is_finite(const messages::Positions& positions) {
  const auto& [own, to_anchors, anchors] = positions.distances;
  return std::isfinite(positions.coordinates.squaredNorm()) && Vector::Map(own.data(), std::ssize(own)).allFinite() &&
         to_anchors.allFinite() && anchors.allFinite();
}

math::DescentSummary descend(JobContext& job, const math::Stress& stress, Matrix& points) {
  const CodedOperator products(job, stress.laplacian(), "completion");
  math::DescentOptions options{job.cluster.completion.max_rounds, job.cluster.completion.step};
  options.after_round = [&](const Matrix&, double misfit) { products.report(misfit); };
  const math::DescentSummary summary = math::descend(stress, products, options, points);
  if (summary.stop == math::DescentSummary::Stop::diverged)
    throw Unconverged(
        Status::diverged,
        fmt::format("the completion diverged in round {}; lower completion.step, or remove it", summary.rounds));
  return summary;
}

}  // namespace

// The later stages index by these numbers, so a site that sends nonsense must be caught here.
void require_sound_labels(const JobContext& job, std::size_t site, const io::SiteLabels& labels, Index groups) {
  const auto below = [](const auto& numbers, Index limit) {
    return std::ranges::all_of(numbers, [&](Index number) { return number < limit; });
  };
  if (labels.site_rows != groups || labels.rows.size() != labels.spellings.size() || !below(labels.rows, groups) ||
      !below(labels.spellings, std::ssize(labels.texts)) ||
      (job.cluster.job.task == config::Task::regression && labels.values.size() != labels.texts.size()))
    refuse_positions(job.sites[site]);
}

Index count_labels(const Completion& completion) {
  Index count = 0;
  for (const io::SiteLabels& site : completion.labels) count += std::ssize(site.rows);
  return count;
}

Completion complete(JobContext& job, const messages::SealedState& state) {
  auto all = job.ask_sites(messages::Locate{state});
  const Index rank = all.front().coordinates.cols();
  const bool by_descent = job.cluster.completion.method == config::CompletionMethod::descent;
  Index rows = 0;
  for (std::size_t site = 0; site < all.size(); ++site) {
    require_sound_labels(job, site, all[site].labels, all[site].coordinates.rows());
    if (rank == 0 || all[site].coordinates.cols() != rank ||
        (by_descent && !is_sound(all[site].distances, all[site].coordinates)))
      refuse_positions(job.sites[site]);
    if (!is_finite(all[site]))
      throw InputError("site {} has a row too far from all others to measure; look for a huge number in its data",
                       job.sites[site]);
    rows += all[site].coordinates.rows();
  }

  Completion completion{Matrix(rows, rank)};
  std::vector<math::Distances> distances;
  std::vector<Index> site_rows;
  Index first = 0;
  for (auto& positions : all) {
    const Matrix coordinates = std::move(positions.coordinates);
    completion.points.middleRows(first, coordinates.rows()) = coordinates;
    completion.labels.push_back(std::move(positions.labels));
    distances.push_back(std::move(positions.distances));
    first += site_rows.emplace_back(coordinates.rows());
  }
  if (by_descent) completion.descent = descend(job, math::Stress(std::move(distances), site_rows), completion.points);
  return completion;
}

void describe(JobContext& job, const Completion& completion) {
  job.summary.descent = completion.descent;
  if (!job.cluster.completion.anchors)
    job.summary.notes.emplace_back(
        "Without anchors, completion cannot relate the sites: distances between two sites' rows are arbitrary, and so "
        "are labels that came across them. Remove completion.anchors = false unless this run is a comparison.");
}

}  // namespace labelmesh::pipeline
