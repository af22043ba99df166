#pragma once

#include "math/decision/held_out_totals.hpp"

namespace labelmesh::math {

/// A referral centre has more ill patients than a clinic, and so each of its rows is likelier to be one. This is one EM
/// step towards the site's own class shares: each class's odds grow by its mean probability among the site's open rows,
/// over that among all sites'. It reads no label, so the held-out ones still judge it fairly.
Blend with_site_shares(Blend blend, const OpenRows& open, const Vector& means_of_all_sites);

}  // namespace labelmesh::math
