#include "pipeline/site/site.hpp"

#include "io/files.hpp"
#include "pipeline/private_log.hpp"

namespace labelmesh::pipeline {
namespace {

io::SiteRelease release_for_job(const io::SiteData& data, const config::Client& client,
                                const config::Cluster& cluster) {
  io::require_writable(cluster.job.output / client.name);
  io::SiteRelease made = io::make_release(data, client, cluster);
  if (!made.release->of_rows) log_privately(false, describe(made));
  return made;
}

}  // namespace

Site::Site(const config::Cluster& cluster, const config::Client& client, io::SiteKey key)
    : data_(client, cluster),
      distances_(cluster.completion.references.empty() ? nullptr
                                                       : std::make_unique<io::SiteDistances>(data_, client, cluster)),
      made_(release_for_job(data_, client, cluster)),
      contributor_(cluster, client.name, key, made_.release, distances_.get()),
      labeller_(cluster, cluster.job.output / client.name, data_, made_) {}

messages::Positions Site::answer(const messages::Locate& request) {
  messages::Positions positions = contributor_.answer(request);
  // Rows that do not fit the agreed columns must end the job now, not when other sites have written their labels.
  if (!made_.release->of_rows) labeller_.expect(contributor_.open(request.state));
  return positions;
}

messages::ResultCounts Site::answer(const messages::Deliver& request) {
  if (made_.release->of_rows) return labeller_.write(request.groups);
  labeller_.expect(contributor_.open(request.state));
  messages::ResultCounts counts = labeller_.write(labeller_.label_rows(request.groups, request.means));
  // A class that only unreleased rows have is not the server's to know.
  counts.by_class.resize(request.groups.class_names.size());
  return counts;
}

void Site::work_ahead() noexcept {
  try {
    labeller_.connect_rows();
  } catch (const std::exception&) {
    // Delivery tries again, and reports it.
  }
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
    log_privately(true, error.what());
    return messages::Failure{true, "the input cannot be used; its own log says why"};
  } catch (const std::bad_alloc&) {
    return messages::Failure{false, "it has run out of memory; give its host more"};
  } catch (const std::exception& error) {
    return messages::Failure{false, error.what()};
  }
}

}  // namespace labelmesh::pipeline
