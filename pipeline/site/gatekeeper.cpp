#include "pipeline/site/gatekeeper.hpp"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "io/data/text.hpp"
#include "io/trust/site_key.hpp"

namespace labelmesh::pipeline {

messages::JobTerms terms_of(const config::Cluster& cluster, std::string kind, std::string started_by) {
  messages::JobTerms terms{io::random_number(), std::move(kind), std::move(started_by)};
  const bool trains = terms.kind == "train";
  for (const config::Client& client : cluster.clients)
    if (client.is_site() || !trains) (client.is_site() ? terms.sites : terms.workers).push_back(client.name);
  for (const config::Setting& setting : cluster.settings)
    for (const auto* table :
         {"job.", "data.", "privacy.", "completion.", "graph.", "propagation.", "coding.", "train."})
      if (setting.key.starts_with(table) && (trains || !setting.key.starts_with("train.")))
        terms.settings.push_back(setting);
  return terms;
}

Gatekeeper::Gatekeeper(const config::Cluster& cluster, const config::Client& site, bool started_by_hand,
                       io::AuditLog& audit, const messages::JobTerms& terms)
    : cluster_(cluster),
      site_(site),
      audit_(audit),
      consent_(cluster, site),
      request_{terms.kind, terms.started_by, io::Exposure::of(cluster, site)} {
  io::Json settings = io::Json::object();
  for (const auto& [key, value] : terms.settings) settings[key] = value;
  for (const auto& [key, value] : terms_of(cluster, terms.kind, "").settings)
    if (key.starts_with("data.") || key.starts_with("privacy.")) settings[key] = value;
  settings["client.min_group"] = std::to_string(cluster.min_group(site));
  audit.begin_job(terms.job, {{"kind", terms.kind},
                              {"started_by", terms.started_by},
                              {"sites", terms.sites},
                              {"workers", terms.workers},
                              {"settings", settings}});
  policy_ = config::load_policy(cluster, site.name);
  request_.exposure.sites = terms.sites;
  std::erase(request_.exposure.sites, site.name);
  request_.exposure.workers = terms.workers;
  require_policy(terms);
  if (const auto difference = config::first_difference(terms.settings, cluster.settings, site.name))
    refuse(*difference);
  if (started_by_hand) find_changes();
  if (request_.changes.empty() || policy_.approve_releases) return;
  consent_.ask(request_);
  spdlog::warn("to agree to this job, run: {}", approve_command());
  refuse(fmt::format("{}, and its steward has not agreed to that; they can with `labelmesh approve`",
                     fmt::join(request_.changes, ", ")));
}

void Gatekeeper::require_policy(const messages::JobTerms& terms) const {
  const auto forbid = [&](const std::string& what) {
    refuse(fmt::format("its policy {}; change the job, or ask the site's steward", what));
  };
  if (std::ranges::count(policy_.jobs, terms.kind) == 0) forbid("does not allow " + io::quote(terms.kind));
  if (cluster_.min_group(site_) < policy_.min_group)
    refuse(
        fmt::format("its policy asks for groups of at least {0}, not {1}; add min_group = {0} to its [[client]] table",
                    policy_.min_group, cluster_.min_group(site_)));
  if (terms.kind == "train" && request_.exposure.gradients_of_rows && policy_.min_group > 1)
    forbid(R"(asks for groups, and privacy.gradients is "rows")");
  if (!policy_.participants) return;
  for (const auto* names : {&request_.exposure.sites, &request_.exposure.workers})
    for (const std::string& name : *names)
      if (std::ranges::count(*policy_.participants, name) == 0)
        forbid("does not let " + io::quote(name) + " take part");
}

void Gatekeeper::find_changes() {
  // Those who first start a site have read its cluster file.
  if (!consent_.agreed()) consent_.agree_to(io::Exposure::of(cluster_, site_));
  io::Exposure agreed = consent_.agreed().value();
  if (policy_.participants) agreed.sites = *policy_.participants;
  request_.changes = request_.exposure.beyond(agreed);

  // A setting that has been made stricter is not loosened again unasked. Whoever has left may come back.
  io::Exposure stricter = request_.exposure;
  stricter.sites = agreed.sites;
  stricter.workers = agreed.workers;
  if (request_.changes.empty() && !agreed.beyond(stricter).empty()) consent_.agree_to(stricter);
}

void Gatekeeper::clear(const io::SiteRelease& made, const Wait& wait) {
  request_.release = io::hash_of(*made.release);
  request_.holds = describe(made);
  audit_.set_release(request_.release, request_.holds);
  if (!policy_.approve_releases) return;
  if (!consent_.has_approved(request_)) {
    consent_.ask(request_);
    audit_.add("awaiting", {{"release", request_.release}});
    spdlog::warn("the job waits until this site's steward runs: {}", approve_command());
    while (consent_.pending())
      if (!wait()) throw Refusal("its steward has not approved the release yet; they can with `labelmesh approve`");
    if (!consent_.has_approved(request_)) refuse("its steward has declined the release");
  }
  audit_.add("approved", {{"release", request_.release}});
}

void Gatekeeper::refuse(const std::string& reason) const {
  audit_.add("refused", {{"reason", reason}});
  throw Refusal("{}", reason);
}

std::string Gatekeeper::approve_command() const {
  return fmt::format("labelmesh approve {} {}", cluster_.file.string(), site_.name);
}

}  // namespace labelmesh::pipeline
