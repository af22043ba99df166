#include <set>

#include "tests/io/release/edited_site.hpp"

namespace labelmesh::test {
namespace {

/// Has seen all of a site's releases, and even knows who was in which group. Each released mean is an equation in
/// unknowns, of which there is one for each value that a person has had in a column.
class Observer {
 public:
  void see(const EditedSite& site, const EditedSite::Seen& seen) {
    for (const auto& [group, means] : seen.means)
      for (std::size_t j = 0; j < site.names.size(); ++j) {
        if (!means.contains(site.names[j])) continue;
        // A mean that is shown again tells nothing new. One that has moved, even within its rounding, does.
        const double mean = means.at(site.names[j]) / site.units[j];
        const auto [last, is_new] = last_seen_.try_emplace({group, j}, mean);
        if (!is_new && std::abs(std::exchange(last->second, mean) - mean) <= 1e-5 * std::abs(mean)) continue;
        std::map<int, std::multiset<double>> values;
        for (std::size_t row = 0; row < site.rows.size(); ++row)
          if (seen.group_of_row[row] == group && !std::isnan(site.rows[row].cells[j]))
            values[site.rows[row].person].insert(site.rows[row].cells[j]);
        auto& equation = equations_[j].emplace_back();
        for (const auto& unknown : values)
          equation.push_back(unknowns_[j].try_emplace(unknown, unknowns_[j].size()).first->second);
        repeated_ += is_new ? 0 : 1;
      }
  }

  /// The largest share of one unknown's variance that any linear combination of the means of a column explains. It is
  /// 1/5 for a member of one group of five, and 1 for a value that can be worked out.
  double most_explained(std::size_t column) {
    std::vector<VectorD> basis;
    VectorD explained = VectorD::Zero(std::ssize(unknowns_[column]));
    for (const auto& equation : equations_[column]) {
      VectorD rest = VectorD::Zero(explained.size());
      rest(equation).setOnes();
      for (const VectorD& known : basis) rest -= known.dot(rest) * known;
      if (rest.norm() > 1e-6) explained += basis.emplace_back(rest.normalized()).cwiseAbs2();
    }
    return explained.maxCoeff();
  }

  /// How often a mean was shown on another grid, which would narrow down what the rounding hides.
  int repeated() const { return repeated_; }
  std::size_t equations(std::size_t column) { return equations_[column].size(); }

 private:
  std::map<std::pair<RowId, std::size_t>, double> last_seen_;
  std::map<std::size_t, std::map<std::pair<int, std::multiset<double>>, Index>> unknowns_;
  std::map<std::size_t, std::vector<std::vector<Index>>> equations_;
  int repeated_ = 0;
};

/// Changes a site's table between runs, as its people might.
class Editor {
 public:
  explicit Editor(EditedSite& site) : site_(site) {}

  void edit(const EditedSite::Seen& last) {
    // Acting on all members of one group is what makes two means differ by one row.
    const RowId target = last.group_of_row[draw(last.group_of_row.size())];
    std::set<int> people;
    for (std::size_t row = 0; row < site_.rows.size(); ++row)
      if (draw(60) == 0 || (target != 0 && last.group_of_row[row] == target && draw(8) > 0))
        people.insert(site_.rows[row].person);
    const auto chosen = [&](const EditedSite::Row& row) { return people.contains(row.person); };

    const auto kind = draw(7);
    if (kind == 0) {
      std::ranges::copy_if(site_.rows, std::back_inserter(gone_), chosen);
      std::erase_if(site_.rows, chosen);
    }
    for (EditedSite::Row& row : site_.rows) {
      if (chosen(row) && (kind == 1 || kind == 2)) change_cell(row);
      if (chosen(row) && (kind == 2 || kind == 3)) rename(row);
    }
    if (kind == 4) bring_back();
    if (kind == 5) change_column();
    if (kind == 6)
      site_.settings += fmt::format("[[client]]\nname = 'other{0}'\ndata = 'other{0}.csv'\n", site_.settings.size());
    site_.add(int(draw(draw(6) == 0 ? 45 : 5)));
    if (site_.has_subjects) add_visits();
    if (draw(2) == 0) std::ranges::shuffle(site_.rows, site_.random);
  }

  void add_visits() {
    for (int visit = 0; visit < 6; ++visit) {
      const EditedSite::Row known = site_.rows[draw(site_.rows.size())];
      site_.add().subject = known.subject;
      site_.rows.back().person = known.person;
    }
  }

 private:
  std::size_t draw(std::size_t count) { return site_.random() % count; }

  void change_cell(EditedSite::Row& row) {
    double& cell = row.cells[draw(5)];
    cell = std::isnan(cell) ? 1 : draw(3) == 0 ? NAN : cell + 1;
  }

  static void rename(EditedSite::Row& row) {
    row.id += "x";
    row.subject += "x";
  }

  void bring_back() {
    const bool new_ids = draw(2) == 0;
    for (EditedSite::Row& row : std::exchange(gone_, {})) {
      if (new_ids) rename(row);
      if (draw(2) == 0) change_cell(row);
      site_.rows.push_back(row);
    }
  }

  void change_column() {
    const auto column = draw(5);
    if (draw(3) > 0) site_.names[column] += "x";
    if (draw(3) > 0) site_.units[column] *= 10;
  }

  EditedSite& site_;
  std::vector<EditedSite::Row> gone_;
};

Observer observe_history(std::uint64_t seed, io::Consent consent) {
  EditedSite site(150, seed);
  site.has_ids = seed % 2 == 0;
  site.has_subjects = seed % 4 >= 2;
  Editor editor(site);
  if (site.has_subjects) editor.add_visits();
  Observer observer;
  for (int run = 0; run < 20; ++run) {
    const EditedSite::Seen seen = site.release(consent);
    observer.see(site, seen);
    editor.edit(seen);
  }
  return observer;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(release_history)

BOOST_AUTO_TEST_CASE(twenty_releases_together_tell_no_more_of_a_row_than_one_mean_does) {
  check_property(
      [] {
        // Even a steward who accepts every change gives nothing away.
        Observer observer =
            observe_history(*rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>()), io::Consent::accept);
        RC_ASSERT(observer.repeated() == 0);
        for (std::size_t column = 0; column < 6; ++column) {
          RC_ASSERT(observer.equations(column) > 15U);
          // A cell needs three values, and only the flag never lacks one.
          RC_ASSERT(observer.most_explained(column) <= (column == 5 ? 1.0 / 5 : 1.0 / 3) + 1e-9);
        }
      },
      100);
}

BOOST_AUTO_TEST_CASE(the_same_observer_works_rows_out_from_a_site_that_regroups) {
  BOOST_TEST(observe_history(1, io::Consent::regroup).most_explained(0) > 0.999);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
