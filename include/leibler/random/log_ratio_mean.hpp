#pragma once

#include <leibler/random/monte_carlo.hpp>

// The mean of target(z) - log q(z) over draws z from q, which is both the ELBO and a negated KL.
namespace leibler::detail {

/// The library's stream-splitting engine if the proposal takes it, and otherwise the caller's own.
template <class Proposal, class Engine>
using sampling_engine_t = std::conditional_t<Samplable<Proposal, Rng>, Rng, Engine>;

template <class Proposal, class Engine>
using proposal_draw_t = draw_t<Proposal, sampling_engine_t<Proposal, Engine>>;

/// A proposal that can be sampled, and that gives one number as the log-density of its draw.
template <class Proposal, class Engine>
concept ScoresItsDraws = requires(const Proposal& q, const proposal_draw_t<Proposal, Engine>& z) {
    { q.log_density(z) } -> std::convertible_to<double>;
};

template <class Proposal, class Engine>
constexpr auto require_proposal() {
    static_assert(ScoresItsDraws<Proposal, Engine>,
                  "the proposal needs sample(rng) and a log_density that gives one number; wrap "
                  "array parameters in Independent");
}

template <class Draw>
inline double checked_log_ratio(const Check& check, const char* target_name, const Draw& z,
                                double target, double own) {
    const double difference = target - own;
    if (is_nan(difference)) [[unlikely]] {
        check.value(false, target_name, " is ", target, " at the draw ", z,
                    ", whose own log-density is ", own, "; expected a difference that is not NaN");
    }
    return difference;
}

/// Evaluates an Eigen expression once, so that `VectorXd::Random(n)` is one draw and not two.
template <class Draw>
auto owned_draw(Draw draw) {
    if constexpr (EigenDense<Draw>) {
        return typename Draw::PlainObject(std::move(draw));
    } else {
        return draw;
    }
}

/// Hands the target each draw of a batch as the proposal's own draw type.
template <class Proposal, class Target>
void score_draws(const Check& check, const char* target_name, const Target& target,
                 const auto& draws, const auto& own, double* values) {
    using Draw = draw_t<Proposal, Rng>;
    Draw z{};
    for (Index i = 0; i < own.size(); ++i) {
        if constexpr (Number<Draw>) {
            z = draws[i];
        } else {
            z = draws.col(i);
        }
        values[i] = checked_log_ratio(check, target_name, z, double(target(std::as_const(z))),
                                      double(own[i]));
    }
}

template <class Proposal, class Target, class Engine>
void fill_log_ratios(const Check& check, const char* target_name, const Proposal& q,
                     const Target& target, Engine& engine, Eigen::Map<Eigen::ArrayXd>& values) {
    if constexpr (Batched<Proposal>) {
        Index batch = values.size();
        if constexpr (requires { q.dimension(); }) {  // small enough to stay in cache
            batch = std::max<Index>(1, 4096 / std::max<Index>(1, q.dimension()));
        }
        for (Index first = 0; first < values.size(); first += batch) {
            const auto draws = q.sample(engine, std::min(batch, values.size() - first));
            const auto own = q.log_density(draws);
            if constexpr (requires { target.of_batch(draws); }) {
                auto part = values.segment(first, own.size());
                part = target.of_batch(draws).template cast<double>() - own.template cast<double>();
                if (!part.hasNaN()) {
                    continue;
                }
            }
            score_draws<Proposal>(check, target_name, target, draws, own, &values[first]);
        }
    } else {
        for (double& value : values) {
            const auto z = owned_draw(q.sample(engine));
            value = checked_log_ratio(check, target_name, z, double(target(z)),
                                      double(q.log_density(z)));
        }
    }
}

/// Calls `fill(engine, block, values)` with an engine that the proposal takes.
template <class Proposal, class Engine, class Fill, class... Merged>
Estimate mean_over_streams(const Check& check, Engine& engine, MonteCarloOptions options,
                           const Fill& fill, const Merged&... merged) {
    if constexpr (Samplable<Proposal, Rng>) {
        const std::uint64_t seed = random_word(engine);
        const auto on_own_stream = [&](std::int64_t block, auto& values) {
            Rng stream(seed, block);
            fill(stream, block, values);
        };
        return monte_carlo_mean(check, options, on_own_stream, merged...);
    } else {
        options.threads = std::min<std::int64_t>(options.threads.value, 1);  // it cannot be shared
        return monte_carlo_mean(
            check, options, [&](std::int64_t block, auto& values) { fill(engine, block, values); },
            merged...);
    }
}

template <class Proposal, class Target, class Engine>
Estimate mean_log_ratio(const Check& check, const char* target_name, const Proposal& q,
                        const Target& target, Engine& engine, const MonteCarloOptions& options) {
    return mean_over_streams<Proposal>(
        check, engine, options, [&](auto& stream, std::int64_t, auto& values) {
            fill_log_ratios(check, target_name, q, target, stream, values);
        });
}

}  // namespace leibler::detail
