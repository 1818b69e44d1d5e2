#pragma once

#include <leibler/core/checks.hpp>
#include <leibler/core/estimate.hpp>
#include <leibler/core/parallel.hpp>
#include <leibler/random/rng.hpp>

namespace leibler {

/// The options of every Monte Carlo function.
struct MonteCarloOptions {
    /// The number of draws: 10,000 by default. With a tolerance it is the cap: 10^8 by default.
    std::optional<Count> draws = std::nullopt;
    /// Stops once the standard error is this small.
    std::optional<double> tolerance = std::nullopt;
    /// Takes effect in a program compiled with OpenMP, and never changes the result.
    Count threads = 1;
};

namespace detail {

/// The mean and spread of some values. Infinite values are kept apart from the finite ones.
class RunningMean {
public:
    RunningMean() = default;

    explicit RunningMean(const Eigen::Map<Eigen::ArrayXd>& values) : count_(values.size()) {
        // Centring on one of the values makes the spread of a constant exactly 0.
        mean_ = values[0] + ((values - values[0]) * (1 / double(count_))).sum();
        spread_ = (values - mean_).matrix().norm();
        if (!is_finite(spread_)) [[unlikely]] {
            infinite_ = values.isInf().select(values, 0).sum();
            mean_ = infinite_ == 0 ? (values / double(count_)).sum() : 0;
            spread_ = infinite_ == 0 ? (values - mean_).matrix().stableNorm() : 0;
        }
    }

    /// The pairwise update of Chan, Golub and LeVeque (1979).
    void merge(const RunningMean& other) {
        const double share = double(other.count_) / double(count_ + other.count_);
        const double step = other.mean_ - mean_;
        spread_ = std::hypot(spread_, other.spread_, step * std::sqrt(double(count_) * share));
        mean_ += step * share;
        count_ += other.count_;
        infinite_ += other.infinite_;
    }

    Estimate estimate() const {
        if (infinite_ != 0) {
            return {infinite_, 0, count_};
        }
        const auto n = double(count_);
        return {mean_, count_ > 1 ? spread_ / std::sqrt(n * (n - 1)) : infinity<double>, count_};
    }

private:
    std::int64_t count_ = 0;
    double mean_ = 0;
    double spread_ = 0;  // the root of the summed squared deviations
    double infinite_ = 0;
};

/// The most blocks of draws that are in progress at once.
inline constexpr std::int64_t most_blocks = 128;

/// The one Monte Carlo loop. `fill(block, values)` computes the values of one block of draws.
/// Blocks are merged in order, in rounds whose sizes do not depend on the number of threads, and
/// any `merged(block)` is called as each is.
template <class Fill, class... Merged>
Estimate monte_carlo_mean(const Check& check, const MonteCarloOptions& options, const Fill& fill,
                          const Merged&... merged) {
    constexpr std::int64_t block_size = 512;
    constexpr std::int64_t fewest_draws_to_trust = 4096;

    const std::int64_t cap = options.draws.value_or(options.tolerance ? 100'000'000 : 10'000).value;
    const double tolerance = options.tolerance.value_or(1);
    check.element(cap > 0, {"draws"}, cap, "at least 1");
    check.element(tolerance > 0, {"tolerance"}, tolerance, "a value above 0");
    check.element(options.threads.value > 0, {"threads"}, options.threads.value, "at least 1");

    RunningMean total;
    Estimate estimate;
    std::int64_t goal = options.tolerance ? std::min(cap, fewest_draws_to_trust) : cap;
    while (estimate.draws < goal) {
        const std::int64_t done = estimate.draws;
        const std::int64_t blocks = std::min(most_blocks, (goal - done - 1) / block_size + 1);
        std::array<RunningMean, most_blocks> results;
        for_each_block(blocks, int(std::min(options.threads.value, blocks)), [&](Index i) {
            const std::int64_t first = done + i * block_size;
            std::array<double, block_size> storage;
            Eigen::Map<Eigen::ArrayXd> values(storage.data(), std::min(block_size, cap - first));
            fill(first / block_size, values);
            results[std::size_t(i)] = RunningMean(values);
        });
        for (std::int64_t i = 0; i < blocks; ++i) {
            total.merge(results[std::size_t(i)]);
            (merged(done / block_size + i), ...);
        }
        estimate = total.estimate();
        check.value(!is_nan(estimate.value),
                    "some draws give +inf and others -inf, so the mean is undefined");

        if (options.tolerance) {
            estimate.missed_tolerance = !(estimate.standard_error <= tolerance);
            const double needed =
                double(estimate.draws) * square(estimate.standard_error / tolerance) + 1;
            goal = !estimate.missed_tolerance ? 0
                   : needed < double(cap)     ? std::int64_t(needed)
                                              : cap;
        }
    }
    return estimate;
}

}  // namespace detail
}  // namespace leibler
