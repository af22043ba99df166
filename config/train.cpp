#include "config/train.hpp"

namespace labelmesh::config {
namespace {

void read_model(Section& section, Train& train) {
  section.choice("model", train.model, model_names);
  if (section.has_list("hidden")) {
    section.integers("hidden", train.hidden.emplace(), 1, 4096);
    if (train.hidden->size() > 8) section.refuse("hidden", "must have at most 8 layers");
  } else {
    std::optional<std::int64_t> width;
    section.integer("hidden", width, 1, 4096);
    if (width) train.hidden = {{*width}};
  }
  section.choice("labels", train.labels, {"auto", "given", "propagated"});
  section.choice("regulariser", train.regulariser, {"l2", "l1"});
  section.number("lambda", train.lambda, 0, 1e12);
  section.number("unlabelled_weight", train.unlabelled_weight, 0, 1e6);
  if (train.model == ModelKind::laprls && train.regulariser == Regulariser::l1)
    section.refuse("regulariser", R"(must be "l2" for model = "laprls")");
  if (train.model == ModelKind::laprls && train.lambda == 0)
    section.refuse("lambda", R"(must be above 0 for model = "laprls")");
}

void read_algorithm(Section& section, Train& train) {
  section.choice("algorithm", train.algorithm, {"next", "dgd"});
  section.choice("surrogate", train.surrogate, {"partial", "full"});
  section.integer("rounds", train.rounds, 1, 1'000'000);
  section.number("tolerance", train.tolerance, 0, 1);
  section.number("step", train.step, 1e-15, 1e9);
  section.number("damping", train.damping, 1e-6, 1e15);
  section.number("decay", train.decay, 0, 1);
}

void read_links(Section& section, Train& train) {
  if (section.has_list("topology")) {
    train.topology = TopologyKind::listed;
    section.pairs("topology", train.edges);
  } else {
    section.choice("topology", train.topology, {"auto", "ring", "random", "expander", "complete"});
  }
  for (const auto& [a, b] : train.edges)
    if (a == b) section.refuse("topology", fmt::format(R"(links "{}" to itself; name two different sites)", a));
  section.number("link_loss", train.link_loss, 0, 0.9);
  section.duration("wait", train.wait);
  if (train.wait < Seconds(0.01)) section.refuse("wait", "must be at least 10ms");
  section.pairs("addresses", train.addresses);
}

}  // namespace

void read(Section& section, Train& train) {
  read_model(section, train);
  read_algorithm(section, train);
  read_links(section, train);
  section.path("test", train.test);
  section.path("test_labels", train.test_labels);
  if (train.test.empty() && !train.test_labels.empty())
    section.refuse("test_labels", "needs train.test; name the file of test rows there");
}

}  // namespace labelmesh::config
