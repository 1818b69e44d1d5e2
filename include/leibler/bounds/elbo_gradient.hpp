#pragma once

#include <leibler/bounds/detail/draw_gradients.hpp>
#include <leibler/bounds/elbo.hpp>

namespace leibler {

enum class Estimator : unsigned char {
    /// The first of the next three that is unbiased for the proposal and the model.
    automatic,
    /// Through the draws only. It has no variance when q is the posterior.
    sticking_the_landing,
    /// Through the draws and q's own density.
    reparameterised,
    /// The score function, with the mean of the other draws as its baseline (Richter and others,
    /// 2020). It needs no gradient of the model, and takes discrete proposals.
    vargrad
};

/// As `MonteCarloOptions`, where the tolerance is for the value.
struct GradientOptions {
    std::optional<Count> draws = std::nullopt;
    std::optional<double> tolerance = std::nullopt;
    Count threads = 1;
    Estimator estimator = Estimator::automatic;
};

struct ElboGradient : ModelEstimate {
    /// In the order of q's constructor, with each array flattened.
    Eigen::VectorXd gradient;
    Eigen::VectorXd gradient_standard_error;
    Estimator estimator = Estimator::automatic;
};

namespace detail {

template <class Q>
Estimator checked_estimator(const Check& check, Estimator asked, bool model_has_gradient) {
    const bool has_path = HasPathGradient<Q> && model_has_gradient;
    const Estimator chosen = asked != Estimator::automatic ? asked
                             : has_moving_support<Q>       ? Estimator::reparameterised
                             : has_path                    ? Estimator::sticking_the_landing
                                                           : Estimator::vargrad;
    check.shape(!has_moving_support<Q> || (chosen == Estimator::reparameterised && has_path),
                "the proposal's support moves with its parameters; expected the reparameterised "
                "estimator and a Model with a gradient");
    check.shape(has_path || chosen == Estimator::vargrad,
                model_has_gradient ? "the proposal's draws cannot be reparameterised"
                                   : "the model has no gradient",
                "; expected the vargrad estimator");
    return chosen;
}

/// The log ratio and its estimate of the gradient for each of at least two draws.
template <class Q>
Evaluation draw_gradients(const Check& check, Estimator estimator, Target& target, const Q& q,
                          Rng& rng, Index count) {
    Evaluation result;
    if (estimator == Estimator::vargrad) {
        const FlatDraws draws = flat_draws(q, rng, count);
        result = target.values(draws.points);
        result.values -= draws.log_densities;
        result.outputs = draws.points;
        const Eigen::ArrayXd shifted = result.values - result.values[0];
        const Eigen::VectorXd excess =
            (shifted - shifted.mean()) * (double(count) / double(count - 1));
        result.gradients = scores(target.runner, q, draws.points) * excess.asDiagonal();
    } else if constexpr (HasPathGradient<Q>) {
        result =
            path_gradients(target, q, estimator == Estimator::sticking_the_landing, rng, count);
    }
    for (Index j = 0; j < count; ++j) {
        if (!is_finite(result.values[j])) [[unlikely]] {
            check.value(false, target.describe(result.outputs.col(j)),
                        "; expected a finite value wherever the proposal has support");
        }
    }
    for (Index j = 0; j < count; ++j) {
        if (!result.gradients.col(j).allFinite()) [[unlikely]] {
            check.value(false, "the gradient is ", result.gradients.col(j), " where ",
                        target.describe(result.outputs.col(j)), "; expected finite values");
        }
    }
    return result;
}

}  // namespace detail

/// The ELBO with an unbiased estimate of its gradient in q's parameters. The model is as for
/// `elbo`. A parameter counts in the form in which it was given, such as `log_scale`, except that a
/// covariance counts as the lower triangle of its Cholesky factor and weights as their logits.
template <class Proposal, class LogJoint, RandomEngine Engine>
ElboGradient elbo_gradient(const Proposal& q, LogJoint&& model, Engine& engine,
                           const GradientOptions& options = {}) {
    using namespace detail;
    require_proposal<Proposal, Rng>();
    require_parametric<Proposal>();
    const Check check("elbo_gradient");
    const Target shared = target_for(check, model, q, engine);
    const Estimator estimator =
        checked_estimator<Proposal>(check, options.estimator, shared.has_gradient);
    const Index size = parameters_of(q).size();
    check.shape(size > 0, "the proposal has no continuous parameter");

    std::vector<std::vector<RunningMean>> in_progress(most_blocks);
    std::atomic<std::int64_t> reruns = 0;
    const auto fill = [&](Rng& stream, std::int64_t block, Eigen::Map<Eigen::ArrayXd>& values) {
        Target target = shared;
        std::vector<RunningMean>& means = in_progress[std::size_t(block % most_blocks)];
        means.assign(std::size_t(size), {});
        const Index batch = std::max<Index>(64, draws_at_once(size + target.dimension));
        for (Index first = 0; first < values.size(); first += batch) {
            const Index count = std::min(batch, values.size() - first);
            const Evaluation each =
                draw_gradients(check, estimator, target, q, stream, std::max<Index>(2, count));
            values.segment(first, count) = each.values.head(count);
            Eigen::MatrixXd by_parameter = each.gradients.transpose();
            for (Index k = 0; k < size; ++k) {
                means[std::size_t(k)].merge(RunningMean({&by_parameter(0, k), count}));
            }
            reruns += each.reruns;
        }
    };
    std::vector<RunningMean> totals(std::size_t(size), RunningMean{});
    const auto merged = [&](std::int64_t block) {
        for (std::size_t k = 0; k < totals.size(); ++k) {
            totals[k].merge(in_progress[std::size_t(block % most_blocks)][k]);
        }
    };
    const MonteCarloOptions sampling{options.draws, options.tolerance, options.threads};
    ElboGradient result{
        {mean_over_streams<Proposal>(check, engine, sampling, fill, merged), reruns},
        Eigen::VectorXd(size),
        Eigen::VectorXd(size),
        estimator};
    for (Index k = 0; k < size; ++k) {
        const Estimate component = totals[std::size_t(k)].estimate();
        result.gradient[k] = component.value;
        result.gradient_standard_error[k] = component.standard_error;
    }
    return result;
}

}  // namespace leibler
