#pragma once

#include "config/section.hpp"
#include "io/events.hpp"
#include "messages/view.hpp"
#include "tools/report/row_digest.hpp"

namespace labelmesh::tools {

/// All of it is known to the server.
struct ReportSource {
  const io::Json& summary;
  const messages::ClusterView& view;
  const std::vector<config::Setting>& settings;
  const RowDigest* rows = nullptr;  ///< none after training
};

/// One page of HTML, which needs no script and no network.
std::string render_report(const ReportSource& source);

// Its parts, each some cards.
std::string label_cards(const io::Json& summary, const RowDigest& rows);
std::string confusion_card(const io::Json& summary, std::vector<std::size_t> listed_classes);
std::string learner_card(const io::Json& summary);
std::string site_card(const io::Json& summary);
std::string speed_cards(const io::Json& summary, const messages::ClusterView& view);
std::string timeline_card(const messages::ClusterView& view);

/// A recall or a precision of the summary, with its interval.
std::string rate_cell(const io::Json& rate);

}  // namespace labelmesh::tools
