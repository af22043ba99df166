#include "pipeline/site/site.hpp"

#include "io/files.hpp"
#include "pipeline/private_log.hpp"

namespace labelmesh::pipeline {
namespace {

constexpr io::FixedPoint totals_format{-2, 1};

void note_homeless_answers(const io::SiteData& data) {
  if (const Index count = data.answers().homeless; count > 0)
    log_privately(false, fmt::format("note: {} of the answers are for rows that {} no longer holds, and are left out",
                                     count, data.file_name()));
}

io::SiteRelease release_for_job(const io::SiteData& data, const config::Client& client,
                                const config::Cluster& cluster) {
  io::require_writable(cluster.job.output / client.name);
  for (const std::string& note : data.notes()) log_privately(false, "note: " + note);
  note_homeless_answers(data);
  io::SiteRelease made = io::make_release(data, client, cluster);
  if (!made.release->of_rows) log_privately(false, describe(made));
  return made;
}

}  // namespace

Site::Site(const config::Cluster& cluster, const config::Client& client, io::SiteKey key)
    : cluster_(cluster),
      client_(client),
      key_(key),
      results_key_(key.for_results()),
      sites_(cluster.site_names().size()),
      data_(client, cluster),
      distances_(cluster.completion.references.empty() ? nullptr
                                                       : std::make_unique<io::SiteDistances>(data_, client, cluster)),
      made_(release_for_job(data_, client, cluster)),
      contributor_(std::in_place, cluster, client.name, key, made_.release, distances_.get()),
      labeller_(cluster, client.name, data_, made_) {}

void Site::relabel() {
  data_.read_labels_again(client_, cluster_);
  note_homeless_answers(data_);
  io::relabel(made_, data_, cluster_.data);
  contributor_.emplace(cluster_, client_.name, key_, made_.release, distances_.get());
}

void Site::begin_job(std::size_t sites) {
  sites_ = sites;
  labeller_.forget_scores();
}

messages::Positions Site::answer(const messages::Locate& request) {
  messages::Positions positions = contributor_->answer(request);
  // Rows that do not fit the agreed columns must end the job now, not when other sites have written their labels.
  labeller_.expect(contributor_->open(request.state));
  if (made_.release->of_rows && !request.labels_only) labeller_.take_points(positions.coordinates);
  return positions;
}

messages::Done Site::answer(const messages::Brief& request) {
  std::vector<LabelledMeans> examples;
  examples.reserve(request.examples.size());
  for (const messages::SealedExamples& sealed : request.examples) examples.push_back(contributor_->open(sealed));
  labeller_.expect(contributor_->open(request.state));
  labeller_.study(request, examples);
  return {};
}

messages::Assessment Site::answer(const messages::Assess& request) const {
  if (!labeller_.has_studied()) return {};
  return {true, results_key_.mask(labeller_.assess(request).packed(), totals_format)};
}

messages::Unmasked Site::answer(const messages::Unmask& request) const {
  auto nonces = request.totals.nonces;
  std::ranges::sort(nonces);
  if (nonces.size() != sites_ || std::ranges::adjacent_find(nonces) != nonces.end())
    throw std::runtime_error("a total lacks the part of a site; list the same sites in every cluster file");
  return {results_key_.unmask(request.totals)};
}

messages::Delivered Site::answer(const messages::Deliver& request) {
  if (!labeller_.has_studied()) return {};
  return {true, labeller_.deliver(request)};
}

void Site::work_ahead() noexcept {
  try {
    labeller_.connect_rows();
  } catch (const std::exception&) {
    // Delivery tries again, and reports it.
  }
}

messages::Failure current_failure() try { throw; } catch (const InputError& error) {
  log_privately(true, error.what());
  return {true, error.for_others()};
} catch (const std::bad_alloc&) {
  return {false, "it has run out of memory; give its host more"};
} catch (const std::exception& error) {
  return {false, error.what()};
}

messages::Reply run_request(Site* site, const messages::Request& request) {
  const auto answer = [&](const auto& body) -> messages::Reply {
    if constexpr (requires { site->answer(body); }) {
      if (site && request.fingerprint != 0 && request.fingerprint != site->fingerprint())
        return messages::Failure{false, "its files have changed during the job; run it again"};
      if (site) return site->answer(body);
    }
    return messages::Failure{true, "it has no data in its own cluster file; use the same file on all hosts"};
  };
  if (const auto* echo = std::get_if<messages::Echo>(&request.body)) return *echo;
  try {
    return std::visit(answer, request.body);
  } catch (const InputError& error) {
    // A conclusion is drawn from the releases alone, so its reason shows no row.
    if (std::holds_alternative<messages::Conclude>(request.body)) return messages::Failure{true, error.what(), true};
    return current_failure();
  } catch (const std::exception&) {
    return current_failure();
  }
}

}  // namespace labelmesh::pipeline
