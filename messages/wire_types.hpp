#pragma once

#include "messages/console.hpp"
#include "messages/membership.hpp"
#include "messages/requests.hpp"
#include "messages/rounds.hpp"
#include "messages/training.hpp"

namespace labelmesh::messages {

/// All that crosses the network.
// clang-format off
using WireTypes = TypeList<
    Hello, Welcome, JobTerms, JobOutcome, SiteState, JobWanted, Dismissal, Order,
    ViewRequest, ViewReply, CommandRequest, CommandReply,
    Request, Answer,
    ShareHeader, SharePiece, ShareLoaded, Iterate, Product,
    Greeting, Notes, MaskSeed, TrainingShare, Whereabouts, Directory, TrainingProgress, TrainingOutcome>;
// clang-format on

}  // namespace labelmesh::messages
