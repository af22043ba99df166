#pragma once

#include <deque>
#include <map>

#include "pipeline/job.hpp"
#include "pipeline/site/site.hpp"

namespace labelmesh::pipeline {

/// All of a cluster's sites in this process and thread, with no actors and no code. It reads every site's files.
class InProcessExecutor : public Executor {
 public:
  InProcessExecutor(const config::Cluster& cluster, const io::SiteKey& key);

  void proceed() override {}
  std::uint64_t ask(const std::string& client, messages::Request request, bool essential) override;
  std::optional<Answered> next_answer(Seconds timeout) override;
  void withdraw(std::uint64_t) override {}
  Searchers searchers() override { return {}; }
  void encode(messages::Encode operation) override;
  messages::Round multiply(Index round, const Matrix& x) override;

 private:
  std::map<std::string, Site> sites_;
  std::deque<Answered> answers_;
  std::uint64_t tickets_ = 0;
  std::shared_ptr<const math::Encodable> source_;
  std::optional<math::Share> whole_;
};

/// Runs the cluster's job that way, for trials: the baselines of pooled rows and of a site alone.
Summary run_in_process(const config::Cluster& cluster);

}  // namespace labelmesh::pipeline
