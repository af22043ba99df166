#include "pipeline/site/contributor.hpp"

#include "io/archive.hpp"
#include "math/completion/anchors.hpp"
#include "pipeline/private_log.hpp"
#include "pipeline/site/locate.hpp"

namespace labelmesh::pipeline {
namespace {

using Step = Agreement::Step;

/// Of each site. More would hardly change the columns' weights.
constexpr Index labels_for_weights = 500;

struct Columns {
  io::Survey survey;
  io::Profile profile;
};

template <class T>
T unseal(const io::SiteKey& key, io::ByteView sealed) {
  const auto plain = key.open(sealed);
  if (!plain) throw InputError("the sites hold different site keys; give each of them the same site.key");
  return io::unpack<T>(*plain);
}

}  // namespace

Contributor::Contributor(const config::Cluster& cluster, std::string name, io::SiteKey key,
                         std::shared_ptr<const io::Release> release, const io::SiteDistances* distances)
    : cluster_(cluster),
      name_(std::move(name)),
      key_(key),
      release_(std::move(release)),
      distances_(distances),
      fingerprint_(key_.tag(distances ? distances->fingerprint(release_->fingerprint) : release_->fingerprint)) {}

std::uint64_t Contributor::means_fingerprint() const {
  const std::uint64_t of_means = io::checksum(io::pack(release_->accepted), release_->means_fingerprint);
  return key_.tag(distances_ ? distances_->fingerprint(of_means) : of_means);
}

Agreement Contributor::open(const messages::SealedState& state) const {
  return state.sealed.empty() ? Agreement() : unseal<Agreement>(key_, state.sealed);
}

LabelledMeans Contributor::open(const messages::SealedExamples& examples) const {
  return unseal<LabelledMeans>(key_, examples.sealed);
}

const math::Features& Contributor::features(const Agreement& agreement) {
  if (io::Bytes schema = io::pack(agreement.schema); !features_ || schema != features_for_) {
    features_ = release_->features(agreement.schema);
    features_for_ = std::move(schema);
  }
  return *features_;
}

Matrix Contributor::draw_sample(const Agreement& agreement) {
  return math::sample_rows(features(agreement), agreement.sample_share, cluster_.job.seed);
}

std::uint64_t Contributor::references_mark() const { return io::checksum(io::pack(distances_->references.distances)); }

messages::Contribution Contributor::answer(const messages::Contribute& request) {
  const Agreement agreement = open(request.state);
  messages::Contribution contribution{fingerprint_, release_->groups()};
  if (agreement.step == Step::columns) {
    contribution.sizes = release_->sizes;
    contribution.means_fingerprint = means_fingerprint();
  }
  contribution.of_rows = release_->of_rows;
  contribution.fully_labelled = release_->fully_labelled;
  if (distances_) {
    contribution.sealed = key_.seal(io::pack(references_mark()));
  } else if (agreement.step == Step::columns) {
    contribution.sealed = key_.seal(io::pack(Columns{release_->survey(), release_->profile()}));
  } else if (agreement.step == Step::scaling) {
    sample_ = draw_sample(agreement);
    sample_for_.clear();
    contribution.sum =
        key_.mask(io::scaling_totals(*release_, sample_, agreement.schema, cluster_.data), io::any_magnitude);
    if (agreement.weighs_columns(cluster_)) {
      const double share = double(labels_for_weights) / double(std::max<Index>(1, std::ssize(release_->labels.rows)));
      contribution.sealed = key_.seal(io::pack(labelled_means(
          name_, *release_, share, [&](auto groups) { return math::read_rows(features(agreement), groups); })));
    }
  } else {
    io::Bytes scaling = io::pack(agreement.scaling);
    std::ranges::copy(io::pack(agreement.column_weights), std::back_inserter(scaling));
    if (scaling != sample_for_) {
      if (sample_.size() == 0 || !sample_for_.empty()) sample_ = draw_sample(agreement);
      agreement.scaling.apply(sample_);
      if (agreement.column_weights.size() > 0) sample_ *= agreement.column_weights.asDiagonal();
      sample_for_ = std::move(scaling);
    }
    contribution.sum = key_.mask(math::covariance_product(sample_, agreement.next_basis(cluster_)), covariance_format);
  }
  return contribution;
}

messages::SealedState Contributor::answer(const messages::Conclude& request) const {
  Agreement agreement = open(request.state);
  if (distances_) {
    for (const io::Bytes& sealed : request.sealed)
      if (unseal<std::uint64_t>(key_, sealed) != references_mark())
        throw InputError("the sites' copies of {} differ; give all of them the same file", distances_->references.file);
    agreement.settle_references(distances_->references.distances, cluster_);
  } else if (agreement.step == Step::columns) {
    std::vector<io::Survey> surveys;
    std::vector<io::Profile> profiles;
    for (const io::Bytes& sealed : request.sealed) {
      auto [survey, profile] = unseal<Columns>(key_, sealed);
      surveys.push_back(std::move(survey));
      profiles.push_back(std::move(profile));
    }
    agreement.for_curve = request.for_curve;
    agreement.settle_columns(surveys, profiles, cluster_);
    for (const std::string& note : agreement.schema.notes) log_privately(false, "note: " + note);
  } else {
    if (std::ssize(request.total.nonces) != agreement.sites)
      throw std::runtime_error("a total lacks the part of a site; list the same sites in every cluster file");
    std::vector<LabelledMeans> labelled;
    for (const io::Bytes& sealed : request.sealed)
      if (!sealed.empty()) labelled.push_back(unseal<LabelledMeans>(key_, sealed));
    agreement.settle(key_.unmask(request.total), labelled, cluster_);
  }
  return {key_.seal(io::pack(agreement)), agreement.step == Step::complete, agreement.is_wide(),
          agreement.weighs_columns(cluster_)};
}

messages::Positions Contributor::answer(const messages::Locate& request) {
  const Agreement agreement = open(request.state);
  // An earlier basis is one that the server could compute too, and would show it features.
  if (agreement.step != Step::complete || agreement.for_curve)
    throw std::runtime_error(
        "the server asked for coordinates before the anchors were agreed; check that it runs an unchanged labelmesh");
  if (request.labels_only) return {.labels = release_->labels};
  sample_.resize(0, 0);
  sample_for_.clear();
  messages::Positions positions = distances_ ? locate(*distances_, agreement, cluster_.completion)
                                             : locate(features(agreement), agreement, cluster_.completion);
  if (!cluster_.completion.anchors) forget_anchors(positions, io::checksum(io::as_bytes(name_), cluster_.job.seed));
  positions.labels = release_->labels;
  return positions;
}

messages::SealedExamples Contributor::answer(const messages::ShareExamples& request) {
  const Agreement agreement = open(request.state);
  if (agreement.step != Step::complete || !cluster_.learns_from_columns())
    throw std::runtime_error(
        "the server asked for labelled groups, which this site's settings keep from other sites; use the same cluster "
        "file on all hosts");
  const auto inputs = [&](auto groups) { return agreement.frame().inputs(features(agreement), groups); };
  return {key_.seal(io::pack(labelled_means(name_, *release_, request.share, inputs)))};
}

messages::RankCurve Contributor::answer(const messages::MeasureRanks& request) {
  const Agreement agreement = open(request.state);
  if (agreement.step != Step::complete)
    throw std::runtime_error(
        "the server asked for ranks before the axes were agreed; check that it runs an unchanged labelmesh");
  if (distances_) return {{}, agreement.basis.cols()};
  // Other rows than those that the axes were taken from.
  Matrix rows =
      math::sample_rows(features(agreement), std::min(1.0, 3000 / double(release_->groups())), cluster_.job.seed + 1);
  agreement.scaling.apply(rows);
  return {math::rank_curve(rows, agreement.basis, cluster_.graph.neighbours), agreement.chosen_rank};
}

}  // namespace labelmesh::pipeline
