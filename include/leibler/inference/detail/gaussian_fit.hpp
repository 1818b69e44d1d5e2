#pragma once

#include <leibler/inference/detail/first_guess.hpp>
#include <leibler/inference/detail/full_rank_fit.hpp>
#include <leibler/inference/detail/low_rank_fit.hpp>
#include <leibler/inference/detail/minibatch_climb.hpp>
#include <leibler/inference/fitted_normal.hpp>
#include <leibler/inference/posterior.hpp>

// Chooses and runs the optimiser for a Gaussian, where the model has a gradient.
namespace leibler::detail {

/// The largest dimensions for a full-rank step, which needs over 2d gradients and d³ operations.
struct FullRankLimit {
    static constexpr Index as_an_aid = 100;
    static constexpr Index first_choice = 300;
    static constexpr Index second_choice = 1000;
};

inline Index rank_for(Gaussian family, Index dimension) {
    return family == Gaussian::low_rank ? std::min<Index>(10, dimension) : 0;
}

/// The joint mode of a hierarchical model lies far from its mass, and more so as it grows. So this
/// climbs the ELBO of a diagonal Gaussian from a plain start. It also starts from the mode, if that
/// is cheap or the first climb fails.
template <class Matrix>
FirstGuess guess_for_many(Run& run, const Eigen::VectorXd& point) {
    const Matrix noise = balanced_normals<Matrix>(point.size(), 32, 0, run.rng);
    Stop stop = Stop::stalled;
    const auto climbed = [&](const FirstGuess& start) -> FirstGuess {
        LowRankFit<Matrix> diagonal(start.mean, start.scales, Matrix(point.size(), 0));
        diagonal.redraw(noise.cols(), run.rng);
        run.start_stage(0.1);
        stop = is_finite(diagonal.evaluate(run.target)) ? diagonal.climb(run) : Stop::diverged;
        run.start_stage();
        return stop == Stop::diverged
                   ? start
                   : FirstGuess{diagonal.mean(), diagonal.scales(), diagonal.elbo()};
    };
    FirstGuess plain = with_scales(run, noise, point, Eigen::VectorXd::Ones(point.size()));
    plain.mean += plain.scales.cwiseProduct(noise.col(0));  // the origin is often a saddle
    plain = climbed(plain);
    if (stop == Stop::cancelled || (stop == Stop::converged && point.size() > 10'000)) {
        return plain;
    }
    const FirstGuess from_mode = climbed(first_guess<Matrix>(run, point));
    return from_mode.elbo > plain.elbo ? from_mode : plain;
}

/// L-BFGS may take a very long ridge for the top, so full-rank steps find the mean if they are
/// cheap.
template <class Matrix>
FirstGuess guess_for_low_rank(Run& run, const Eigen::VectorXd& point) {
    if (point.size() > FullRankLimit::as_an_aid) {
        return guess_for_many<Matrix>(run, point);
    }
    const FirstGuess guess = first_guess<Matrix>(run, point);
    FullRankFit<Matrix> full(guess.mean, guess.scales.asDiagonal());
    full.redraw(full.fewest_draws(), run.rng);
    if (!is_finite(full.evaluate(run.target)) || full.climb(run) != Stop::converged) {
        return guess;
    }
    return with_scales(run, balanced_normals<Matrix>(point.size(), 16, 0, run.rng), full.mean(),
                       guess.scales);
}

/// `finish` turns the fitted Gaussian into the result's approximation.
template <class Fitter, class Finish>
auto climb_and_conclude(Run& run, Fitter fitter, const Finish& finish) {
    const bool is_close = MinibatchClimb<dense_for_t<Fitter>>(run).climb(fitter);
    const Stop stop =
        run.is_cancelled() ? Stop::cancelled : climb_on_growing_draws(run, fitter, is_close);
    const auto draw = [&](Index count, bool balanced) {
        return fitter.paired_draws(count, balanced, run.rng);
    };
    Stretches<> stretches(fitter.mean(),
                          [&](const Eigen::VectorXd& v) { return fitter.covariance_times(v); });
    return Posterior(
        finish(fitter.approximation()),
        conclude(run, fitter.name(), stop, draw, &stretches, fitter.draws_to_balance()));
}

inline constexpr auto as_fitted_normal = []<class Q>(Q q) {
    return FittedNormal<typename Q::Scalar>(std::move(q));
};

/// The best of many guesses, from around the origin and from around an earlier fit.
template <class Matrix, class Q>
FirstGuess guess_elsewhere(Run& run, const Eigen::VectorXd& origin, const Q& earlier) {
    const Eigen::VectorXd mean = earlier.mean();
    const Eigen::VectorXd sd = earlier.variance().cwiseSqrt();
    FirstGuess best{origin, Eigen::VectorXd::Ones(origin.size())};
    for (int attempt = 0; attempt < 24; ++attempt) {
        Matrix point = standard_normals<Matrix>(origin.size(), 1, run.rng);
        for (Index i = 0; i < point.size(); ++i) {
            point(i) = attempt % 2 == 0 ? origin[i] + 2 * point(i) : mean[i] + sd[i] * point(i);
        }
        if (is_finite(fixed_elbo(run.target, point, 0).value)) {
            FirstGuess next = first_guess<Matrix>(run, point);
            best = next.elbo > best.elbo ? std::move(next) : best;
        }
    }
    return best;
}

/// A poor fit may have too low a rank, or be a local optimum. So it gets a second try, at full rank
/// or from elsewhere, which replaces it if the ELBO is clearly higher.
template <class Matrix = Dense>
Posterior<FittedNormal<>> fit_gaussian(Run& run) {
    const Index size = run.target.dimension;
    const Gaussian asked = run.options.family;
    const bool is_full = asked == Gaussian::automatic ? size <= FullRankLimit::first_choice
                                                      : asked == Gaussian::full_rank;
    if (is_full) {
        check_full_rank("fit", size);
    }
    const Eigen::VectorXd origin = finite_point<Matrix>(run);
    const auto full_rank = [&](const FirstGuess& guess) {
        return climb_and_conclude(run, FullRankFit<Matrix>(guess.mean, guess.scales.asDiagonal()),
                                  as_fitted_normal);
    };
    const auto low_rank = [&](const FirstGuess& guess) {
        const Index rank =
            rank_for(asked == Gaussian::automatic ? Gaussian::low_rank : asked, size);
        return climb_and_conclude(
            run,
            LowRankFit<Matrix>(guess.mean, guess.scales,
                               first_factor<Matrix>(guess.scales, rank, run.rng)),
            as_fitted_normal);
    };
    const FirstGuess start = MinibatchClimb<Matrix>(run).on_a_batch([&] {
        return is_full ? first_guess<Matrix>(run, origin) : guess_for_low_rank<Matrix>(run, origin);
    });
    auto first = is_full ? full_rank(start) : low_rank(start);
    const bool can_retry =
        is_full ? size <= FullRankLimit::first_choice
                : asked == Gaussian::automatic && size <= FullRankLimit::second_choice;
    if (first.reliable() || !can_retry || run.is_cancelled() || first.stop() == Stop::diverged) {
        return first;
    }
    auto second = full_rank(MinibatchClimb<Matrix>(run).on_a_batch([&] {
        return is_full ? guess_elsewhere<Matrix>(run, origin, first.approximation())
                       : first_guess<Matrix>(run, first.approximation().mean());
    }));
    const Estimate elbo = second.elbo();
    const bool is_better =
        second.converged() && elbo.value - 4 * elbo.standard_error > first.elbo().value + 1;
    return is_better ? std::move(second) : std::move(first);
}

}  // namespace leibler::detail
