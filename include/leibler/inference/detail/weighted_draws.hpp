#pragma once

#include <leibler/bounds/detail/pareto_smoothing.hpp>
#include <leibler/inference/detail/run.hpp>

namespace leibler::detail {

/// With a smaller effective sample, the weights would add more error than they remove.
inline constexpr double fewest_effective_draws = 30;

/// Fresh draws of an approximation on the constrained scale, weighted towards the posterior.
struct WeightedDraws {
    Eigen::MatrixXd points;
    Eigen::ArrayXd log_joints;
    Eigen::ArrayXd weights;
    Eigen::VectorXd mean;
    Eigen::VectorXd sd;
    Estimate elbo;
    double pareto_k = infinity<double>;
    double effective_size = 0;
    /// The largest Monte Carlo error of a mean, in deviations, or of the logarithm of a deviation.
    double error = infinity<double>;
    Index outside = 0;  ///< draws that left the model's domain
    std::int64_t reruns = 0;

    bool is_weighted() const { return effective_size >= min(fewest_effective_draws, double(weights.size()) / 2); }
};

/// With `balanced` draws, equal weights would give a Gaussian's moments exactly, so only the
/// variation of the weights and excess kurtosis count as error.
template <class Draws>
void find_moments(Draws& draws, bool balanced) {
    const Index size = draws.points.rows();
    const Index count = draws.points.cols();
    Index heaviest = 0;
    for (Index j = 0; j < count; ++j) {
        heaviest = draws.weights[j] > draws.weights[heaviest] ? j : heaviest;
    }
    const auto each_draw = [&](const auto& visit) {
        for (Index j = 0; j < count; ++j) {
            for (Index i = 0; i < size && draws.weights[j] > 0; ++i) {
                visit(i, draws.weights[j], draws.points(i, j));
            }
        }
    };
    const double* const origin = &draws.points(0, heaviest);
    std::vector<std::array<double, 3>> sums(static_cast<std::size_t>(size));
    draws.mean.setZero(size);
    draws.sd.setZero(size);
    each_draw([&](Index i, double weight, double x) { draws.mean[i] += weight * (x - origin[i]); });
    draws.mean += draws.points.col(heaviest);
    each_draw([&](Index i, double weight, double x) { draws.sd[i] += weight * square(x - draws.mean[i]); });
    Eigen::VectorXd precision = draws.sd.cwiseInverse();
    draws.sd = draws.sd.cwiseSqrt();
    const double equal = balanced ? 1 / double(count) : 0;
    each_draw([&](Index i, double weight, double x) {
        const double z2 = square(x - draws.mean[i]) * precision[i];
        auto& sum = sums[std::size_t(i)];
        sum[0] += square(weight - equal) * z2;
        sum[1] += square((weight - equal) * (z2 - 1) / 2);
        sum[2] += weight * z2 * z2;
    });
    double variance = 0;
    for (Index i = 0; i < size; ++i) {
        if (const auto& sum = sums[std::size_t(i)]; draws.sd[i] != 0) {
            variance = max(variance, max(sum[0], sum[1] + max(0.0, sum[2] - 3) * equal / 2));
        }
    }
    draws.error = std::sqrt(variance);
}

/// `draw(count)` gives `FlatDraws`, which if `balanced` are in mirrored pairs. The draws double
/// until every moment is known well, unless the fit is not worth `refining`.
template <class Draw>
WeightedDraws weigh_draws(Run& run, const Draw& draw, bool balanced, bool refining) {
    constexpr double goal = 0.02;
    const Index size = run.target.layout.size();
    const Index least = (std::max<Index>(run.options.draws.value, 256) + 31) / 32 * 32;
    const Index most = std::max(least, std::min<Index>(16'384, 20'000'000 / size));
    WeightedDraws result;
    Eigen::ArrayXd ratios;
    RunningMean elbo;
    for (Index count = least;; count = std::min(ratios.size(), (most - ratios.size()) / 32 * 32)) {
        const FlatDraws batch = draw(count);
        const Evaluation joint = run.target.values(batch.points, true);
        const Index first = ratios.size();
        result.points.conservativeResize(size, first + count);
        result.log_joints.conservativeResize(first + count);
        ratios.conservativeResize(first + count);
        std::copy_n(joint.outputs.data(), size * count, &result.points(0, first));
        Eigen::ArrayXd terms = Eigen::ArrayXd::Zero(balanced ? count / 2 : count);
        for (Index j = 0; j < count; ++j) {
            const double ratio = joint.values[j] - batch.log_densities[j];
            result.log_joints[first + j] = joint.values[j];
            result.outside += is_finite(ratio) ? 0 : 1;
            ratios[first + j] = is_finite(ratio) ? ratio : -infinity<double>;
            terms[j < terms.size() ? j : j - terms.size()] += ratios[first + j] / (balanced ? 2 : 1);
        }
        elbo.merge(RunningMean({terms.data(), terms.size()}));
        result.reruns += joint.reruns;

        if (result.outside < ratios.size()) {
            SmoothedWeights smoothed = smooth_weights(ratios);
            result.weights = std::move(smoothed.weights);
            result.pareto_k = smoothed.pareto_k;
            result.effective_size = smoothed.effective_size;
        }
        if (result.outside == ratios.size() || !result.is_weighted()) {
            result.weights.setConstant(ratios.size(), 0);
            const bool any_inside = result.outside < ratios.size();
            for (Index j = 0; j < ratios.size(); ++j) {
                result.weights[j] = !any_inside || is_finite(ratios[j]) ? 1 : 0;
            }
            result.weights /= total(result.weights);
        }
        find_moments(result, balanced);
        const bool hopeless = !result.is_weighted() && ratios.size() >= 4 * least;
        if (!refining || hopeless || ratios.size() + 32 > most || (result.is_weighted() && result.error < goal)) {
            break;
        }
    }
    result.elbo = elbo.estimate();
    result.elbo.draws = ratios.size();
    return result;
}

/// Which draws to keep so that they need no weights: systematic resampling, in a random order.
template <class Weights>
std::vector<Index> resample(const Weights& weights, Index count, Rng& rng) {
    std::vector<Index> order(std::size_t(weights.size()));
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), rng);
    std::erase_if(order, [&](Index j) { return weights[j] == 0; });
    const double offset = Variates<double, Rng>(rng).uniform();
    std::vector<Index> kept;
    double reached = 0;
    for (const Index j : order) {
        reached += weights[j] * double(count);
        while (std::ssize(kept) < count && (double(kept.size()) + offset < reached || j == order.back())) {
            kept.push_back(j);
        }
    }
    std::shuffle(kept.begin(), kept.end(), rng);
    return kept;
}

}  // namespace leibler::detail
