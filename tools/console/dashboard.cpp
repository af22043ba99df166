#include "tools/console/dashboard.hpp"

#include <numeric>

#include <fmt/format.h>

#include "tools/console/looks.hpp"
#include "tools/console/round_times.hpp"

namespace labelmesh::tools {
namespace {

constexpr std::array bar_glyphs{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

/// Places values on a logarithmic scale, or on a linear one if not all are positive.
class BarScale {
 public:
  void include(double value) {
    if (!std::isfinite(value)) return;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }
  double low() const { return low_; }
  double high() const { return high_; }

  /// From 1 to `steps`; 0 for no number.
  int height(double value, int steps) const {
    if (!std::isfinite(value)) return 0;
    if (low_ >= high_) return 1;
    const double way = low_ > 0 ? std::log(value / low_) / std::log(high_ / low_) : (value - low_) / (high_ - low_);
    return 1 + int(std::lround(std::clamp(way, 0.0, 1.0) * (steps - 1)));
  }

 private:
  double low_ = INFINITY;
  double high_ = -INFINITY;
};

class Dashboard {
 public:
  Dashboard(const messages::ClusterView& view, ScreenSize size)
      : view_(view), width_(size.columns), height_(size.rows) {
    for (const auto& round : view.rounds)
      for (const auto& reply : round.replies)
        if (reply.seconds > 0) times_.include(reply.seconds);
    // Small differences should look small.
    times_.include(8 * times_.low());
    for (const auto& client : view.clients)
      name_width_ = std::clamp(Line(client.name).width(), name_width_, std::max(10, width_ / 6));
  }

  Page frame(const std::string& alarm) const {
    Page page{title(), stages(), progress(), ""};
    const auto room = [&] { return height_ - 1 - int(page.size()); };
    const auto append = [&](const Page& part) { page.insert(page.end(), part.begin(), part.end()); };
    append(std::ssize(view_.clients) < room() ? client_table() : client_grid(std::max(room(), 2)));
    if (room() >= 6 && !view_.rounds.empty() && !measure_name(view_.rounds.back()).empty())
      append(chart(std::min(room() / 2 - (room() > 8), 10)));
    if (const auto count = std::min<std::int64_t>(room() - 1, std::ssize(view_.notes)); count > 0) {
      page.emplace_back();
      for (auto note = view_.notes.end() - count; note != view_.notes.end(); ++note)
        page.push_back(Line(" ").add(describe_note(*note)));
    }
    page.resize(std::max(height_ - 1, 0));
    page.push_back(alarm.empty() ? legend() : Line(" " + alarm, Tone::bad));
    for (Line& line : page) line = line.fitted(width_);
    return page;
  }

 private:
  Line apart(const Line& left, const Line& right) const {
    return left.width() + right.width() + 3 > width_ ? left : left.fitted(width_ - right.width() - 1).add(right);
  }

  Line title() const {
    return apart(Line(" labelmesh ", Tone::banner)
                     .add("  ")
                     .add(job_state(view_.job))
                     .add("  " + brief_time(job_seconds(view_))),
                 describe_coding(view_.job).add("   ").add(count_states(view_)));
  }

  /// The latest stages that fit.
  Line stages() const {
    Line line;
    for (std::size_t left = view_.stages.size(); left > 0; --left) {
      const messages::StageView& stage = view_.stages[left - 1];
      const bool runs = stage.ended == 0;
      Line part(" " + stage.name, runs ? Tone::accent : Tone::plain);
      part.add(" " + brief_time((runs ? view_.now : stage.ended) - stage.began), Tone::faint);
      if (line.width() > 0) part.add(" ›", Tone::faint).add(line);
      if (line.width() > 0 && part.width() > width_) break;
      line = part;
    }
    return view_.stages.empty() ? Line(" starting", Tone::accent) : line;
  }

  Line progress() const {
    if (view_.rounds.empty()) return {" no round yet", Tone::faint};
    const messages::RoundView& last = view_.rounds.back();
    Line line = Line(" round ").add(std::to_string(last.number), Tone::strong);
    if (std::isfinite(last.seconds)) line.add(" in " + brief_time(last.seconds));
    if (last.stage != stage_of(view_)) line.add(" of " + last.stage);
    if (!measure_name(last).empty())
      line.add("   " + measure_name(last) + " ").add(fmt::format("{:.2e}", last.value), Tone::strong);
    if (view_.job.tolerance > 0) line.add(fmt::format(", wanted {:.1e}", view_.job.tolerance), Tone::faint);
    return line;
  }

  Line legend() const {
    return apart(Line(" ▄", Tone::good)
                     .add(" first k  ", Tone::faint)
                     .add("▄", Tone::warning)
                     .add(" late  ", Tone::faint)
                     .add("·", Tone::bad)
                     .add(" no reply  ", Tone::faint)
                     .add("x", Tone::bad)
                     .add(" wrong", Tone::faint),
                 Line("p", Tone::strong)
                     .add(view_.job.paused ? " resume  " : " pause  ", Tone::faint)
                     .add("q", Tone::strong)
                     .add(" quit", Tone::faint));
  }

  std::size_t first_shown(int columns) const {
    return view_.rounds.size() - std::min<std::size_t>(view_.rounds.size(), std::max(columns, 0));
  }

  /// One column for each round, the newest last.
  Line reply_bars(std::size_t client, int columns) const {
    using enum messages::ReplyView::Kind;
    Line line;
    for (std::size_t place = first_shown(columns); place < view_.rounds.size(); ++place) {
      const auto& replies = view_.rounds[place].replies;
      const auto reply = std::ranges::find(replies, client, &messages::ReplyView::client);
      if (reply == replies.end())
        line.add(" ");
      else if (reply->kind == missing || reply->kind == wrong)
        line.add(reply->kind == missing ? "·" : "x", Tone::bad);
      else  // the full block would touch the line above
        line.add(bar_glyphs.at(times_.height(reply->seconds, 7)), reply->kind == first ? Tone::good : Tone::warning);
    }
    return line;
  }

  int bars_begin() const { return name_width_ + 28; }

  Page client_table() const {
    const auto row = [&](const Line& name, const Line& state, const Line& first, const Line& reply, const Line& bars) {
      return Line(" ")
          .add(name.fitted(name_width_))
          .add(" ")
          .add(state.fitted(10))
          .add(first.right_aligned(5))
          .add(reply.right_aligned(9))
          .add("  ")
          .add(bars);
    };
    const auto scale = times_.low() < times_.high()
                           ? fmt::format("  ▁ {}  ▇ {}", brief_time(times_.low()), brief_time(times_.high()))
                           : "";
    const auto names = headings({"NAME", "STATE", "FIRST", "REPLY", "BY ROUND"});
    Page page{row(names[0], names[1], names[2], names[3], Line(names[4]).add(scale, Tone::faint))};
    for (std::size_t place = 0; place < view_.clients.size(); ++place) {
      const messages::ClientView& client = view_.clients[place];
      Line state(client.state, tone_of_state(client.state));
      if (const auto restarts = client.restarts.process + client.restarts.actor; restarts > 0)
        state.add(fmt::format(" ↻{}", restarts), Tone::warning);
      page.push_back(row(client.name, state, share_in_first(client), brief_time(typical_seconds(client)),
                         reply_bars(place, width_ - bars_begin() - 1)));
    }
    return page;
  }

  /// For more clients than lines: side by side. If even that is too little, those in most trouble are shown.
  Page client_grid(int lines) const {
    const int clients = int(view_.clients.size());
    const int panes = std::clamp((clients + lines - 2) / (lines - 1), 1, std::max(1, width_ / 26));
    const int pane_width = width_ / panes;
    const int name_width = std::min(name_width_, pane_width / 3);
    std::vector<int> order(clients);
    std::iota(order.begin(), order.end(), 0);
    const bool all_fit = clients <= panes * (lines - 1);
    if (!all_fit) {
      std::ranges::stable_sort(order, {}, [&](int place) {
        const messages::ClientView& client = view_.clients[place];
        return std::pair(client.state == "ready", double(client.first + 1) / double(client.rounds + 1));
      });
      order.resize(panes * (lines - 2));
    }

    const int rows = (int(order.size()) + panes - 1) / panes;
    Page page(1 + rows);
    for (int pane = 0; pane < panes; ++pane)
      page[0].add(
          Line(fmt::format(" {:<{}}{:>8} BY ROUND", "NAME", name_width, "REPLY"), Tone::faint).fitted(pane_width));
    for (int cell = 0; cell < std::ssize(order); ++cell) {
      const messages::ClientView& client = view_.clients[order[cell]];
      Line line = Line(" ")
                      .add(Line(client.name).fitted(name_width))
                      .add(Line(brief_time(typical_seconds(client))).right_aligned(8))
                      .add(" ");
      line.add(client.state == "ready" ? reply_bars(order[cell], pane_width - line.width() - 1)
                                       : Line(client.state, tone_of_state(client.state)));
      page[1 + cell % rows].add(line.fitted(pane_width));
    }
    if (!all_fit)
      page.emplace_back(fmt::format(" and {} more, which are faster; `nodes` lists all", clients - std::ssize(order)),
                        Tone::faint);
    return page;
  }

  /// The residual or objective, with each round under its replies.
  Page chart(int rows) const {
    const messages::RoundView& last = view_.rounds.back();
    std::vector<double> values;
    BarScale scale;
    for (std::size_t place = first_shown(width_ - bars_begin() - 1); place < view_.rounds.size(); ++place) {
      values.push_back(view_.rounds[place].stage == last.stage ? view_.rounds[place].value : NAN);
      scale.include(values.back());
    }
    scale.include(view_.job.tolerance);
    Page page{""};
    for (int row = rows - 1; row >= 0; --row) {
      const bool top = row == rows - 1;
      const std::string tick = top || row == 0 ? fmt::format("{:.2e}  ", top ? scale.high() : scale.low()) : "";
      Line line = Line(top ? " " + measure_name(last) : "", Tone::faint)
                      .fitted(12)
                      .add(Line(tick, Tone::faint).right_aligned(bars_begin() - 12));
      for (const double value : values)
        line.add(bar_glyphs.at(std::clamp(scale.height(value, 8 * rows) - 8 * row, 0, 8)), Tone::accent);
      page.push_back(line);
    }
    return page;
  }

  const messages::ClusterView& view_;
  int width_;
  int height_;
  int name_width_ = 4;
  BarScale times_;
};

}  // namespace

messages::Depth dashboard_depth(ScreenSize size) {
  return {std::uint32_t(std::clamp(size.columns - 33, 1, 256)), std::uint32_t(size.rows)};
}

Page dashboard(const messages::ClusterView& view, ScreenSize size, const std::string& alarm) {
  return Dashboard(view, size).frame(alarm);
}

}  // namespace labelmesh::tools
