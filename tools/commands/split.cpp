#include "tools/commands/data_options.hpp"
#include "tools/tables/guess.hpp"
#include "tools/tables/trial.hpp"

namespace labelmesh::tools {

Action split_command(CLI::App& command) {
  struct Options {
    std::filesystem::path data;
    std::filesystem::path labels;
    std::filesystem::path folder = "trial";
    std::string split = "even";
    Stated stated{.few_labels = false};
    TrialOptions trial;
  };
  const std::map<std::string, Split> splits{
      {"even", Split::even}, {"by-class", Split::by_class}, {"one-labelled", Split::one_labelled}};
  auto options = std::make_shared<Options>();
  TrialOptions& trial = options->trial;
  command.add_option("DATA", options->data, "A labelled table, or an array")->required()->type_name("");
  command.add_option("--labels-file", options->labels, "The labels of an array")->type_name("FILE");
  command.add_option("-o,--output", options->folder, "The trial's folder")->type_name("FOLDER")->default_str("trial");
  auto* sites = command.add_option("--sites", trial.sites, "How many sites")
                    ->check(CLI::Range(Index{1}, config::max_clients).description(""))
                    ->capture_default_str();
  auto* split = command.add_option("--split", options->split, "How rows and labels go to sites")
                    ->check(CLI::IsMember(splits))
                    ->capture_default_str();
  command.add_option("--by", trial.site_column, "Make a site for each value of this column")
      ->type_name("COLUMN")
      ->excludes(sites, split);
  command.add_option("--labels", trial.labels, "Labels kept for each class; for regression, in all")
      ->check(CLI::Range(1, INT_MAX).description(""))
      ->capture_default_str();
  command.add_option("--seed", trial.seed, "Settles the draw of sites and labels")->capture_default_str();
  add_data_options(command, options->stated);
  command.add_flag("--force", trial.overwrite, "Write into a folder that is not empty");

  return [options, splits] {
    if (options->labels.empty()) options->labels = labels_beside(options->data);
    ClusterDraft draft{.sites = {{"", options->data, options->labels}}};
    // A site for each user stands for devices that group their one user's rows, so that column tells no subjects.
    Stated stated = options->stated;
    stated.not_subject = options->trial.site_column;
    settle_columns(draft, stated);
    options->trial.data = draft.data;
    options->trial.task = draft.task;
    options->trial.split = splits.at(options->split);
    const Trial written = write_trial(options->folder, options->data, options->labels, options->trial);
    for (const auto& note : draft.notes) fmt::print("{}\n", note);
    fmt::print("{} rows at {} sites, {} with a label\n\nNext: labelmesh run {}, then labelmesh score {}\n",
               written.labelled.size(), written.site_names.size(), std::ranges::count(written.labelled, 1),
               written.cluster_file.string(), options->folder.string());
    return 0;
  };
}

}  // namespace labelmesh::tools
