#pragma once

#include <atomic>
#include <leibler/model/detail/target.hpp>
#include <leibler/model/joint.hpp>

namespace leibler {

/// An `Estimate` from a `Model`, whose draws run in SIMD lanes.
struct ModelEstimate : Estimate {
    /// The draws that took another branch than their neighbours, and were run again.
    std::int64_t reruns = 0;
};

namespace detail {

/// Throws for the first ratio that is NaN.
template <class Ratios>
void reject_nan_ratio(const Check& check, Target& target, const Eigen::MatrixXd& points,
                      const Ratios& ratios) {
    for (Index j = 0; j < ratios.size(); ++j) {
        if (is_nan(ratios[j])) [[unlikely]] {
            check.value(false, target.describe(points.col(j)),
                        "; expected a difference from log q that is not NaN");
        }
    }
}

/// A number of draws that fills its passes, and stays in cache if it can.
inline Index draws_at_once(Index dimension) {
    return pass_width * std::max<Index>(1, 512 / dimension);
}

}  // namespace detail

/// The evidence lower bound: the mean of log_joint(z) - log q(z) over independent draws z from q.
/// It equals log p(x) - KL(q ‖ posterior), and has no variance when q is the posterior.
///
/// `log_joint` is a `Joint` or any callable that takes q's own draw type. If it returns `-inf` for
/// a draw the bound is `-inf`, and NaN throws. Memory does not grow with the number of draws.
template <class Proposal, class LogJoint, RandomEngine Engine>
requires(!detail::DeclaredModel<LogJoint>) Estimate
    elbo(const Proposal& q, LogJoint&& log_joint, Engine& engine,
         const MonteCarloOptions& options = {}) {
    detail::require_proposal<Proposal, Engine>();
    static_assert(
        std::is_invocable_r_v<double, LogJoint&, const detail::proposal_draw_t<Proposal, Engine>&>,
        "the log joint must take one draw of the proposal and return a number");
    const auto target = [&](const auto& z) { return log_joint(z); };
    return detail::mean_log_ratio(detail::Check("elbo"), "the log joint", q, target, engine,
                                  options);
}

/// The same for a `Model`. A proposal that ranges over all real numbers draws the unconstrained
/// vector, and the Jacobian is added. Any other, such as a Beta, draws the constrained point.
template <class Proposal, detail::DeclaredModel M, RandomEngine Engine>
ModelEstimate elbo(const Proposal& q, const M& model, Engine& engine,
                   const MonteCarloOptions& options = {}) {
    using namespace detail;
    require_proposal<Proposal, Engine>();
    const Check check("elbo");
    const Target shared = target_for(check, model, q, engine);
    std::atomic<std::int64_t> reruns = 0;
    const auto fill = [&](auto& stream, std::int64_t, Eigen::Map<Eigen::ArrayXd>& values) {
        Target target = shared;
        const Index batch = draws_at_once(target.dimension);
        for (Index first = 0; first < values.size(); first += batch) {
            auto ratios = values.segment(first, std::min(batch, values.size() - first));
            const FlatDraws draws = flat_draws(q, stream, ratios.size());
            const Evaluation joint = target.values(draws.points);
            ratios = joint.values - draws.log_densities;
            reject_nan_ratio(check, target, draws.points, ratios);
            reruns += joint.reruns;
        }
    };
    return {mean_over_streams<Proposal>(check, engine, options, fill), reruns};
}

}  // namespace leibler
