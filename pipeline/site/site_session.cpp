#include "pipeline/site/site_session.hpp"

namespace labelmesh::pipeline {
namespace {

std::vector<io::FileStamp> stamps_of(const std::vector<std::filesystem::path>& files) {
  return {files.begin(), files.end()};
}

bool any_changed(const std::vector<io::FileStamp>& stamps) {
  return std::ranges::any_of(stamps, &io::FileStamp::may_have_changed);
}

}  // namespace

SiteSession::SiteSession(config::Cluster cluster, std::string name, const io::Kit& kit, bool started_by_hand,
                         io::AuditLog& audit)
    : cluster_(std::move(cluster)),
      name_(std::move(name)),
      kit_(kit),
      started_by_hand_(started_by_hand),
      audit_(audit) {}

bool SiteSession::prepare() {
  try {
    read_what_has_changed();
  } catch (const std::exception&) {
    unusable_ = current_failure();
  }
  return !unusable_;
}

void SiteSession::begin(const messages::JobTerms& terms, const Gatekeeper::Wait& wait) {
  if (std::exchange(job_, terms.job) == terms.job) return;
  try {
    if (started_by_hand_) follow_cluster_file();
    Gatekeeper gatekeeper(cluster_, cluster_.client(name_), started_by_hand_, audit_, terms);
    // The log has had that error already.
    failure_ = std::exchange(unusable_, std::nullopt);
    if (failure_ && !rows_have_changed() && !any_changed(label_files_)) return;
    read_what_has_changed();
    site_->begin_job(terms.sites.size());
    gatekeeper.clear(site_->release(), wait);
    failure_.reset();
  } catch (const std::exception&) {
    failure_ = current_failure();
  }
}

messages::Reply SiteSession::answer(const messages::Request& request) {
  return failure_ ? *failure_ : run_request(site_.get(), request);
}

void SiteSession::follow_cluster_file() {
  config::Cluster today = config::load_cluster(cluster_.file);
  if (today.settings == cluster_.settings) return;
  site_.reset();
  unusable_.reset();
  cluster_ = std::move(today);
}

bool SiteSession::rows_have_changed() const { return any_changed(row_files_) || groups_file_->has_changed(); }

void SiteSession::read_what_has_changed() {
  const config::Client& client = cluster_.client(name_);
  // Whatever throws leaves no site behind.
  std::unique_ptr<Site> site = std::move(site_);
  if (site && rows_have_changed()) site.reset();
  const bool relabelled = any_changed(label_files_);
  label_files_ = stamps_of({client.labels, cluster_.answers_file(client)});
  if (!site) {
    std::vector<std::filesystem::path> files = config::policy_files(cluster_, name_);
    files.insert(files.end(), {client.data, client.distances, client.site_key, cluster_.completion.references});
    row_files_ = stamps_of(files);
    groups_file_.emplace(cluster_.groups_file(client));
    site = std::make_unique<Site>(cluster_, client, io::SiteKey::of(client, kit_));
    groups_file_.emplace(cluster_.groups_file(client));
  } else if (relabelled) {
    site->relabel();
  }
  site_ = std::move(site);
}

}  // namespace labelmesh::pipeline
