#include "actors/client/site.hpp"

#include <spdlog/spdlog.h>

#include "actors/client/locate.hpp"
#include "actors/node.hpp"
#include "io/archive.hpp"
#include "io/files.hpp"
#include "math/completion/anchors.hpp"

namespace labelmesh::actors {
namespace {

using Step = Agreement::Step;

template <class T>
T unseal(const io::SiteKey& key, io::ByteView sealed) {
  const auto plain = key.open(sealed);
  if (!plain) throw InputError("the sites hold different site keys; give each of them the same site.key");
  return io::unpack<T>(*plain);
}

}  // namespace

Site::Site(const config::Cluster& cluster, const config::Client& client, io::SiteKey key)
    : cluster_(cluster), client_(client), key_(key), data_(client, cluster) {
  if (!cluster.completion.references.empty()) distances_.emplace(data_, client, cluster);
  fingerprint_ = key_.tag(distances_ ? distances_->fingerprint(data_.fingerprint()) : data_.fingerprint());
  io::require_writable(cluster.job.output / client.name);
}

Agreement Site::open(const messages::Pact& pact) const {
  return pact.sealed.empty() ? Agreement() : unseal<Agreement>(key_, pact.sealed);
}

const math::Features& Site::features(const Agreement& agreement) {
  if (io::Bytes schema = io::pack(agreement.schema); !features_ || schema != features_for_) {
    features_ = data_.features(agreement.schema);
    features_for_ = std::move(schema);
  }
  return *features_;
}

Matrix Site::draw_sample(const Agreement& agreement) {
  return math::sample_rows(features(agreement), agreement.sample_share, cluster_.job.seed);
}

std::uint64_t Site::references_mark() const { return io::checksum(io::pack(distances_->references.distances)); }

messages::Contribution Site::answer(const messages::Contribute& request) {
  const Agreement agreement = open(request.pact);
  messages::Contribution contribution{fingerprint_, data_.rows()};
  if (distances_) {
    contribution.sealed = key_.seal(io::pack(references_mark()));
  } else if (agreement.step == Step::columns) {
    contribution.sealed = key_.seal(io::pack(data_.survey()));
  } else if (agreement.step == Step::scaling) {
    sample_ = draw_sample(agreement);
    sample_for_.clear();
    const auto options = io::scaling_options(agreement.schema, cluster_.data);
    contribution.sum = key_.mask(math::column_totals(sample_, options), io::any_magnitude);
  } else {
    if (io::Bytes scaling = io::pack(agreement.scaling); scaling != sample_for_) {
      if (sample_.size() == 0 || !sample_for_.empty()) sample_ = draw_sample(agreement);
      agreement.scaling.apply(sample_);
      sample_for_ = std::move(scaling);
    }
    contribution.sum = key_.mask(math::covariance_product(sample_, agreement.basis), covariance_format);
  }
  return contribution;
}

messages::Pact Site::answer(const messages::Conclude& request) const {
  Agreement agreement = open(request.pact);
  if (distances_) {
    for (const io::Bytes& sealed : request.sealed)
      if (unseal<std::uint64_t>(key_, sealed) != references_mark())
        throw InputError("the sites' copies of {} differ; give all of them the same file", distances_->references.file);
    agreement.settle_references(distances_->references.distances, cluster_);
  } else if (agreement.step == Step::columns) {
    std::vector<io::Survey> surveys;
    for (const io::Bytes& sealed : request.sealed) surveys.push_back(unseal<io::Survey>(key_, sealed));
    agreement.for_curve = request.for_curve;
    agreement.settle_columns(surveys, cluster_);
    for (const std::string& note : agreement.schema.notes) log_privately(false, "note: " + note);
  } else {
    if (std::ssize(request.total.nonces) != agreement.sites)
      throw std::runtime_error("a total lacks the part of a site; list the same sites in every cluster file");
    agreement.settle(key_.unmask(request.total), cluster_);
  }
  return {key_.seal(io::pack(agreement)), agreement.step == Step::complete};
}

messages::Positions Site::answer(const messages::Locate& request) {
  const Agreement agreement = open(request.pact);
  // An earlier basis is one that the server could compute too, and would show it features.
  if (agreement.step != Step::complete || agreement.for_curve)
    throw std::runtime_error(
        "the server asked for coordinates before the anchors were agreed; check that it runs an unchanged labelmesh");
  sample_.resize(0, 0);
  sample_for_.clear();
  messages::Positions positions = distances_ ? locate(*distances_, agreement, cluster_.completion)
                                             : locate(features(agreement), agreement, cluster_.completion);
  if (!cluster_.completion.anchors)
    forget_anchors(positions, io::checksum(io::as_bytes(client_.name), cluster_.job.seed));
  positions.labels = data_.labels();
  return positions;
}

messages::RankCurve Site::answer(const messages::MeasureRanks& request) {
  const Agreement agreement = open(request.pact);
  if (agreement.step != Step::complete)
    throw std::runtime_error(
        "the server asked for ranks before the axes were agreed; check that it runs an unchanged labelmesh");
  if (distances_) return {{}, agreement.basis.cols()};
  // Other rows than those that the axes were taken from.
  Matrix rows =
      math::sample_rows(features(agreement), std::min(1.0, 3000 / double(data_.rows())), cluster_.job.seed + 1);
  agreement.scaling.apply(rows);
  return {math::rank_curve(rows, agreement.basis, cluster_.graph.neighbours), agreement.chosen_rank};
}

messages::Done Site::answer(const messages::Deliver& request) const {
  const auto folder = cluster_.job.output / client_.name;
  io::write_site_result(folder, data_, request.result);
  spdlog::info("wrote {}", (folder / "labels.csv").string());
  return {};
}

messages::Reply run_errand(Site* site, const messages::Errand& errand) {
  const auto answer = [&](const auto& request) -> messages::Reply {
    if constexpr (requires { site->answer(request); }) {
      if (site && errand.fingerprint != 0 && errand.fingerprint != site->fingerprint())
        return messages::Failure{false, "its files have changed during the job; run it again"};
      if (site) return site->answer(request);
    }
    return messages::Failure{true, "it has no data in its own cluster file; use the same file on all hosts"};
  };
  if (const auto* echo = std::get_if<messages::Echo>(&errand.request)) return *echo;
  try {
    return std::visit(answer, errand.request);
  } catch (const InputError& error) {
    log_privately(true, error.what());
    return messages::Failure{true, "the input cannot be used; its own log says why"};
  } catch (const std::bad_alloc&) {
    return messages::Failure{false, "it has run out of memory; give its host more"};
  } catch (const std::exception& error) {
    return messages::Failure{false, error.what()};
  }
}

}  // namespace labelmesh::actors
