#pragma once

#include <leibler/inference/detail/first_guess.hpp>
#include <leibler/inference/detail/full_rank_fit.hpp>
#include <leibler/inference/detail/low_rank_fit.hpp>
#include <leibler/inference/fitted_normal.hpp>
#include <leibler/inference/posterior.hpp>

// Chooses and runs the optimiser for a Gaussian, where the model has a gradient.
namespace leibler::detail {

/// Small random directions, since a factor of 0 is a saddle point.
template <class Matrix>
Matrix first_factor(const Eigen::VectorXd& scales, Gaussian family, Rng& rng) {
    const Index size = scales.size();
    Matrix factor(size, family == Gaussian::low_rank ? std::min<Index>(10, size) : 0);
    Variates<double, Rng> source(rng);
    for (Index i = 0; i < factor.size(); ++i) {
        factor(i) = scales[i % size] * source.normal() * 0.3 / std::sqrt(double(size));
    }
    return factor;
}

/// `finish` turns the fitted Gaussian into the result's approximation.
template <class Fitter, class Finish>
auto climb_and_conclude(Run& run, Fitter fitter, const Finish& finish) {
    const Stop stop = climb_on_growing_draws(run, fitter);
    const auto draw = [&](Index count, bool balanced) {
        return fitter.paired_draws(count, balanced, run.rng);
    };
    Stretches<> stretches(fitter.mean(), [&](Index i) { return fitter.covariance_with(i); });
    return Posterior(
        finish(fitter.approximation()),
        conclude(run, fitter.name(), stop, draw, &stretches, fitter.draws_to_balance()));
}

template <class Matrix>
Posterior<FittedNormal<>> fit_gaussian_from(Run& run, const Eigen::VectorXd& point,
                                            Gaussian family) {
    const FirstGuess guess = first_guess<Matrix>(run, point);
    const auto wrapped = [](auto q) { return FittedNormal<typename Matrix::Scalar>(std::move(q)); };
    if (family == Gaussian::full_rank) {
        return climb_and_conclude(run, FullRankFit<Matrix>(guess.mean, guess.scales.asDiagonal()),
                                  wrapped);
    }
    return climb_and_conclude(
        run,
        LowRankFit<Matrix>(guess.mean, guess.scales,
                           first_factor<Matrix>(guess.scales, family, run.rng)),
        wrapped);
}

/// A poor fit may be a local optimum, or have too low a rank. So it is tried again, from elsewhere
/// or at full rank, and a clearly higher ELBO replaces it.
template <class Matrix = Dense>
Posterior<FittedNormal<>> fit_gaussian(Run& run) {
    // A full-rank step needs over 2d gradients and d³ operations.
    const Index size = run.target.dimension;
    const bool chooses = run.options.family == Gaussian::automatic;
    const int retries = size <= 100 ? 4 : chooses && size > 300 && size <= 1000 ? 1 : 0;
    const Eigen::VectorXd origin = finite_point<Matrix>(run);
    std::optional<Posterior<FittedNormal<typename Matrix::Scalar>>> best;
    for (int attempt = 0; attempt <= retries; ++attempt) {
        Eigen::VectorXd point = origin;
        if (best && size <= 100) {
            point = attempt % 2 == 1 ? best->approximation().mean() : origin;
            const Eigen::VectorXd variances = best->approximation().variance();
            Variates<double, Rng> source(run.rng);
            for (Index i = 0; i < size; ++i) {
                point[i] += source.normal() * (attempt % 2 == 1 ? std::sqrt(variances[i]) : 2);
            }
            if (!is_finite(fixed_elbo(run.target, Matrix(point), 0).value)) {
                continue;
            }
        }
        auto next = fit_gaussian_from<Matrix>(run, point,
                                              !chooses              ? run.options.family
                                              : size <= 300 || best ? Gaussian::full_rank
                                                                    : Gaussian::low_rank);
        if (!best || (next.converged() && next.elbo().value - 4 * next.elbo().standard_error >
                                              best->elbo().value + 1)) {
            best = std::move(next);
        }
        if ((attempt == 0 && best->reliable()) || best->stop() == Stop::diverged ||
            run.is_cancelled()) {
            break;
        }
    }
    return std::move(*best);
}

// A Gaussian start goes to the same optimisers, and comes back in its own type.

template <class S, int Dim>
FullRankFit<> fitter_for(const MultivariateNormal<S, Dim>& q) {
    return {q.mean().template cast<double>(), q.cholesky_factor().template cast<double>()};
}

template <class S, int Dim, int Rank>
LowRankFit<> fitter_for(const LowRankNormal<S, Dim, Rank>& q) {
    const Dense factor = q.factor().template cast<double>();
    return {q.mean().template cast<double>(), q.diagonal().template cast<double>().cwiseSqrt(),
            factor.isZero(0) ? Dense(q.dimension(), 0) : factor};
}

template <NumberArray Loc, NumberArray Scale>
LowRankFit<> fitter_for(const Independent<Normal<Loc, Scale>>& q) {
    return {q.mean().template cast<double>(), q.variance().template cast<double>().cwiseSqrt(),
            Dense(q.dimension(), 0)};
}

template <Number Loc, Number Scale>
FullRankFit<> fitter_for(const Normal<Loc, Scale>& q) {
    return {Eigen::VectorXd::Constant(1, q.loc()), Dense::Constant(1, 1, q.scale())};
}

template <class S, int Dim>
MultivariateNormal<S, Dim> typed_as(const MultivariateNormal<S, Dim>&,
                                    const MultivariateNormal<>& q) {
    return {q.mean(), cholesky(q.cholesky_factor())};
}

template <class S, int Dim, int Rank>
LowRankNormal<S, Dim, Rank> typed_as(const LowRankNormal<S, Dim, Rank>& start,
                                     const LowRankNormal<>& q) {
    return {q.mean(),
            q.factor().isZero(0) ? Dense::Zero(q.dimension(), start.factor().cols()) : q.factor(),
            q.diagonal()};
}

template <class D>
Independent<D> typed_as(const Independent<D>& start, const LowRankNormal<>& q) {
    const Dimensions size = start.elements().dimensions();
    return Independent<D>(D(q.mean().reshaped(size.rows, size.cols).eval(),
                            q.diagonal().cwiseSqrt().reshaped(size.rows, size.cols).eval()));
}

template <class Loc, class Scale>
Normal<Loc, Scale> typed_as(const Normal<Loc, Scale>&, const MultivariateNormal<>& q) {
    return {q.mean()[0], q.cholesky_factor()(0, 0)};
}

template <class Q>
concept GaussianStart = std::same_as<Q, FittedNormal<>> || requires(const Q& q) {
    fitter_for(q);
};

template <GaussianStart Q>
Posterior<Q> refit_gaussian(Run& run, const Q& start) {
    const auto from = [&](const auto& form) {
        const auto finish = [&](const auto& q) { return Q(typed_as(form, q)); };
        auto fitter = fitter_for(form);
        if (const Dense mean = fitter.mean(); !is_finite(run.target.values(mean).values[0])) {
            fail<std::domain_error>("fit: no finite starting point: ", run.target.describe(mean),
                                    ", the mean of the start");
        }
        return climb_and_conclude(run, std::move(fitter), finish);
    };
    if constexpr (std::same_as<Q, FittedNormal<>>) {
        return start.visit(from);
    } else {
        return from(start);
    }
}

}  // namespace leibler::detail
