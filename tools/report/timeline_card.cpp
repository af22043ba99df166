#include <map>

#include <fmt/format.h>

#include "tools/console/page.hpp"
#include "tools/report/html.hpp"
#include "tools/report/report.hpp"

namespace labelmesh::tools {
namespace {

/// A lane for the server, with the stages, and one for each client, with its replies and mishaps.
class Timeline {
 public:
  explicit Timeline(const messages::ClusterView& view)
      : view_(view),
        lanes_(lanes_of(view)),
        plot_({0, since_start(view.now), false, label}, {-double(lanes_.size()), 0}) {
    for (const auto& [name, y] : lanes_) {
      plot_.lane(y, html::escaped(name));
      plot_.path(plot_.step('M', 0, y) + "h1000", "var(--rule)", 1);
    }
    draw_stages();
    draw_replies();
    draw_notes();
  }

  std::string card() const {
    return html::card("Timeline",
                      plot_.markup("What each node did, over time", int(lanes_.size()) * lane_height(), "lanes") +
                          html::legend(keys_),
                      complete_ ? "" : "Replies are drawn for a sample of the rounds.", true);
  }

 private:
  static constexpr std::size_t max_replies = 20'000;

  static std::string label(double seconds) { return seconds == 0 ? "0" : brief_time(seconds); }

  static std::map<std::string, double> lanes_of(const messages::ClusterView& view) {
    std::map<std::string, double> lanes{{"server", -0.5}};
    for (const auto& client : view.clients) lanes.try_emplace(client.name, -0.5 - double(lanes.size()));
    return lanes;
  }

  int lane_height() const { return lanes_.size() > 12 ? 17 : 26; }
  double since_start(double time) const { return time - view_.job.began; }

  void explain(const std::string& key) {
    if (keys_.find(key) == std::string::npos) keys_ += key;
  }

  void draw_stages() {
    constexpr std::array<std::size_t, 5> shades{0, 4, 5, 10, 8};
    std::map<std::string, std::string> colours;
    for (const messages::StageView& stage : view_.stages) {
      const std::string colour =
          colours.try_emplace(stage.name, html::colour(shades.at(colours.size() % shades.size()))).first->second;
      plot_.box(since_start(stage.began), since_start(std::max(stage.began, stage.ended)), -0.8, -0.2, colour,
                html::escaped(stage.name));
      explain(html::key(colour, html::escaped(stage.name)));
    }
  }

  void draw_replies() {
    std::array<std::string, 4> paths;
    const std::size_t stride = 1 + view_.rounds.size() * view_.clients.size() / max_replies;
    complete_ = view_.job.n == 0 || (stride == 1 && view_.stride == 1);
    for (std::size_t place = 0; place < view_.rounds.size(); place += stride) {
      const messages::RoundView& round = view_.rounds[place];
      const double began = since_start(round.ended) - round.seconds;
      for (const messages::ReplyView& reply : round.replies) {
        const double y = lanes_.at(view_.clients[reply.client].name);
        const bool came = reply.kind != messages::ReplyView::Kind::missing;
        paths.at(std::size_t(reply.kind)) +=
            plot_.step('M', began, y) + plot_.step('L', began + (came ? reply.seconds : round.seconds), y) + "h.6";
      }
    }
    const auto draw = [&](messages::ReplyView::Kind kind, const char* colour, double share, const char* meaning) {
      const std::string& steps = paths.at(std::size_t(kind));
      plot_.path(steps, colour, share * lane_height());
      if (!steps.empty()) explain(html::key(colour, meaning));
    };
    using enum messages::ReplyView::Kind;
    draw(first, "var(--first)", 0.6, "among the first k");
    draw(late, "var(--late)", 0.3, "late");
    draw(missing, "var(--bad)", 0.12, "no reply, or away");
    draw(wrong, "var(--none)", 0.6, "wrong");
  }

  void draw_notes() {
    std::map<std::string, double> away_since;
    const auto draw_absence = [&](const std::string& node, double from, double to) {
      plot_.path(plot_.step('M', from, lanes_.at(node)) + plot_.step('L', to, lanes_.at(node)), "var(--bad)",
                 0.12 * lane_height());
      explain(html::key("var(--bad)", "no reply, or away"));
    };
    for (const messages::NoteView& note : view_.notes) {
      const double time = since_start(note.time);
      if (time < 0) continue;
      const std::string node = lanes_.contains(note.node) ? note.node : "server";
      if (note.kind == "down" || note.kind == "stalled") away_since.try_emplace(node, time);
      if (note.kind == "ready" || note.kind == "drained")
        if (const auto since = away_since.extract(node)) draw_absence(node, since.mapped(), time);
      if (note.kind != "restart" && note.kind != "command") continue;
      const bool restart = note.kind == "restart";
      plot_.text(time, lanes_.at(node) + (restart ? 0 : 0.4), restart ? "↻" : "▾", "mark", html::escaped(note.text));
      explain(restart ? "<span>↻ restart</span>" : "<span>▾ an operator's command</span>");
    }
    for (const auto& [node, since] : away_since) draw_absence(node, since, since_start(view_.now));
  }

  const messages::ClusterView& view_;
  std::map<std::string, double> lanes_;
  html::Plot plot_;
  std::string keys_;
  bool complete_ = true;
};

}  // namespace

std::string timeline_card(const messages::ClusterView& view) { return Timeline(view).card(); }

}  // namespace labelmesh::tools
