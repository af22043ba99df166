#include <set>

#include "tests/io/release/edited_site.hpp"

namespace labelmesh::test {
namespace {

using Seen = EditedSite::Seen;

std::vector<std::size_t> members_of(const Seen& seen, RowId group) {
  std::vector<std::size_t> members;
  for (std::size_t row = 0; row < seen.group_of_row.size(); ++row)
    if (seen.group_of_row[row] == group) members.push_back(row);
  return members;
}

void remove_row(EditedSite& site, std::size_t row) { site.rows.erase(site.rows.begin() + std::ptrdiff_t(row)); }

}  // namespace

BOOST_AUTO_TEST_SUITE(one_release)

BOOST_AUTO_TEST_CASE(a_mean_is_that_of_the_capped_values_to_within_the_rounding_and_needs_three_of_them) {
  EditedSite site(300);
  site.rows[0].cells[0] = 500;
  const Seen seen = site.release();
  for (std::size_t j = 0; j < site.names.size(); ++j) {
    std::vector<double> values;
    for (const auto& row : site.rows)
      if (!std::isnan(row.cells[j])) values.push_back(row.cells[j]);
    std::ranges::sort(values);
    const auto sorted = Eigen::ArrayXd::Map(values.data(), std::ssize(values));
    const double low = sorted.head(5).mean();
    const double high = sorted.tail(5).mean();
    const Eigen::ArrayXd capped = sorted.max(low).min(high);
    const double eighth = std::sqrt((capped - capped.mean()).square().mean()) / 8;
    std::set<double> released;
    for (const auto& [group, size] : seen.sizes) {
      BOOST_TEST(size >= 5U);
      BOOST_TEST(members_of(seen, group).size() == size);
      double sum = 0;
      int count = 0;
      for (const std::size_t row : members_of(seen, group))
        if (const double cell = site.rows[row].cells[j]; !std::isnan(cell)) {
          sum += std::clamp(cell, low, high);
          ++count;
        }
      BOOST_TEST_REQUIRE(seen.means.at(group).contains(site.names[j]) == (count >= 3));
      if (count < 3) continue;
      BOOST_TEST(std::abs(*released.insert(seen.means.at(group).at(site.names[j])).first - sum / count) <
                 0.67 * eighth);
    }
    const auto too_close = [&](double a, double b) { return b - a < 0.999 * eighth; };
    BOOST_TEST((std::ranges::adjacent_find(released, too_close) == released.end()));
  }
}

BOOST_AUTO_TEST_CASE(a_subject_counts_once_and_its_later_rows_are_not_released) {
  EditedSite site(40);
  site.has_subjects = true;
  for (int visit = 0; visit < 6; ++visit) {
    EditedSite::Row& row = site.add();
    row.subject = visit % 2 == 0 ? "p1" : "P1 ";
    row.label = visit == 0 ? "well" : "ill";
  }
  const Seen first = site.release();
  BOOST_TEST(members_of(first, first.group_of_row[0]).size() == first.sizes.at(first.group_of_row[0]) + 6);
  BOOST_TEST((first.labels.texts == std::vector<std::string>{"ill"}));
  BOOST_TEST(first.labels.rows.size() == 1U);

  for (int subject = 2; subject < 12; ++subject) site.add().subject = fmt::format("p{}", subject);
  const Seen later = site.release();
  BOOST_TEST(later.fingerprint == first.fingerprint);
  BOOST_TEST(members_of(later, 0).size() == 10U);
}

BOOST_AUTO_TEST_CASE(a_column_of_patient_ids_tells_the_subjects_even_if_nobody_has_said_so) {
  EditedSite site(100);
  site.names[0] = "PatientID";
  for (std::size_t row = 0; row < 100; ++row) site.rows[row].cells[0] = double(row % 20);
  const Seen seen = site.release();
  BOOST_TEST(seen.sizes.size() <= 4U);
  BOOST_TEST(seen.group_of_row[7] == seen.group_of_row[87]);
}

BOOST_AUTO_TEST_CASE(copies_of_a_row_are_one_subject_unless_they_could_be_chance) {
  for (const bool has_ids : {false, true}) {
    EditedSite site(30);
    site.has_ids = has_ids;
    for (int row = 0; row < 4 * 30; ++row) site.rows.push_back(site.rows[row]);
    BOOST_TEST(site.release().sizes.size() <= 6U);
  }
  EditedSite flags(200);
  flags.has_ids = false;
  for (auto& row : flags.rows) row.cells = {double(row.cells[0] > 50), double(row.cells[1] > 0), 0, 0, 0, 0};
  BOOST_TEST(flags.release().sizes.size() >= 30U);
}

BOOST_AUTO_TEST_CASE(a_category_is_named_once_five_released_subjects_have_it) {
  EditedSite site(60);
  for (int row = 0; row < 4; ++row) site.rows[row].category = "green";
  const auto is_named = [&] { return site.release().means.begin()->second.contains("colourgreen"); };
  BOOST_TEST(!is_named());
  site.add().category = "green";
  BOOST_TEST(!is_named());
  site.add(4);
  BOOST_TEST(is_named());
}

BOOST_AUTO_TEST_CASE(a_target_of_regression_is_released_in_coarse_bins) {
  EditedSite site(100);
  site.settings = "[job]\ntask = 'regression'";
  for (int row = 0; row < 40; ++row) site.rows[row].label = fmt::format("{}", 100 + 1.013 * row);
  const Seen seen = site.release();
  BOOST_TEST(seen.labels.rows.size() == 40U);
  BOOST_TEST((seen.labels.values == std::vector<double>{102, 106, 110, 114, 118, 122, 126, 130, 134, 138}));
}

BOOST_AUTO_TEST_CASE(a_site_too_small_for_a_group_names_no_column_and_no_class) {
  EditedSite site(4);
  site.rows[0].label = "ill";
  const config::Cluster cluster = site.write();
  const auto release = io::make_release(io::SiteData(cluster.clients[0], cluster), cluster.clients[0], cluster).release;
  BOOST_TEST(release->survey().is_silent());
  BOOST_TEST(release->survey().named.empty());
  BOOST_TEST(release->labels.texts.empty());
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(releases_over_time)

/// Runs a test on a site with ids, and on one without.
void with_and_without_ids(const std::function<void(EditedSite&, const Seen&)>& test) {
  for (const bool has_ids : {true, false}) BOOST_TEST_CONTEXT("ids: " << has_ids) {
      EditedSite site(200);
      site.has_ids = has_ids;
      site.rows[3].label = "ill";
      test(site, site.release());
    }
}

BOOST_AUTO_TEST_CASE(sorting_the_file_or_renumbering_its_rows_changes_nothing) {
  with_and_without_ids([](EditedSite& site, const Seen& first) {
    std::ranges::shuffle(site.rows, site.random);
    BOOST_TEST(site.release().fingerprint == first.fingerprint);
    BOOST_TEST(site.release(io::Consent::regroup).fingerprint == first.fingerprint);
    for (std::size_t row = 0; row < site.rows.size(); ++row) site.rows[row].id = fmt::format("r{}", row);
    BOOST_TEST(site.release().fingerprint == first.fingerprint);
  });
}

BOOST_AUTO_TEST_CASE(new_rows_wait_until_they_are_five_and_then_keep_to_the_stored_caps) {
  with_and_without_ids([](EditedSite& site, const Seen& first) {
    site.add(4).cells[0] = 1e9;
    BOOST_TEST(site.release().fingerprint == first.fingerprint);
    site.add();
    Seen later = site.release();
    const RowId group = later.group_of_row.back();
    BOOST_TEST((members_of(later, group) == std::vector<std::size_t>{200, 201, 202, 203, 204}));
    BOOST_TEST(later.means[group]["a"] < 80);
    later.means.erase(group);
    BOOST_TEST((later.means == first.means));
  });
}

BOOST_AUTO_TEST_CASE(an_edit_withdraws_its_cell_for_good_under_any_name_or_unit) {
  with_and_without_ids([](EditedSite& site, Seen expected) {
    const RowId group = expected.group_of_row[9];
    site.rows[9].cells[1] += 0.001;
    expected.means[group].erase("b");
    BOOST_TEST((site.release().means == expected.means));
    site.rows[9].cells[1] -= 0.001;
    BOOST_TEST((site.release().means == expected.means));

    site.names[1] = "beta";
    site.units[1] = 1000;
    site.names.emplace_back("copy");
    site.units.push_back(2);
    for (auto& row : site.rows) row.cells.push_back(row.cells[1]);
    Seen renamed = site.release();
    for (auto& [number, means] : expected.means) {
      BOOST_TEST(renamed.means[number].contains("beta") == (number != group));
      BOOST_TEST(renamed.means[number].contains("copy") == (number != group));
      if (number != group) BOOST_TEST(std::abs(renamed.means[number]["beta"] - 1000 * means["b"]) < 0.01);
    }
  });
}

BOOST_AUTO_TEST_CASE(a_new_column_is_released_for_the_stored_groups) {
  with_and_without_ids([](EditedSite& site, const Seen& first) {
    site.names.emplace_back("fresh");
    site.units.push_back(1);
    for (auto& row : site.rows) row.cells.push_back(double(site.random() % 1000) / 7);
    Seen later = site.release();
    for (auto& entry : later.means) BOOST_TEST(entry.second.erase("fresh") == 1U);
    BOOST_TEST((later.means == first.means));
  });
}

BOOST_AUTO_TEST_CASE(a_removal_withdraws_the_group_whose_members_never_return_not_even_in_disguise) {
  with_and_without_ids([](EditedSite& site, Seen expected) {
    const RowId group = expected.group_of_row[9];
    std::vector<EditedSite::Row> gone;
    for (auto members = members_of(expected, group); !members.empty(); members.pop_back()) {
      gone.push_back(site.rows[members.back()]);
      remove_row(site, members.back());
      expected.means.erase(group);
      BOOST_TEST((site.release().means == expected.means));
    }
    // With one true newcomer, their new mean would give that one away.
    site.add();
    for (std::size_t i = 0; i < gone.size(); ++i) {
      gone[i].id += "-again";
      gone[i].cells[i % 3] += double(i % 2);
      site.rows.push_back(gone[i]);
    }
    BOOST_TEST((site.release().means == expected.means));
  });
}

BOOST_AUTO_TEST_CASE(a_group_is_withdrawn_when_two_members_turn_out_to_be_one_subject) {
  EditedSite site(100);
  Seen expected = site.release();
  const auto members = members_of(expected, 1);
  site.has_subjects = true;
  site.rows[members[1]].subject = site.rows[members[0]].subject;
  expected.means.erase(1);
  BOOST_TEST((site.release().means == expected.means));
}

BOOST_AUTO_TEST_CASE(larger_groups_are_unions_of_stored_ones_and_stay) {
  EditedSite site(300);
  const Seen first = site.release();
  site.settings = "min_group = 12";
  const Seen merged = site.release();
  for (const auto& [group, size] : merged.sizes) {
    BOOST_TEST(size >= 12U);
    double sum = 0;
    for (const std::size_t row : members_of(merged, group)) {
      for (const std::size_t mate : members_of(first, first.group_of_row[row]))
        BOOST_TEST(merged.group_of_row[mate] == group);
      sum += first.means.at(first.group_of_row[row]).at("a");
    }
    BOOST_TEST(std::abs(merged.means.at(group).at("a") - sum / size) < 0.8);
  }
  site.settings.clear();
  BOOST_TEST((site.release().means == merged.means));
}

BOOST_AUTO_TEST_CASE(a_great_change_is_put_to_the_steward_and_leaves_the_stored_groups_as_they_were) {
  const std::map<std::string, std::function<void(EditedSite&)>> changes{
      {"seem new", [](EditedSite& site) { site.add(250); }},
      {"would be withdrawn, as members", [](EditedSite& site) { site.rows.resize(120); }},
      {"most means of column \"c\"", [](EditedSite& site) {
         for (auto& row : site.rows) row.cells[2] = std::sin(9 * row.cells[2]);
       }}};
  for (const auto& [words, change] : changes) {
    EditedSite site(200);
    site.release();
    const std::string stored = site.folder.read("site-groups/site.groups");
    change(site);
    BOOST_TEST(contains(input_error([&] { site.release(); }), words));
    BOOST_TEST(site.folder.read("site-groups/site.groups") == stored);
    const std::uint64_t accepted = site.release(io::Consent::accept).fingerprint;
    BOOST_TEST(site.release().fingerprint == accepted);
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(stored_groups)

BOOST_AUTO_TEST_CASE(a_damaged_or_later_file_is_refused_and_never_replaced) {
  const EditedSite site(12);
  site.release();
  const std::string whole = site.folder.read("site-groups/site.groups");
  BOOST_TEST((status(site.folder / "site-groups/site.groups").permissions() == std::filesystem::perms(0600)));
  for (std::size_t place = 0; place < whole.size(); place += 3) {
    std::string flipped = whole;
    flipped[place] ^= 4;
    for (const std::string& damaged : {flipped, whole.substr(0, place)})
      BOOST_TEST(contains(
          input_error([&] { io::groups_from_bytes(damaged, "f"); }),
          damaged.size() >= 32 && damaged.substr(16, 8) != whole.substr(16, 8) ? "later labelmesh" : "f is damaged"));
  }
  site.folder.write("site-groups/site.groups", "");
  BOOST_TEST(contains(input_error([&] { site.release(); }), "site.groups is damaged"));
  BOOST_TEST(site.folder.read("site-groups/site.groups").empty());
}

BOOST_AUTO_TEST_CASE(groups_of_version_1_still_open_and_know_their_rows) {
  const Scratch scratch;
  copy(std::filesystem::path(LABELMESH_SOURCE_DIR "/tests/io/release/groups-v1"), scratch.path());
  const auto cluster = config::load_cluster(scratch / "cluster.toml");
  const io::SiteData data(cluster.clients[0], cluster);
  io::write_release(scratch / "now", io::make_release(data, cluster.clients[0], cluster), data, cluster.data);
  for (const std::string name : {"groups.csv", "members.csv"})
    BOOST_TEST(scratch.read("now/" + name) == scratch.read(name));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
