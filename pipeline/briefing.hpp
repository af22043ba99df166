#pragma once

#include "pipeline/stages.hpp"

namespace labelmesh::pipeline {

/// Gives the sites what they need to answer for their rows, and gives it again to one that has restarted.
class Briefing {
 public:
  /// Refers to the job and the outcome.
  Briefing(JobContext& job, const Outcome& outcome, messages::LabelFigures labels,
           std::vector<messages::SealedExamples> examples);

  /// Puts a request to every site that needs the brief to answer it.
  template <class Request>
  auto ask_sites(const Request& request) {
    auto replies = job_.ask_sites(request);
    for (std::size_t site = 0; site < replies.size(); ++site)
      while (!replies[site].briefed) {
        const auto name = std::span(job_.sites).subspan(site, 1);
        job_.ask(name, [&](std::size_t) { return brief(site); });
        replies[site] = job_.ask(name, [&](std::size_t) { return request; }).front();
      }
    return replies;
  }

 private:
  messages::Brief brief(std::size_t site) const;

  JobContext& job_;
  const Outcome& outcome_;
  messages::LabelFigures labels_;
  std::vector<messages::SealedExamples> examples_;
  std::vector<io::SiteResult> groups_;
  std::optional<messages::ScoredMeans> all_means_;  ///< if sites may see them
};

}  // namespace labelmesh::pipeline
