#pragma once

#include <leibler/random/monte_carlo.hpp>
#include <leibler/random/proposal_draws.hpp>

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

/// Without `LessOwn`, the values are those of the target alone.
template <bool LessOwn = true, class Proposal, class Target, class Engine>
void fill_log_ratios(const Check& check, const char* target_name, const Proposal& q,
                     const Target& target, Engine& engine, Values values) {
    if constexpr (Batched<Proposal>) {
        Index batch = values.size();
        if constexpr (requires { q.dimension(); }) {  // small enough to stay in cache
            batch = std::max<Index>(1, 4096 / std::max<Index>(1, q.dimension()));
        }
        for (Index first = 0; first < values.size(); first += batch) {
            auto part = values.segment(first, std::min(batch, values.size() - first));
            const auto draws = many_draws(q, engine, part.size());
            using Own = decltype(q.log_density(draws));
            const Own own = LessOwn ? q.log_density(draws) : Own::Zero(part.size());
            if constexpr (requires { target.of_batch(draws); }) {
                part = target.of_batch(draws).template cast<double>() - own.template cast<double>();
                if (!part.hasNaN()) {
                    continue;
                }
            }
            score_draws<Proposal>(check, target_name, target, draws, own, &values[first]);
        }
    } else {
        for (double& value : values) {
            const auto z = one_draw(q, engine);
            value = checked_log_ratio(check, target_name, z, double(target(z)),
                                      LessOwn ? double(q.log_density(z)) : 0);
        }
    }
}

/// Runs the Monte Carlo loop on `fill(engine, first, values, tally)`, with an engine that the
/// proposal takes. A draw uses `particles` samples.
template <class Proposal, class Engine, class Tally, class Fill>
Estimate tally_over_streams(const Check& check, Engine& engine, MonteCarloOptions options,
                            std::int64_t particles, Tally& total, const Fill& fill) {
    if constexpr (Samplable<Proposal, Rng>) {
        const Design design{options.sampling, random_word(engine), particles};
        return monte_carlo(check, options, total,
                           [&](std::int64_t first, Values values, Tally& tally) {
                               Rng stream(design.seed, first / draws_in_block);
                               Designed(stream).follow(design, first * particles);
                               fill(stream, first, values, tally);
                           });
    } else {
        check.shape(options.sampling == Sampling::independent,
                    "the proposal takes only one kind of engine; expected independent sampling, or "
                    "a sample() that takes a leibler::Rng");
        options.threads = std::min<std::int64_t>(options.threads.value, 1);  // it cannot be shared
        return monte_carlo(check, options, total,
                           [&](std::int64_t first, Values values, Tally& tally) {
                               fill(engine, first, values, tally);
                           });
    }
}

/// Adds the values that `fill(engine, values)` writes.
template <class Fill>
auto adding(const Fill& fill) {
    return [&fill](auto& stream, std::int64_t first, Values values, auto& tally) {
        fill(stream, values);
        tally.add(first, values);
    };
}

template <class Proposal, class Engine, class Fill>
Estimate mean_over_streams(const Check& check, Engine& engine, const MonteCarloOptions& options,
                           const Fill& fill) {
    GroupedMean tally(options.sampling);
    return tally_over_streams<Proposal>(check, engine, options, 1, tally, adding(fill));
}

template <class Proposal, class Target, class Engine>
Estimate mean_log_ratio(const Check& check, const char* target_name, const Proposal& q,
                        const Target& target, Engine& engine, const MonteCarloOptions& options) {
    return mean_over_streams<Proposal>(check, engine, options, [&](auto& stream, Values values) {
        fill_log_ratios(check, target_name, q, target, stream, values);
    });
}

}  // namespace leibler::detail
